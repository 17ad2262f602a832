// The rows for the LLVM adapter: beside LLVM's own passes on compiled programs, and on one small function.

#include <cstddef>
#include <cstdio>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <llvm/AsmParser/Parser.h>
#include <llvm/Bitcode/BitcodeWriter.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/ValueHandle.h>
#include <llvm/IR/Verifier.h>
#include <llvm/IRReader/IRReader.h>
#include <llvm/Passes/PassBuilder.h>
#include <llvm/Support/FormatVariadic.h>
#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/Program.h>
#include <llvm/Support/SourceMgr.h>
#include <llvm/Transforms/Utils/CodeExtractor.h>

#include <regraft/adapters/llvm/adapter.hpp>
#include <regraft/transform/cse.hpp>
#include <regraft/transform/outline.hpp>
#include <regraft/transform/outline_blocks.hpp>

#include "one_region.hpp"

namespace regraft::bench {
namespace llvm_rows {
namespace {

std::unique_ptr<llvm::Module> or_fail(std::unique_ptr<llvm::Module> module, const llvm::SMDiagnostic& error) {
  if (!module) llvm::reportFatalUsageError(error.getFilename() + ": " + error.getMessage());
  return module;
}

/// A program that bench/meson.build compiled, with the analysis managers of a pipeline that has not begun.
struct program {
  llvm::LLVMContext context;
  llvm::SMDiagnostic error;
  std::unique_ptr<llvm::Module> module;
  llvm::PassBuilder builder;
  llvm::LoopAnalysisManager loops;
  llvm::FunctionAnalysisManager functions;
  llvm::CGSCCAnalysisManager components;
  llvm::ModuleAnalysisManager modules;

  explicit program(const std::string& name)
      : module(or_fail(llvm::parseIRFile(REGRAFT_BENCH_BUILD "/" + name + ".bc", error, context), error)) {
    builder.registerModuleAnalyses(modules);
    builder.registerCGSCCAnalyses(components);
    builder.registerFunctionAnalyses(functions);
    builder.registerLoopAnalyses(loops);
    builder.crossRegisterProxies(loops, functions, components, modules);
  }

  llvm_adapter adapter() {
    return llvm_adapter{*module, [this](llvm::Function& function) -> llvm::AAResults& {
                          return functions.getResult<llvm::AAManager>(function);
                        }};
  }

  /// Gives the time that the passes took.
  double run(llvm::StringRef pipeline) {
    llvm::ModulePassManager passes;
    llvm::cantFail(builder.parsePassPipeline(passes, pipeline));
    return cpu_seconds([&] { passes.run(*module, modules); });
  }

