// A row of the benchmark's table: regraft and a peer, doing the same work on the same input.
#pragma once

#include <concepts>
#include <cstddef>
#include <ctime>
#include <functional>
#include <optional>
#include <string>
#include <vector>

namespace regraft::bench {

/// One run of one side.
struct sample {
  double seconds = 0;
  /// What the time is divided by. With none, the table shows seconds.
  std::size_t ops = 0;
  /// Stands for the result. The row fails if both sides give one and they differ.
  std::string digest;
  /// For the last column: the work done, or the memory taken. The peer's follows regraft's.
  std::string note{};
};

/// Builds a fresh input, and times the work on it alone.
using side = std::function<sample()>;

struct row {
  std::string work;
  std::string shape;
  std::string peer_name;
  /// The ratio to reach, of the peer's time to regraft's; with no peer, the most seconds. Zero for a row that
  /// only informs.
  double target = 0;
  side ours;
  /// May be empty, and the row then has no ratio.
  side peer;
  int runs = 5;
  /// If set, the row is no part of the table: it is the point at this size or depth on the plot that `work`
  /// and `shape` name.
  std::optional<int> plotted_at{};
};

using row_list = std::vector<row>;

/// The processor time that `work` takes, so that other load on the machine counts for little.
template <std::invocable Work>
double cpu_seconds(Work work) {
  const auto now = [] {
    std::timespec time{};
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
    return static_cast<double>(time.tv_sec) + (1e-9 * static_cast<double>(time.tv_nsec));
  };
  const double start = now();
  work();
  return now() - start;
}

// Each is in a file of its own, and main.cpp calls them in this order.
void add_boundary_rows(row_list& rows);
void add_motion_rows(row_list& rows);
void add_flow_rows(row_list& rows);
void add_call_rows(row_list& rows);
void add_partition_rows(row_list& rows);
void add_memory_rows(row_list& rows);
void add_tutorial_rows(row_list& rows);
void add_llvm_rows(row_list& rows);
void add_one_region_rows(row_list& rows);
void add_tool_rows(row_list& rows);
void add_compile_rows(row_list& rows);

}  // namespace regraft::bench
