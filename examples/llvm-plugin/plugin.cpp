// libregraft-llvm.so: the shared passes, for `opt -load-pass-plugin`.
#include <algorithm>
#include <array>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include <llvm/ADT/StringExtras.h>
#include <llvm/Analysis/GlobalsModRef.h>
#include <llvm/Config/llvm-config.h>
#include <llvm/Passes/PassBuilder.h>
#include <llvm/Support/ErrorHandling.h>
#include <llvm/Transforms/Utils/Cloning.h>
#if LLVM_VERSION_MAJOR >= 22
#include <llvm/Plugins/PassPlugin.h>
#else
#include <llvm/Passes/PassPlugin.h>
#endif

#include <regraft/passes/all.hpp>

#include "llvm-plugin/host.hpp"

namespace regraft::passes {
namespace {

/// These need nested regions, or ops and types that LLVM does not have.
constexpr std::array<std::string_view, 4> inapplicable{"regraft-sink-constants", "regraft-isolate",
                                                       "regraft-defer-asserts", "regraft-constraints"};

/// These edit nothing outside a function, so they also run in a function pipeline.
constexpr std::array<std::string_view, 4> local{"regraft-sink", "regraft-hoist", "regraft-schedule",
                                                "regraft-cse"};

/// A pipeline is parsed before any pass runs, and its callbacks have no other way to give a cause.
[[noreturn]] void reject(llvm::StringRef pass_name, const llvm::Twine& cause) {
  llvm::report_fatal_error(pass_name + ": " + cause, /*gen_crash_diag=*/false);
}

pass<llvm_host> find_pass(llvm::StringRef name) {
  if (llvm::is_contained(inapplicable, std::string_view{name})) reject(name, "it does not apply to LLVM IR");
  std::string known;
  for (pass<llvm_host>& each : all_passes<llvm_host>()) {
    if (each.name == std::string_view{name}) return std::move(each);
    if (!llvm::is_contained(inapplicable, each.name))
      known.append(known.empty() ? "" : ", ").append(each.name);
  }
  reject(name, "no such pass; there are " + known);
}

/// Reads `<a=1;b>`. The pipeline's own parser takes commas, so the items of a list are joined by `+`.
settings parse_options(const pass<llvm_host>& chosen, llvm::StringRef text) {
  settings options{chosen.options};
  if (text.empty()) return options;
  if (!text.consume_front("<") || !text.consume_back(">")) {
    reject(chosen.name, "the options lack their closing '>'; write a list as ops=add+mul, with no comma");
  }
  for (const llvm::StringRef item : llvm::split(text, ';')) {
    if (item.empty()) continue;
    const auto [name, given] = item.split('=');
    const auto declared = llvm::find_if(
        chosen.options, [key = std::string_view{name}](const option& each) { return each.name == key; });
    std::string value = given.str();
    if (declared != chosen.options.end() && declared->kind == option_kind::list) {
      std::replace(value.begin(), value.end(), '+', ',');
    }
    if (const auto cause = options.set(name, value)) reject(chosen.name, *cause);
  }
  return options;
}

llvm_adapter::alias_source aliases_from(llvm::FunctionAnalysisManager& analyses) {
  return [&analyses](llvm::Function& function) -> llvm::AAResults& {
    return analyses.getResult<llvm::AAManager>(function);
  };
}

/// One element of a pipeline, such as `regraft-schedule<order=random;seed=3>`.
class plugin_pass {
 public:
  explicit plugin_pass(llvm::StringRef text)
      : text_(text),
        pass_(find_pass(text.split('<').first)),
        options_(parse_options(pass_, text.drop_front(pass_.name.size()))) {}

  static llvm::StringRef name() { return "regraft"; }

  /// Whoever names a pass means it, so it runs on `optnone` functions too.
  static bool isRequired() { return true; }

  void printPipeline(llvm::raw_ostream& out, llvm::function_ref<llvm::StringRef(llvm::StringRef)> /*names*/) {
    out << text_;
  }

