// Rows that set a small region in a module of a million ops against the same region in one of a thousand.
#pragma once

#include <concepts>
#include <cstddef>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include <benchmark/benchmark.h>
#include <llvm/Support/ErrorHandling.h>

#include <regraft/ir/walk.hpp>
#include <regraft/transform/hoist.hpp>
#include <regraft/transform/partition.hpp>
#include <regraft/transform/prune.hpp>
#include <regraft/transform/schedule.hpp>
#include <regraft/transform/sink.hpp>

#include "table.hpp"

namespace regraft::bench {

/// `Host{ops, sites}` is a module of about that many ops with one adapter, `ir`. Its `sites` are equal small
/// regions, in each of which every transform finds work.
template <class Host>
concept site_host = std::constructible_from<Host, int, int> && requires(Host& host) {
  requires navigable_ir<decltype(host.ir)>;
  { host.sites.front() } -> std::convertible_to<region_t<decltype(host.ir)>>;
  { host.is_valid() } -> std::same_as<bool>;
};

template <site_host Host>
class one_region_rows {
 public:
  using adapter = decltype(Host::ir);
  using region = region_t<adapter>;
  /// Gives the number of changes made.
  using work = std::function<std::size_t(adapter&, region)>;

  one_region_rows(row_list& rows, std::string host_name) : rows_(rows), host_name_(std::move(host_name)) {}

  void add(const std::string& name, const work& edit) {
    // The large module takes seconds to build, so all rows share it, and each run takes sites of its own.
    large_->sites_needed += runs * sites_a_run;
    const side in_large = [large = large_, edit] {
      if (!large->host) large->host.emplace(1'000'000, large->sites_needed);
      return run(*large->host, std::exchange(large->sites_used, large->sites_used + sites_a_run), edit);
    };
    const side in_small = [edit] {
      Host host{1000, sites_a_run};
      sample taken = run(host, 0, edit);
      if (!host.is_valid()) llvm::reportFatalUsageError("a transform of one region left invalid IR");
      return taken;
    };
    rows_.push_back({name, host_name_ + ", one region in a million ops", "the same in a thousand ops", target,
                     in_large, in_small, runs});
  }

  /// Those that every host supports. A partition takes the ops of these two names.
  void add_portable(const std::string& sum, const std::string& product) {
    add("sink", [](adapter& ir, region site) { return regraft::sink(ir, site).moved.size(); });
    add("hoist", [](adapter& ir, region site) { return regraft::hoist(ir, site).moved.size(); });
    add("schedule", [](adapter& ir, region site) {
      return regraft::schedule(ir, site, random_order{.seed = 1}).reordered.size();
    });
    add("plan and apply", [=](adapter& ir, region site) {
      const auto supported = [&](op_t<adapter> op) {
        return ir.op_name(op) == sum || ir.op_name(op) == product;
      };
      return regraft::apply(ir, regraft::plan_partition(ir, site, supported, {.min_ops = 2})).groups.size();
    });
    add("prune", [](adapter& ir, region site) { return regraft::prune(ir, site).erased.ops; });
  }

 private:
  static constexpr int runs = 5;
  static constexpr int sites_a_run = 32;
  /// Cache misses may cost this much. One scan of the module, or of a use list, would cost a hundred times
  /// more.
  static constexpr double target = 0.5;

  struct shared_module {
    std::optional<Host> host;
    int sites_needed = 0;
    int sites_used = 0;
  };

  /// A module that was just built is in the processor's caches only if it is small, so both start outside
  /// them.
  static void flush_caches() {
    constexpr std::size_t line = 64;
    static std::vector<char> larger_than_any(std::size_t{128} << 20U);
    for (std::size_t i = 0; i < larger_than_any.size(); i += line) ++larger_than_any[i];
    benchmark::DoNotOptimize(larger_than_any.data());
  }

  /// The first site is not timed, so that the adapter has been used.
  static sample run(Host& host, int first, const work& edit) {
    const std::span<const region> sites{host.sites.data() + first + 1, sites_a_run - 1};
    std::size_t ops = 0;
    for (const region site : sites) regraft::walk(host.ir, site, [&](op_t<adapter> /*op*/) { ++ops; });
    flush_caches();
    edit(host.ir, host.sites[first]);
    std::size_t changes = 0;
    const double seconds = cpu_seconds([&] {
      for (const region site : sites) changes += edit(host.ir, site);
    });
    if (changes == 0) llvm::reportFatalUsageError("a transform of one region left it as it was");
    return {seconds, ops, std::to_string(changes)};
  }

  row_list& rows_;
  std::string host_name_;
  std::shared_ptr<shared_module> large_ = std::make_shared<shared_module>();
};

}  // namespace regraft::bench
