// Runs each row as a Google Benchmark, and prints them as one table.

#include <algorithm>
#include <cstdio>
#include <limits>
#include <map>
#include <string>
#include <vector>

#include <benchmark/benchmark.h>

#include "table.hpp"

namespace regraft::bench {
namespace {

constexpr int runs = 5;
/// A side is not run again once it has taken this many seconds. Only the slowest peers do.
constexpr double patience = 3;

/// The best run of one side so far.
struct record {
  sample best{.seconds = std::numeric_limits<double>::infinity(), .digest = {}};
  double spent = 0;

  void run(const side& contender) {
    if (spent > patience) return;
    const sample now = contender();
    spent += now.seconds;
    if (now.seconds < best.seconds) best = now;
  }
  [[nodiscard]] double ns_per_op() const { return 1e9 * best.seconds / static_cast<double>(best.ops); }
};

/// The sides take turns, so that a slow spell of the machine falls on both.
void measure(benchmark::State& state, const row& measured) {
  record ours;
  record peer;
  while (state.KeepRunning()) {
    ours.run(measured.ours);
    peer.run(measured.peer);
    state.SetIterationTime(ours.best.seconds);
  }
  if (!ours.best.digest.empty() && !peer.best.digest.empty() && ours.best.digest != peer.best.digest) {
    state.SkipWithError(("the results differ: " + ours.best.digest + " and " + peer.best.digest).c_str());
  }
  state.counters["ops"] = static_cast<double>(ours.best.ops);
  state.counters["regraft"] = ours.ns_per_op();
  state.counters["peer"] = peer.ns_per_op();
}

std::string name_of(const row& named) { return named.work + ": " + named.shape; }

/// Prints Markdown.
class table_reporter final : public benchmark::BenchmarkReporter {
 public:
  explicit table_reporter(const row_list& rows) {
    for (const row& each : rows) rows_[name_of(each)] = &each;
  }

  bool ReportContext(const Context& /*context*/) override {
    std::printf("| %-18s | %-28s | %7s | %-30s | %13s | %10s | %8s | %-14s |\n", "Work", "Shape", "Ops",
                "Peer", "regraft ns/op", "Peer ns/op", "Ratio", "Target");
    std::puts("|---|---|--:|---|--:|--:|--:|---|");
    return true;
  }

  void ReportRuns(const std::vector<Run>& reported) override {
    for (const Run& run : reported) {
      if (run.run_type == Run::RT_Iteration) print(*rows_.at(run.run_name.function_name), run);
    }
    std::fflush(stdout);
  }

  [[nodiscard]] bool failed() const { return failed_; }

 private:
  void print(const row& shown, const Run& run) {
    std::printf("| %-18s | %-28s | ", shown.work.c_str(), shown.shape.c_str());
    if (run.error_occurred) {
      failed_ = true;
      std::printf("FAILED: %s\n", run.error_message.c_str());
      return;
    }
    const double ours = run.counters.at("regraft");
    const double peer = run.counters.at("peer");
    std::printf("%7.0f | %-30s | %13.1f | %10.1f | %7.2fx | ", run.counters.at("ops").value,
                shown.peer_name.c_str(), ours, peer, peer / ours);
    if (shown.target == 0) {
      std::printf("%-14s |\n", "");
    } else {
      std::printf("%6gx %-6s |\n", shown.target, peer / ours >= shown.target ? "met" : "missed");
    }
  }

  std::map<std::string, const row*> rows_;
  bool failed_ = false;
};

}  // namespace
}  // namespace regraft::bench

int main(int argc, char** argv) {
  using namespace regraft::bench;
  benchmark::Initialize(&argc, argv);
  if (benchmark::ReportUnrecognizedArguments(argc, argv)) return 2;

  row_list rows;
  add_boundary_rows(rows);
  add_motion_rows(rows);
  add_flow_rows(rows);
  add_partition_rows(rows);
  for (const row& each : rows) {
    benchmark::RegisterBenchmark(name_of(each).c_str(), measure, each)->Iterations(runs)->UseManualTime();
  }
  table_reporter table{rows};
  const bool ran = benchmark::RunSpecifiedBenchmarks(&table) > 0;
  benchmark::Shutdown();
  return ran && !table.failed() ? 0 : 1;
}
