// Registers each shared pass as an MLIR pass, for `mlir-opt --load-pass-plugin=libregraft-mlir.so`.

#include <atomic>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/WithColor.h>
#include <mlir/IR/OwningOpRef.h>
#include <mlir/Pass/Pass.h>
#include <mlir/Pass/PassRegistry.h>
#include <mlir/Tools/Plugins/PassPlugin.h>

#include <regraft/passes/all.hpp>

#include "mlir-plugin/host.hpp"

namespace regraft::mlir_plugin {
namespace {

/// A nested pass sees one op at a time, on several threads, and MLIR does not say which is the last. So its
/// copies share this, and the warnings come when the pipeline is done with. The context may be gone by then.
class nested_name_check {
 public:
  explicit nested_name_check(const passes::settings& options) : names_(options) {}
  nested_name_check(const nested_name_check&) = delete;
  nested_name_check& operator=(const nested_name_check&) = delete;

  ~nested_name_check() {
    if (!has_run_) return;
    for (const std::string& text : names_.warnings()) llvm::WithColor::warning() << text << '\n';
  }

  void read(host& tool) {
    has_run_ = true;
    names_.read(tool.ir());
  }

 private:
  passes::name_check names_;
  std::atomic<bool> has_run_ = false;
};

/// Runs on any op that is isolated from above, and touches nothing outside it.
class shared_pass final : public mlir::PassWrapper<shared_pass, mlir::OperationPass<>> {
 public:
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(shared_pass)

  explicit shared_pass(passes::pass<host> definition) : definition_(std::move(definition)) {
    declare_options();
  }
  shared_pass(const shared_pass& other)
      : PassWrapper(other), definition_(other.definition_), nested_names_(other.nested_names_) {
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
    // New blocks are joined by their ops.
    context->getOrLoadDialect("arith");
    context->getOrLoadDialect("cf");
    passes::settings options{definition_.options};
    if (!read_options(options)) nested_names_ = std::make_shared<nested_name_check>(options);
    return mlir::success();
  }

  void runOnOperation() override {
    passes::settings options{definition_.options};
    std::optional<std::string> cause = read_options(options);

    const mlir::OwningOpRef<mlir::Operation*> copy =
        options.flag("dry-run") ? mlir_adapter::clone(getOperation()) : nullptr;
    host tool{copy ? copy.get() : getOperation()};
    if (!cause) cause = why_not_here(tool, options);
    if (cause) {
      tool.error(std::nullopt, *cause);
    } else if (nested_names_ && getOperation()->getParentOp() != nullptr) {
      nested_names_->read(tool);
      definition_.transform(tool, options);
    } else {
      definition_.run(tool, options);
    }
    if (copy) markAllAnalysesPreserved();
    if (tool.failed()) signalPassFailure();
  }

 private:
  static llvm::StringRef item_of(const passes::option& list) {
    if (list.subject == passes::option_subject::functions) return "function,...";
    return list.subject == passes::option_subject::types ? "type,..." : "op,...";
  }

  void declare_options() {
    for (const passes::option& each : definition_.options) {
      const llvm::cl::desc help{each.help};
      if (each.kind == passes::option_kind::flag) {
        flags_.push_back(
            std::make_unique<Option<bool>>(*this, each.name, help, llvm::cl::init(each.fallback == "true")));
        continue;
      }
      if (each.kind == passes::option_kind::list) {
        lists_.push_back(std::make_unique<ListOption<std::string>>(*this, each.name, help,
                                                                   llvm::cl::value_desc{item_of(each)}));
        continue;
      }
      const llvm::cl::value_desc shape{each.kind == passes::option_kind::number ? "number" : "text"};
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
    // An unset list is not printed, but saved pipelines may spell out its default beside the list in use.
    const bool names_others = llvm::any_of(lists_, [&](const auto& list) {
      return !list->empty() && llvm::join(*list, ",") != options.text(list->ArgStr);
    });
    for (const auto& list : lists_) {
      const std::string names = llvm::join(*list, ",");
      if (!list->hasValue()) continue;
      if (names_others && names == options.text(list->ArgStr)) continue;
      if (auto cause = options.set(list->ArgStr, names)) return cause;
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
        llvm::is_contained({"regraft-outline", "regraft-outline-repeats", "regraft-partition",
                            "regraft-deduplicate", "regraft-inline"},
                           name) ||
        (name == "regraft-prune" && options.flag("functions"));
    if (!edits_table || getOperation()->hasTrait<mlir::OpTrait::SymbolTable>()) return std::nullopt;
    return (name + " adds or removes functions, so it must run on a module and not on '" +
            getOperation()->getName().getStringRef() + "'")
        .str();
  }

  passes::pass<host> definition_;
  std::vector<std::unique_ptr<Option<bool>>> flags_;
  std::vector<std::unique_ptr<Option<std::string>>> texts_;
  std::vector<std::unique_ptr<ListOption<std::string>>> lists_;
  std::shared_ptr<nested_name_check> nested_names_;
};

void register_passes() {
  for (const auto& definition : passes::all_passes<host>()) {
    mlir::registerPass([definition] { return std::make_unique<shared_pass>(definition); });
  }
}

}  // namespace
}  // namespace regraft::mlir_plugin

extern "C" mlir::PassPluginLibraryInfo mlirGetPassPluginInfo() {
  return {MLIR_PLUGIN_API_VERSION, "regraft", "0.2.0", regraft::mlir_plugin::register_passes};
}
