// What the shared passes need from LLVM: an adapter, diagnostics, the files in use and the sizes of values.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include <llvm/IR/DiagnosticInfo.h>
#include <llvm/IR/ModuleSlotTracker.h>
#include <llvm/Support/raw_ostream.h>

#include <regraft/adapters/llvm/adapter.hpp>
#include <regraft/analysis/repeat_plan.hpp>
#include <regraft/transform/deduplicate_options.hpp>

#include "driver/backends_file.hpp"
#include "driver/json_writer.hpp"
#include "driver/plugin_files.hpp"

namespace regraft::passes {

class llvm_host : public driver::json_writer {
 public:
  using ir_type = llvm_adapter;
  static constexpr bool offers_dry_run = true;
  /// Values live in registers, and the code generator decides what to recompute and which stack slots to
  /// share.
  static constexpr bool offers_memory_passes = false;

  /// `forget_analyses` drops those that the adapter asks.
  llvm_host(llvm_adapter ir, std::string_view pass_name, std::function<void()> forget_analyses)
      : ir_(std::move(ir)),
        pass_name_(pass_name),
        forget_analyses_(std::move(forget_analyses)),
        numbers_(&ir_.module(), false) {}

  void control_flow_changed() const { forget_analyses_(); }

  llvm_adapter& ir() { return ir_; }
  static std::optional<std::string> write_file(const std::string& path, std::string_view bytes) {
    return driver::plugin_files().write_side_output(path, bytes);
  }
  static std::optional<std::string> read_backends(const std::string& path, backend_set& into) {
    return driver::read_backends(path, driver::plugin_files(), into);
  }

  /// In machine code a call moves each of its values, and keeps others from staying in their registers.
  static saved_ops repeat_costs() {
    return {.function_cost = 8, .call_cost = 4, .input_cost = 2, .output_cost = 3};
  }

  /// A constant in an instruction is nearly free, and one in a register is not. A function with one call
  /// would have been inlined, and so saves less than its instructions.
  static deduplicate_costs similar_costs() {
    return {.function_cost = -4, .argument_cost = 2, .parameter_cost = 3, .use_cost = 0.5};
  }

  /// Pointers, structs and target types have too many forms to check.
  static bool is_element_type(llvm::StringRef name) {
    if (unsigned bits = 0; name.starts_with("i") && !name.drop_front().getAsInteger(10, bits))
      return bits > 0;
    const auto starts_it = [&](llvm::StringRef start) { return name.starts_with(start); };
    return llvm::any_of(std::array{"ptr", "%", "{", "<{", "target("}, starts_it) ||
           llvm::is_contained(
               {"half", "bfloat", "float", "double", "fp128", "x86_fp80", "ppc_fp128", "x86_amx", "token"},
               name);
  }

  void remark(std::optional<llvm::Instruction*> at, const std::string& text) {
    report(llvm::DS_Remark, at, text);
  }
  void warning(std::optional<llvm::Instruction*> at, const std::string& text) {
    report(llvm::DS_Warning, at, text);
  }
  void error(std::optional<llvm::Instruction*> at, const std::string& text) {
    report(llvm::DS_Error, at, text);
  }

  [[nodiscard]] std::optional<std::uint64_t> size_in_bytes(llvm::Value* value,
                                                           const dimension_values& dimensions) const {
    return ir_.size_in_bytes(value, dimensions);
  }

  /// The guess where the adapter knows no size: a scalable vector counts at its least.
  [[nodiscard]] std::size_t size_of(llvm::Value* value) const {
    llvm::Type* type = value->getType();
    return type->isSized() ? ir_.module().getDataLayout().getTypeStoreSize(type).getKnownMinValue() : 0;
  }

 private:
  /// `regraft-sink: a.c:3:7: @f, %x: text`, with the parts that the op has.
  void report(llvm::DiagnosticSeverity severity, std::optional<llvm::Instruction*> at,
              const std::string& text) {
    std::string message;
    llvm::raw_string_ostream out{message};
    out << pass_name_ << ": ";
    if (at) print_place(out, **at);
    out << text;
    ir_.module().getContext().diagnose(llvm::DiagnosticInfoGeneric{message, severity});
  }

  void print_place(llvm::raw_ostream& out, const llvm::Instruction& op) {
    if (const llvm::DILocation* source = op.getDebugLoc(); source != nullptr && source->getLine() != 0) {
      out << source->getFilename() << ':' << source->getLine() << ':' << source->getColumn() << ": ";
    }
    op.getFunction()->printAsOperand(out, false, numbers_);
    if (!op.getType()->isVoidTy()) {
      numbers_.incorporateFunction(*op.getFunction());
      out << ", ";
      op.printAsOperand(out, false, numbers_);
    }
    out << ": ";
  }

  llvm_adapter ir_;
  std::string_view pass_name_;
  std::function<void()> forget_analyses_;
  llvm::ModuleSlotTracker numbers_;  // Or else each remark would number the whole module.
};

}  // namespace regraft::passes