  /// Verifies the module, runs it, and gives what it printed.
  [[nodiscard]] std::string output() const {
    if (llvm::verifyModule(*module, &llvm::errs()))
      llvm::reportFatalUsageError("a transform left invalid IR");
    const std::string code = REGRAFT_BENCH_BUILD "/result.bc";
    const std::string printed = REGRAFT_BENCH_BUILD "/result.txt";
    {
      std::error_code failure;
      llvm::raw_fd_ostream out{code, failure};
      llvm::WriteBitcodeToFile(*module, out);
    }
    // The redirection does not truncate.
    std::remove(printed.c_str());
    const int status = llvm::sys::ExecuteAndWait(REGRAFT_LLI, {"lli", "-O0", code}, std::nullopt,
                                                 {std::nullopt, llvm::StringRef{printed}, std::nullopt});
    const auto text = llvm::MemoryBuffer::getFile(printed);
    if (status != 0 || !text) llvm::reportFatalUsageError("the program failed under lli");
    return (*text)->getBuffer().str();
  }
};

/// Edits the program, and gives the time that counts.
using timed_edit = std::function<double(program&)>;

std::size_t bodies_in(const llvm::Module& module) {
  return llvm::count_if(module, [](const llvm::Function& function) { return !function.empty(); });
}

/// Edits the program, and tells what became of its instructions.
std::string work_of(program& given, const timed_edit& edit, bool may_only_erase) {
  struct origin {
    llvm::WeakVH op;
    const llvm::BasicBlock* block;
    const llvm::Function* function;
  };
  std::vector<origin> origins;
  for (llvm::Function& function : *given.module) {
    for (llvm::Instruction& op : llvm::instructions(function))
      origins.push_back({&op, op.getParent(), &function});
  }
  const std::size_t functions = bodies_in(*given.module);
  edit(given);
  const std::size_t made = bodies_in(*given.module) - functions;
  std::size_t moved = 0;
  std::size_t erased = 0;
  for (const origin& each : origins) {
    if (const auto* op = llvm::cast_if_present<llvm::Instruction>(static_cast<llvm::Value*>(each.op))) {
      // Splitting a block to extract from it moves nothing.
      moved += (made == 0 ? op->getParent() != each.block : op->getFunction() != each.function) ? 1 : 0;
    } else {
      ++erased;
    }
  }
  if (moved == 0 && !(may_only_erase && erased != 0))
    llvm::reportFatalUsageError("a transform left its input as it was");
  std::string work = std::to_string(moved) + " moved";
  if (made != 0) work += " into " + std::to_string(made) + " functions";
  if (erased != 0) work += ", " + std::to_string(erased) + " erased";
  return work;
}

/// A program, and what it prints as it was compiled.
struct input {
  std::string name;
  std::string label;
  std::shared_ptr<std::string> expected = std::make_shared<std::string>();
};

/// One run that is not timed counts the work, and checks that the program still prints the same.
side checked(const input& source, const timed_edit& edit,
             const std::shared_ptr<std::string>& work = std::make_shared<std::string>()) {
  return [=] {
    if (source.expected->empty()) *source.expected = program{source.name}.output();
    if (work->empty()) {
      program trial{source.name};
      *work = work_of(trial, edit, source.name.ends_with("-unmerged"));
      if (trial.output() != *source.expected)
        llvm::reportFatalUsageError("the program now prints other text");
    }
    program given{source.name};
    const std::size_t ops = given.module->getInstructionCount();
    return sample{edit(given), ops, {}, *work};
  };
}

/// A side, and the same with LLVM's analyses cached before the clock starts, as they may be in a pipeline.
std::pair<side, side> cold_and_warm(const input& source, const timed_edit& edit) {
  const auto work = std::make_shared<std::string>();
  const auto warm = [edit](program& given) {
    given.run("function(require<aa>,require<loops>,require<memoryssa>,require<scalar-evolution>)");
    return edit(given);
  };
  return {checked(source, edit, work), checked(source, warm, work)};
}

void add_motion(row_list& rows, const input& source, const std::string& work,
                const std::function<void(llvm_adapter&)>& move, const std::string& peer_name,
                const std::string& pipeline, double target = 0) {
  const auto ours = cold_and_warm(source, [move](program& given) {
    return cpu_seconds([&] {
      llvm_adapter ir = given.adapter();
      move(ir);
    });
  });
  const auto peer = cold_and_warm(source, [pipeline](program& given) { return given.run(pipeline); });
  rows.push_back({work, source.label, peer_name, target, ours.first, peer.first});
  rows.push_back({work, source.label + ", analyses cached", peer_name, 0, ours.second, peer.second});
}

using run_list = std::vector<std::vector<llvm::Instruction*>>;

/// Each function's longest stretches of instructions that can leave it, if they have six or more.
std::vector<run_list> runs_of(llvm::Module& module) {
  std::vector<run_list> found;
  for (llvm::Function& function : module) {
    run_list runs;
    std::vector<llvm::Instruction*> run;
    for (llvm::Instruction& op : llvm::instructions(function)) {
      if (!llvm::isa<llvm::PHINode>(op) && llvm_adapter::can_outline(&op)) {
        run.push_back(&op);
        continue;
      }
      if (run.size() >= 6) runs.push_back(run);
      run.clear();
    }
    if (!runs.empty()) found.push_back(std::move(runs));
  }
  return found;
}

double outline_runs(program& given) {
  const std::vector<run_list> all = runs_of(*given.module);
  return cpu_seconds([&] {
    llvm_adapter ir = given.adapter();
    for (const run_list& runs : all) {
      for (const auto& run : runs) outline_group(ir, run);
    }
  });
}

/// As LLVM's IR outliner does it: the run gets a block of its own. One cache serves a function, as in its
/// hot-cold splitter. The blocks are not merged again, which is in the peer's favour.
double extract_runs(program& given) {
  const std::vector<run_list> all = runs_of(*given.module);
  return cpu_seconds([&] {
    for (const run_list& runs : all) {
      std::vector<llvm::BasicBlock*> blocks;
      for (const auto& run : runs) {
        blocks.push_back(run.front()->getParent()->splitBasicBlock(run.front()));
        blocks.back()->splitBasicBlock(run.back()->getNextNode());
      }
      const llvm::CodeExtractorAnalysisCache cache{*blocks.front()->getParent()};
      for (llvm::BasicBlock* block : blocks) llvm::CodeExtractor{block}.extractCodeRegion(cache);
    }
  });
}

double outline_all_loops(program& given) {
  return cpu_seconds([&] {
    llvm_adapter ir = given.adapter();
    outline_loops(ir);
  });
}

double extract_all_loops(program& given) { return given.run("loop-extract"); }

double merge_duplicates(program& given) {
  return cpu_seconds([&] {
    llvm_adapter ir = given.adapter();
    cse(ir);
  });
}

double run_early_cse(program& given) { return given.run("function(early-cse)"); }

template <bool KeepsAnalyses>
double three_in_a_row(program& given) {
  const auto run = [](auto& subject) {
    sink(subject);
    hoist(subject);
    cse(subject);
  };
  return cpu_seconds([&] {
    llvm_adapter ir = given.adapter();
    if constexpr (KeepsAnalyses) {
      program_model<llvm_adapter> model{ir};
      run(model);
    } else {
      run(ir);
    }
  });
}

constexpr int site_size = 15;
constexpr std::string_view site_text = R"((i32 %x, i1 %condition) {
entry:
  %a = mul i32 %x, 3
  %sinks = add i32 %a, %x
  %dead = mul i32 %a, %a
  %b = sub i32 %x, 1
  br label %loop
loop:
  %carried = phi i32 [ %b, %entry ], [ %next, %loop ]
  %invariant = mul i32 %a, 3
  %next = add i32 %carried, %invariant
  %again = icmp slt i32 %next, %x
  br i1 %again, label %loop, label %after
after:
  %called = call i32 @f0(i32 %next)
  br i1 %condition, label %yes, label %no
yes:
  %sum = add i32 %sinks, %called
  ret i32 %sum
no:
  ret i32 %next
}
)";

/// A region is a function here. The others all call the function that the sites call.
struct llvm_host {
  llvm::LLVMContext context;
  llvm::SMDiagnostic error;
  std::unique_ptr<llvm::Module> module;
  llvm_adapter ir{*module};
  std::vector<llvm::Function*> sites;

