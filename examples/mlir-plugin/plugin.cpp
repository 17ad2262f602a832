// Registers each shared pass as an MLIR pass, for `mlir-opt --load-pass-plugin=libregraft-mlir.so`.

#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include <mlir/IR/OwningOpRef.h>
#include <mlir/Pass/Pass.h>
#include <mlir/Pass/PassRegistry.h>
#include <mlir/Tools/Plugins/PassPlugin.h>

#include "mlir-plugin/host.hpp"
#include "passes/all.hpp"

namespace regraft::mlir_plugin {
namespace {

/// Runs on any op that is isolated from above, and touches nothing outside it.
class shared_pass final : public mlir::PassWrapper<shared_pass, mlir::OperationPass<>> {
 public:
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(shared_pass)

  explicit shared_pass(passes::pass<host> definition) : definition_(std::move(definition)) {
    declare_options();
  }
  shared_pass(const shared_pass& other) : PassWrapper(other), definition_(other.definition_) {
    declare_options();
  }

  llvm::StringRef getName() const override { return definition_.name; }
  llvm::StringRef getArgument() const override { return definition_.name; }
  llvm::StringRef getDescription() const override { return definition_.summary; }

  void getDependentDialects(mlir::DialectRegistry& registry) const override {
    registry.insert<mlir::func::FuncDialect>();
  }

  mlir::LogicalResult initializeOptions(
      llvm::StringRef text, llvm::function_ref<mlir::LogicalResult(const llvm::Twine&)> report) override {
    if (mlir::failed(Pass::initializeOptions(text, report))) return mlir::failure();
    passes::settings checked{definition_.options};
    const auto cause = read_options(checked);
    return cause ? report(getName() + ": " + *cause + "\n") : mlir::success();
  }

  /// An option may name an op whose dialect the input does not use.
  mlir::LogicalResult initialize(mlir::MLIRContext* context) override {
    for (const auto& option : texts_) {
      if (option->ArgStr == "call-op" || option->ArgStr == "wrap-in") {
        context->getOrLoadDialect(llvm::StringRef{option->getValue()}.split('.').first);
      }
    }
    return mlir::success();
  }

  void runOnOperation() override {
    passes::settings options{definition_.options};
    std::optional<std::string> cause = read_options(options);

    const mlir::OwningOpRef<mlir::Operation*> copy =
        options.flag("dry-run") ? getOperation()->clone() : nullptr;
    host tool{copy ? copy.get() : getOperation()};
    if (!cause) cause = why_not_here(tool, options);
    if (cause) {
      tool.error(std::nullopt, *cause);
    } else {
      definition_.run(tool, options);
    }
    if (copy) markAllAnalysesPreserved();
    if (tool.failed()) signalPassFailure();
  }

 private:
  void declare_options() {
    for (const passes::option& each : definition_.options) {
      const llvm::cl::desc help{each.help};
      if (each.kind == passes::option_kind::flag) {
        flags_.push_back(
            std::make_unique<Option<bool>>(*this, each.name, help, llvm::cl::init(each.fallback == "true")));
        continue;
      }
      const llvm::cl::value_desc shape{each.kind == passes::option_kind::number ? "number"
                                       : each.kind == passes::option_kind::list ? "op,..."
                                                                                : "text"};
      texts_.push_back(std::make_unique<Option<std::string>>(*this, each.name, help, shape,
                                                             llvm::cl::init(std::string{each.fallback})));
    }
  }

  /// MLIR prints every option of a pipeline, so one that only repeats its default does not count as given.
  std::optional<std::string> read_options(passes::settings& options) const {
    for (const auto& flag : flags_) {
      if (flag->getValue() == options.flag(flag->ArgStr)) continue;
      if (auto cause = options.set(flag->ArgStr, flag->getValue() ? "true" : "false")) return cause;
    }
    for (const auto& text : texts_) {
      if (text->getValue() == options.text(text->ArgStr)) continue;
      if (auto cause = options.set(text->ArgStr, text->getValue())) return cause;
    }
    return std::nullopt;
  }

  std::optional<std::string> why_not_here(host& tool, const passes::settings& options) {
    const llvm::StringRef name = getName();
    if (const std::string wrapper = name == "regraft-partition" ? options.text("wrap-in") : "";
        !wrapper.empty()) {
      if (tool.ir().is_wrapper(wrapper)) return std::nullopt;
      return "wrap-in '" + wrapper +
             "' is not an op that can wrap others, or needs --allow-unregistered-dialect";
    }
    // Sibling functions are transformed in parallel, so a pass on one must leave their symbol table alone.
    const bool edits_table =
        llvm::is_contained({"regraft-outline", "regraft-partition", "regraft-deduplicate"}, name);
    if (!edits_table || getOperation()->hasTrait<mlir::OpTrait::SymbolTable>()) return std::nullopt;
    return (name + " adds or removes functions, so it must run on a module and not on '" +
            getOperation()->getName().getStringRef() + "'")
        .str();
  }

  passes::pass<host> definition_;
  std::vector<std::unique_ptr<Option<bool>>> flags_;
  std::vector<std::unique_ptr<Option<std::string>>> texts_;
};

void register_passes() {
  for (const auto& definition : passes::all_passes<host>()) {
    mlir::registerPass([definition] { return std::make_unique<shared_pass>(definition); });
  }
}

}  // namespace
}  // namespace regraft::mlir_plugin

extern "C" mlir::PassPluginLibraryInfo mlirGetPassPluginInfo() {
  return {MLIR_PLUGIN_API_VERSION, "regraft", "0.1.0", regraft::mlir_plugin::register_passes};
}
