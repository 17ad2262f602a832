// The rows for the time that the compiler takes over a user's file.

#include <sys/resource.h>

#include <cstdio>
#include <cstdlib>
#include <string>
#include <string_view>

#include "table.hpp"

namespace regraft::bench {
namespace compile_rows {
namespace {

/// The tutorial's adapter has no parents or use lists, so the `indexed` view is compiled too.
std::string transforms(std::string_view includes, std::string_view fourth) {
  return std::string{includes} + R"(
    #include "tutorial/adapter.hpp"

    void run(toy::program& code) {
      toy::adapter ir{{{{code}}}};
      const int scope = code.functions.front();
      const auto pick = [&](int op) { return ir.op_name(op) == "choose"; };
      regraft::sink(ir, scope);
      regraft::hoist(ir, scope);
      regraft::sink_constants(ir, scope);)" +
         std::string{fourth} + "}";
}

double seconds_of_children() {
  rusage used{};
  getrusage(RUSAGE_CHILDREN, &used);
  return static_cast<double>(used.ru_utime.tv_sec + used.ru_stime.tv_sec) +
         (1e-6 * static_cast<double>(used.ru_utime.tv_usec + used.ru_stime.tv_usec));
}

side compiling(const std::string& compiler, const std::string& checkout, std::string_view source) {
  const std::string command = compiler + " -std=c++20 -I'" + checkout + "/include' -I'" + checkout +
                              "/examples' -c -xc++ - -o /dev/null";
  return [command, text = std::string{source}] {
    const double start = seconds_of_children();
    std::FILE* const pipe =
        popen(command.c_str(), "w");  // NOLINT(bugprone-command-processor): a fixed command.
    if (pipe == nullptr || std::fputs(text.c_str(), pipe) == EOF || pclose(pipe) != 0) {
      std::fprintf(stderr, "error: this failed: %s\n", command.c_str());
      std::exit(EXIT_FAILURE);
    }
    return sample{seconds_of_children() - start, 0, {}};
  };
}

/// bench/run puts the release's headers in the build folder.
void add(row_list& rows, const std::string& work, const std::string& compiler, double target,
         const std::string& source) {
  rows.push_back({work, compiler, "release 0.1", target, compiling(compiler, REGRAFT_ROOT, source),
                  compiling(compiler, REGRAFT_BENCH_BUILD "/release-0.1", source), 1});
}

}  // namespace
}  // namespace compile_rows

void add_compile_rows(row_list& rows) {
  using namespace compile_rows;
  constexpr std::string_view everything = "#include <regraft/regraft.hpp>";
  constexpr std::string_view four_headers = R"(
    #include <regraft/transform/hoist.hpp>
    #include <regraft/transform/outline.hpp>
    #include <regraft/transform/sink.hpp>
    #include <regraft/transform/sink_constants.hpp>)";
  constexpr std::string_view outline = "regraft::outline_ops_if(ir, scope, pick);";
  for (const char* compiler : {"g++ -O0", "g++ -O2", "clang++-22 -O0", "clang++-22 -O2"})
    add(rows, "compile four transforms", compiler, 1 / 1.3, transforms(everything, outline));
  add(rows, "compile with their own headers", "g++ -O2", 0, transforms(four_headers, outline));
  add(rows, "compile with a partition", "clang++-22 -O2", 0,
      transforms(everything, "regraft::apply(ir, regraft::plan_partition(ir, scope, pick));"));
}

}  // namespace regraft::bench
