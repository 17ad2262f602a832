// The rows that time another program: passes in `mlir-opt`, and a pipeline from one ONNX file to another.

#include <cstdio>
#include <cstdlib>
#include <memory>
#include <string>

#include <llvm/ADT/SmallVector.h>
#include <llvm/Support/ErrorHandling.h>
#include <llvm/Support/Regex.h>

#include "shapes.hpp"

namespace regraft::bench {
namespace tool_rows {
namespace {

/// Runs a shell command, and gives the groups of the first match in what it printed.
llvm::SmallVector<std::string> find_in_output(const std::string& command, const std::string& pattern) {
  std::FILE* const pipe =
      popen((command + " 2>&1").c_str(), "r");  // NOLINT(bugprone-command-processor): ours.
  if (pipe == nullptr) llvm::reportFatalUsageError(llvm::Twine{"this did not start: "} + command);
  std::string text;
  for (int byte = 0; (byte = std::fgetc(pipe)) != EOF;) text.push_back(static_cast<char>(byte));
  llvm::SmallVector<llvm::StringRef> groups;
  if (pclose(pipe) != 0 || !llvm::Regex{pattern, llvm::Regex::Newline}.match(text, &groups))
    llvm::reportFatalUsageError(llvm::Twine{"this failed: "} + command + "\n" + text);
  return {groups.begin() + 1, groups.end()};
}

/// A shape in a file, which is written when the first side needs it.
struct input_file {
  shape contents;
  std::string path;
  std::size_t ops = 0;
};

std::string mlir_opt(const input_file& input, const std::string& pass, const std::string& output) {
  return "'" REGRAFT_MLIR_OPT "' '" + input.path + "' -o '" + output + "' '--pass-pipeline=builtin.module(" +
         pass +
         ")' --load-pass-plugin='" REGRAFT_BENCH_BUILD
         "/../examples/mlir-plugin/libregraft-mlir.so'"
         " --mlir-disable-threading --emit-bytecode";
}

/// The time that `mlir-opt` reports for the pass, with the analyses that it asks for. The row fails if the
/// pass changes nothing.
side timed_pass(const std::shared_ptr<input_file>& input, const std::string& pass,
                const std::string& reported_name) {
  return [=] {
    const std::string output = input->path + ".out";
    if (input->ops == 0) {
      input->ops = write_to_file(input->contents, input->path);
      find_in_output(mlir_opt(*input, "", input->path + ".same") + " && echo done", "done");
    }
    const auto found = find_in_output(mlir_opt(*input, pass, output) +
                                          " --mlir-timing --verify-each=false 2>&1 && ! cmp -s '" + output +
                                          "' '" + input->path + ".same'",
                                      "^ *([0-9.]+) [(].*[)] +" + reported_name);
    return sample{std::stod(found[0]), input->ops, {}};
  };
}

struct stock_name {
  std::string argument;
  std::string in_report;
};

void add_pass(row_list& rows, const std::string& work, const std::string& shape_name, const shape& contents,
              const stock_name& peer, double target) {
  const auto input =
      std::make_shared<input_file>(input_file{contents, REGRAFT_BENCH_BUILD "/" + work + ".mlirbc"});
  rows.push_back({work, shape_name + ", in mlir-opt", peer.argument, target,
                  timed_pass(input, "regraft-" + work, "regraft-" + work),
                  timed_pass(input, peer.argument, peer.in_report)});
}

side onnx_pipeline(const std::string& mode) {
  return [=] {
    const auto found =
        find_in_output("cd '" REGRAFT_BENCH_BUILD "' && ./onnx-pipeline " + mode + " llama.onnx result.onnx",
                       "^([0-9.]+) s, (.*)");
    return sample{std::stod(found[0]), 0, {}, found[1]};
  };
}

}  // namespace
}  // namespace tool_rows

void add_tool_rows(row_list& rows) {
  using namespace tool_rows;
  add_pass(rows, "sink", "typical", small_regions(holder::conditional, 100'000),
           {"control-flow-sink", "ControlFlowSink"}, 1.8);
  add_pass(rows, "hoist", "typical", small_regions(holder::loop, 100'000),
           {"loop-invariant-code-motion", "LoopInvariantCodeMotion"}, 2.2);
  add_pass(rows, "deduplicate", "many small functions", called_functions(100'000, 1000, false),
           {"duplicate-function-elimination", "DuplicateFunctionElimination"}, 2.2);
  rows.push_back({"pipeline", "Llama, 80 layers, file to file", "reading and writing alone", 0,
                  onnx_pipeline("run"), onnx_pipeline("copy")});
}

}  // namespace regraft::bench
