// MLIR's side of a run of a shared pass: the adapter, diagnostics, and the options that name ops.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include <llvm/Support/MathExtras.h>
#include <mlir/IR/Diagnostics.h>

#include <regraft/adapters/mlir/adapter.hpp>
#include <regraft/passes/name_list.hpp>

#include "driver/plugin_files.hpp"
#include "mlir-plugin/tensorflow_ops.hpp"

namespace regraft::mlir_plugin {

class host {
 public:
  using ir_type = mlir_adapter;
  static constexpr bool offers_dry_run = true;

  explicit host(mlir::Operation* scope) : scope_(scope) {}
  host(const host&) = delete;
  host& operator=(const host&) = delete;

  mlir_adapter& ir() { return ir_; }
  static std::optional<std::string> write_file(const std::string& path, std::string_view bytes) {
    return driver::plugin_files().write_side_output(path, bytes);
  }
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

  /// In bytes. An extent that is not known counts as `dynamic_extent`, and a view owns nothing.
  std::size_t size_of(mlir::Value value) {
    const auto shaped = llvm::dyn_cast<mlir::ShapedType>(value.getType());
    if (!shaped) return size_of_scalar(value.getType());
    mlir::Operation* const maker = value.getDefiningOp();
    if (llvm::isa<mlir::BaseMemRefType>(shaped) && (maker == nullptr || !ir_.effects(maker).allocates))
      return word;
    std::uint64_t size = size_of_scalar(shaped.getElementType());
    for (const std::int64_t extent :
         shaped.hasRank() ? shaped.getShape() : llvm::ArrayRef<std::int64_t>(dynamic_extent)) {
      size = llvm::SaturatingMultiply(size, static_cast<std::uint64_t>(extent < 0 ? dynamic_extent : extent));
    }
    return static_cast<std::size_t>(std::min(size, largest));
  }

 private:
  static constexpr std::size_t word = 8;
  static constexpr std::int64_t dynamic_extent = 64;
  static constexpr std::uint64_t largest = std::uint64_t{1} << 40U;  // Sums of sizes must not overflow.

  static std::size_t size_of_scalar(mlir::Type type) {
    return type.isIntOrFloat() ? (type.getIntOrFloatBitWidth() + 7) / 8 : word;
  }

  mlir_adapter make_adapter() {
    return mlir_adapter{scope_,
                        [this](mlir::OperationName name, mlir_op_facts& facts) { describe(name, facts); }};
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
  mlir_adapter ir_ = make_adapter();
  bool failed_ = false;
};

}  // namespace regraft::mlir_plugin
