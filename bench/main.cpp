// Runs each row as a Google Benchmark, and prints them as one table. With --curves, prints the plot's points.
// With --alone, runs no peer.

#include <algorithm>
#include <cstdio>
#include <limits>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include <benchmark/benchmark.h>

#include "table.hpp"

namespace regraft::bench {
namespace {

/// A side is not run again once its work has taken this many seconds, as only the slowest peers' does. Nor is
/// it after three runs that took so long together with building and checking their input.
constexpr double patience = 2;

/// The best run of one side so far.
struct record {
  sample best{.seconds = std::numeric_limits<double>::infinity(), .digest = {}};
  int runs = 0;
  double on_work = 0;
  double in_all = 0;

  void run(const side& contender) {
    if (!contender || on_work > patience || (runs >= 3 && in_all > patience)) return;
    sample now;
    in_all += cpu_seconds([&] { now = contender(); });
    on_work += now.seconds;
    ++runs;
    if (now.seconds < best.seconds) best = now;
  }

  /// Nanoseconds an op, or else seconds.
  [[nodiscard]] double cost() const {
    return best.ops == 0 ? best.seconds : 1e9 * best.seconds / static_cast<double>(best.ops);
  }
};

/// The sides take turns, so that a slow spell of the machine falls on both.
void measure(benchmark::State& state, const row* measured) {
  record ours;
  record peer;
  while (state.KeepRunning()) {
    ours.run(measured->ours);
    peer.run(measured->peer);
    state.SetIterationTime(ours.best.seconds);
  }
  if (!ours.best.digest.empty() && !peer.best.digest.empty() && ours.best.digest != peer.best.digest) {
    state.SkipWithError(("the results differ: " + ours.best.digest + " and " + peer.best.digest).c_str());
  }
  state.counters["ops"] = static_cast<double>(ours.best.ops);
  state.counters["regraft"] = ours.cost();
  state.counters["peer"] = peer.cost();
  state.SetLabel(peer.best.note.empty() ? ours.best.note : ours.best.note + "; peer " + peer.best.note);
}

std::string name_of(const row& named) {
  return named.work + ": " + named.shape + (named.plotted_at ? " " + std::to_string(*named.plotted_at) : "");
}

struct figures {
  double ops;
  double ours;
  double peer;
  std::string note;
};

void print_heading() {
  std::printf("| %-18s | %-28s | %7s | %-30s | %13s | %10s | %8s | %-14s | %s |\n", "Work", "Shape", "Ops",
              "Peer", "regraft ns/op", "Peer ns/op", "Ratio", "Target", "Note");
  std::puts("|---|---|--:|---|--:|--:|--:|---|---|");
}

/// As Markdown.
void print_row(const row& shown, const figures& found) {
  const char* const unit = found.ops == 0 ? " s" : "";
  const int shift = found.ops == 0 ? 2 : 0;
  const int digits = found.ops == 0 ? 2 : 1;
  // A precision of zero prints nothing for a zero.
  std::printf("| %-18s | %-28s | %7.0ld | %-30s | %*.*f%s | ", shown.work.c_str(), shown.shape.c_str(),
              static_cast<long>(found.ops), shown.peer_name.c_str(), 13 - shift, digits, found.ours, unit);
  const double ratio = found.peer / found.ours;
  if (shown.peer) {
    std::printf("%*.*f%s | %7.*fx | ", 10 - shift, digits, found.peer, unit, ratio < 0.4 ? 3 : 2, ratio);
  } else {
    std::printf("%10s | %8s | ", "", "");
  }
  if (shown.target == 0) {
    std::printf("%-14s", "");
  } else if (!shown.peer) {
    std::printf("%5.3g s %-6s", shown.target, found.ours <= shown.target ? "met" : "missed");
  } else {
    std::printf("%6.3gx %-6s", shown.target, ratio >= shown.target ? "met" : "missed");
  }
  std::printf(" | %s |\n", found.note.c_str());
}

/// Separated by tabs, with both times in milliseconds.
void print_point(const row& shown, int at, const figures& found) {
  std::printf("%s\t%s\t%s\t%d\t%g\t%g\n", shown.work.c_str(), shown.shape.c_str(), shown.peer_name.c_str(),
              at, 1e-6 * found.ours * found.ops, 1e-6 * found.peer * found.ops);
}

class reporter final : public benchmark::BenchmarkReporter {
 public:
  reporter(const row_list& rows, bool curves) : curves_(curves) {
    for (const row& each : rows) rows_[name_of(each)] = &each;
  }

  bool ReportContext(const Context& /*context*/) override {
    if (!curves_) print_heading();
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
    if (run.error_occurred) {
      failed_ = true;
      std::fprintf(stderr, "FAILED %s: %s\n", name_of(shown).c_str(), run.error_message.c_str());
      return;
    }
    const figures found{run.counters.at("ops"), run.counters.at("regraft"), run.counters.at("peer"),
                        run.report_label};
    if (shown.plotted_at) {
      print_point(shown, *shown.plotted_at, found);
    } else {
      print_row(shown, found);
    }
  }

  std::map<std::string, const row*> rows_;
  bool curves_;
  bool failed_ = false;
};

}  // namespace
}  // namespace regraft::bench

int main(int argc, char** argv) {
  using namespace regraft::bench;
  benchmark::Initialize(&argc, argv);
  const bool curves = argc == 2 && std::string_view{argv[1]} == "--curves";
  const bool alone = argc == 2 && std::string_view{argv[1]} == "--alone";
  if (!curves && !alone && benchmark::ReportUnrecognizedArguments(argc, argv)) return 2;
#ifndef __OPTIMIZE__
  std::fputs("warning: this build is not optimised, and the peers are. Use bench/run.\n", stderr);
#endif

  row_list rows;
  add_boundary_rows(rows);
  add_motion_rows(rows);
  add_flow_rows(rows);
  add_call_rows(rows);
  add_partition_rows(rows);
  add_memory_rows(rows);
  add_tutorial_rows(rows);
  add_llvm_rows(rows);
  add_one_region_rows(rows);
  add_tool_rows(rows);
  add_compile_rows(rows);
  std::erase_if(rows, [&](const row& each) { return each.plotted_at.has_value() != curves; });
  for (row& each : rows) {
    if (alone) {
      each.peer = {};
      each.peer_name.clear();
      each.target = 0;
    }
    benchmark::RegisterBenchmark(name_of(each).c_str(), measure, &each)
        ->Iterations(each.runs)
        ->UseManualTime();
  }
  reporter output{rows, curves};
  const bool ran = benchmark::RunSpecifiedBenchmarks(&output) > 0;
  benchmark::Shutdown();
  return ran && !output.failed() ? 0 : 1;
}