  llvm_host(int ops, int site_count)
      : module(or_fail(llvm::parseAssemblyString(text(ops, site_count), error, context), error)) {
    for (int i = 0; i < site_count; ++i) sites.push_back(module->getFunction("site" + std::to_string(i)));
  }
  [[nodiscard]] bool is_valid() const { return !llvm::verifyModule(*module, &llvm::errs()); }

  static std::string text(int ops, int site_count) {
    std::string written;
    llvm::raw_string_ostream out{written};
    for (int i = 0; i < site_count; ++i) out << "define i32 @site" << i << site_text;
    for (int i = 0; i < (ops - (site_count * site_size)) / 20; ++i) {
      out << "define internal i32 @f" << i << "(i32 %0) {\n%2 = call i32 @f0(i32 %0)\n";
      for (int v = 3; v <= 20; ++v) out << llvm::formatv("%{0} = add i32 %{1}, 1\n", v, v - 1);
      out << "ret i32 %20\n}\n";
    }
    return written;
  }
};

}  // namespace
}  // namespace llvm_rows

void add_llvm_rows(row_list& rows) {
  using namespace llvm_rows;
  for (const input& source : {input{"images", "LLVM, C"}, input{"tutorial", "LLVM, C++"}}) {
    add_motion(
        rows, source, "sink", [](llvm_adapter& ir) { sink(ir); }, "sink", "function(sink)",
        source.name == "tutorial" ? 1.7 : 0);
    add_motion(
        rows, source, "hoist", [](llvm_adapter& ir) { hoist(ir); }, "licm", "function(loop-mssa(licm))");
    rows.push_back({"outline", source.label, "CodeExtractor", 1.6, checked(source, outline_runs),
                    checked(source, extract_runs)});
    rows.push_back({"outline loops", source.label, "loop-extract", 1.5, checked(source, outline_all_loops),
                    checked(source, extract_all_loops)});

    const input unmerged{source.name + "-unmerged", source.label};
    rows.push_back({"cse", source.label, "early-cse", 1.2, checked(unmerged, merge_duplicates),
                    checked(unmerged, run_early_cse)});
    rows.push_back({"sink, hoist and cse", source.label + ", one model", "the same, each on its own", 1.3,
                    checked(unmerged, three_in_a_row<true>), checked(unmerged, three_in_a_row<false>)});
  }

  one_region_rows<llvm_host> small{rows, "LLVM"};
  small.add("outline", [](llvm_adapter& ir, llvm::Function* site) {
    return outline_op(ir, &site->front().front()).functions.size();
  });
  small.add_portable("add", "mul");
}

}  // namespace regraft::bench