  void require_local() const {
    if (!is_local() || options_.flag("dry-run")) {
      reject(text_, "it runs on a whole module; close the function pipeline first, as in 'function(sroa)," +
                        text_ + "'");
    }
  }

  llvm::PreservedAnalyses run(llvm::Module& module, llvm::ModuleAnalysisManager& module_analyses) {
    auto& analyses = module_analyses.getResult<llvm::FunctionAnalysisManagerModuleProxy>(module).getManager();
    if (options_.flag("dry-run")) {
      const std::unique_ptr<llvm::Module> copy = llvm::CloneModule(module);
      run_on(*copy, analyses);
      for (llvm::Function& function : *copy) analyses.clear(function, function.getName());
      return llvm::PreservedAnalyses::all();
    }
    run_on(module, analyses);
    llvm::PreservedAnalyses kept;
    if (keeps_control_flow()) {
      kept.preserve<llvm::FunctionAnalysisManagerModuleProxy>();
      kept.preserveSet<llvm::CFGAnalyses>();
    }
    // It outlives any pass that does not name it, and would miss a global whose address now leaves a
    // function.
    kept.abandon<llvm::GlobalsAA>();
    return kept;
  }

  llvm::PreservedAnalyses run(llvm::Function& function, llvm::FunctionAnalysisManager& analyses) {
    run_on(llvm_adapter{function, aliases_from(analyses)},
           [&] { analyses.invalidate(function, llvm::PreservedAnalyses::none()); });
    return keeps_control_flow() ? llvm::PreservedAnalyses::allInSet<llvm::CFGAnalyses>()
                                : llvm::PreservedAnalyses::none();
  }

 private:
  [[nodiscard]] bool is_local() const { return llvm::is_contained(local, pass_.name); }

  [[nodiscard]] bool keeps_control_flow() const { return is_local() && !options_.flag("preheaders"); }

  void run_on(llvm::Module& module, llvm::FunctionAnalysisManager& analyses) const {
    run_on(llvm_adapter{module, aliases_from(analyses)}, [&] {
      for (llvm::Function& function : module) analyses.invalidate(function, llvm::PreservedAnalyses::none());
    });
  }

  void run_on(llvm_adapter ir, std::function<void()> forget_analyses) const {
    llvm_host host{std::move(ir), pass_.name, std::move(forget_analyses)};
    pass_.run(host, options_);
  }

  std::string text_;
  pass<llvm_host> pass_;
  settings options_;
};

using nested_pipeline = llvm::ArrayRef<llvm::PassBuilder::PipelineElement>;

std::optional<plugin_pass> parse_pass(llvm::StringRef text, nested_pipeline inner) {
  if (!text.starts_with("regraft-")) return std::nullopt;
  if (!inner.empty()) reject(text, "it takes no nested pipeline; options go in <>");
  return plugin_pass{text};
}

void register_passes(llvm::PassBuilder& builder) {
  builder.registerPipelineParsingCallback(
      [](llvm::StringRef text, llvm::ModulePassManager& manager, nested_pipeline inner) {
        std::optional<plugin_pass> parsed = parse_pass(text, inner);
        if (!parsed) return false;
        manager.addPass(std::move(*parsed));
        return true;
      });
  builder.registerPipelineParsingCallback(
      [](llvm::StringRef text, llvm::FunctionPassManager& manager, nested_pipeline inner) {
        std::optional<plugin_pass> parsed = parse_pass(text, inner);
        if (!parsed) return false;
        parsed->require_local();
        manager.addPass(std::move(*parsed));
        return true;
      });
}

}  // namespace
}  // namespace regraft::passes

extern "C" LLVM_ATTRIBUTE_VISIBILITY_DEFAULT llvm::PassPluginLibraryInfo llvmGetPassPluginInfo() {
  return {LLVM_PLUGIN_API_VERSION, "regraft", "0.2.0", regraft::passes::register_passes};
}
