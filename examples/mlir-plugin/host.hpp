// MLIR's side of a run of a shared pass: the adapter, diagnostics, and the options that name ops.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include <mlir/IR/Diagnostics.h>

#include <regraft/adapters/mlir/adapter.hpp>
#include <regraft/passes/name_list.hpp>

#include "driver/backends_file.hpp"
#include "driver/json_writer.hpp"
#include "driver/plugin_files.hpp"
#include "driver/progress_line.hpp"
#include "mlir-plugin/tensorflow_ops.hpp"

namespace regraft::mlir_plugin {

class host : public driver::json_writer, public driver::progress_line {
 public:
  using ir_type = mlir_adapter;
  static constexpr bool offers_dry_run = true;

  explicit host(mlir::Operation* scope) : scope_(scope) {}
  host(const host&) = delete;
  host& operator=(const host&) = delete;

  ir_type& ir() { return ir_; }
  static std::optional<std::string> write_file(const std::string& path, std::string_view bytes) {
    return driver::plugin_files().write_side_output(path, bytes);
  }
  static std::optional<std::string> read_backends(const std::string& path, passes::backend_set& into) {
    return driver::read_backends(path, driver::plugin_files(), into);
  }
  static bool is_element_type(std::string_view name) { return ir_type::is_element_type(name); }
  [[nodiscard]] bool failed() const { return failed_; }

  // At a location, and not at an op: that would print the op, with all inside it, after every message.
  void remark(std::optional<mlir::Operation*> at, const std::string& text) {
    mlir::emitRemark(at.value_or(scope_)->getLoc(), text);
  }
  void warning(std::optional<mlir::Operation*> at, const std::string& text) {
    mlir::emitWarning(at.value_or(scope_)->getLoc(), text);
  }
  void error(std::optional<mlir::Operation*> at, const std::string& text) {
    mlir::emitError(at.value_or(scope_)->getLoc(), text);
    failed_ = true;
  }

  std::optional<std::string> use_call_op(const std::string& name, const std::string& attribute) {
    mlir_function_ops ops;
    if (!name.empty()) ops.call = name;
    if (!attribute.empty()) ops.callee_attribute = attribute;
    if (auto cause = why_no_call(ops)) return cause;
    chosen_ops_ = ops;
    ir_ = make_adapter();
    return std::nullopt;
  }

  void open_regions_of(const passes::name_list& names) {
    opened_ = names;
    ir_ = make_adapter();
  }

 private:
  ir_type make_adapter() {
    return ir_type{scope_, [this](mlir::OperationName name, mlir_op_facts& facts) { describe(name, facts); }};
  }

  void describe(mlir::OperationName name, mlir_op_facts& facts) const {
    describe_tensorflow_op(name, facts);
    if (opened_.matches(name.getStringRef())) facts.regions.takes_ops = true;
    if (!chosen_ops_ || !facts.outlines_to) return;
    // The chosen op calls a `func.func`, so it cannot serve the other kinds of function.
    const bool serves = facts.outlines_to->function == chosen_ops_->function;
    facts.outlines_to = serves ? chosen_ops_ : std::nullopt;
  }

  [[nodiscard]] std::optional<std::string> why_no_call(const mlir_function_ops& ops) const {
    const mlir::OperationName call{ops.call, scope_->getContext()};
    const std::string quoted = "call-op '" + ops.call + "'";
    const mlir::Dialect* const dialect = call.getDialect();
    if (!call.isRegistered()) {
      if (dialect != nullptr && !dialect->allowsUnknownOperations())
        return quoted + " is not an op of its dialect";
      if (dialect != nullptr || scope_->getContext()->allowsUnregisteredDialects()) return std::nullopt;
      return quoted + " is not registered; pass --allow-unregistered-dialect";
    }
    const bool has_own_functions =
        llvm::is_contained({"llvm", "spirv", "emitc", "async"}, dialect->getNamespace());
    if (!call.hasInterface<mlir::CallOpInterface>() || has_own_functions)
      return quoted + " cannot call a 'func.func'";
    const auto names_callee = [&](mlir::StringAttr name) { return name == ops.callee_attribute; };
    if (llvm::any_of(call.getAttributeNames(), names_callee)) return std::nullopt;
    return quoted + " has no attribute '" + ops.callee_attribute + "'";
  }

  mlir::Operation* scope_;
  std::optional<mlir_function_ops> chosen_ops_;
  passes::name_list opened_{""};
  ir_type ir_ = make_adapter();
  bool failed_ = false;
};

}  // namespace regraft::mlir_plugin
