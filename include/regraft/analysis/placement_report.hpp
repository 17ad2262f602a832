// The options of `place_ops` and `give_up_unprofitable`, and the report that they return.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include <regraft/analysis/boundary_rules.hpp>
#include <regraft/ir/handle_map.hpp>
#include <regraft/ir/refusal.hpp>

namespace regraft {

/// Costs are in any one unit, such as nanoseconds. A function that is left empty makes its costs 0.
template <handle Op, handle Value>
struct placement_options {
  /// Distinct names, with the host's among them, in order of preference. A back end's number is its index.
  std::vector<std::string> backends{};
  std::size_t host = 0;
  /// The cost of running the op on that back end, or nothing if it cannot run there. Off the host, the cost
  /// must cover the ops in the op's regions. On the host it must not, since those are then placed
  /// individually.
  std::function<std::optional<std::uint64_t>(Op, std::size_t backend)> op_cost{};
  /// The cost of moving a value, paid once for each other back end that needs it. Return 0 for a weight. It
  /// is not called for constants.
  std::function<std::uint64_t(Value, std::size_t from, std::size_t to)> move_cost{};
  /// The cost of launching one group off the host. Only `give_up_unprofitable` uses it, since only a plan has
  /// groups.
  std::function<std::uint64_t(std::size_t backend)> launch_cost{};
  /// As in `partition_options`: a unit gets one back end. Only `place_ops` uses it.
  std::function<void(Op, std::vector<Op>&)> tied_ops{};
  /// As in `partition_options`. It decides which ops may leave the host. `give_up_unprofitable` uses the
  /// plan's target instead.
  group_target target{};
};

template <names_handles Ir>
using placement_options_t = placement_options<op_t<Ir>, value_t<Ir>>;

template <handle Op, hash_for<Op> Hash>
class placement_report;

namespace detail {

/// The ops that are off the host.
template <handle Op, hash_for<Op> Hash>
struct offloaded_ops {
  struct place {
    std::uint32_t backend = 0;
    bool travels = false;  ///< It is there only because an op around it is.
  };

  std::vector<std::string> backends{};
  std::size_t host = 0;
  handle_map<Op, Hash, place> places{};

  placement_report<Op, Hash> to_report() && {
    placement_report<Op, Hash> report;
    report.ops_ = std::move(*this);
    return report;
  }
};

template <names_handles Ir>
using offloaded_ops_t = offloaded_ops<op_t<Ir>, hash_t<Ir, op_t<Ir>>>;

}  // namespace detail

/// A back end for each op.
template <handle Op, hash_for<Op> Hash>
class placement_report {
 public:
  /// The total cost of all ops and moves. It saturates at the largest 64-bit value.
  std::uint64_t cost = 0;
  /// The ops that can run nowhere, and so were left on the host. If the arguments were invalid, one refusal
  /// that says why.
  std::vector<refusal<Op>> refusals;

  /// The index of the op's back end. For an op outside the scope, that is the host.
  [[nodiscard]] std::size_t backend_of(Op o) const {
    const auto* place = ops_.places.find(o);
    return place != nullptr ? place->backend : ops_.host;
  }

  /// For `plan_partition`: accepts the ops that were placed off the host. It refers to this report.
  ///
  /// It declines an op that left the host only inside another op, since it may be unable to run there by
  /// itself.
  [[nodiscard]] auto policy() const& {
    return [this](Op o) {
      const auto* place = ops_.places.find(o);
      return place != nullptr && !place->travels;
    };
  }
  void policy() const&& = delete;

  /// For `partition_options::key`: gives the name of an op's back end. It refers to this report.
  [[nodiscard]] auto key() const& {
    return [this](Op o) {
      const std::size_t backend = backend_of(o);
      return backend < ops_.backends.size() ? ops_.backends[backend] : std::string{};
    };
  }
  void key() const&& = delete;

 private:
  friend struct detail::offloaded_ops<Op, Hash>;

  detail::offloaded_ops<Op, Hash> ops_;
};

template <names_handles Ir>
using placement_report_t = placement_report<op_t<Ir>, hash_t<Ir, op_t<Ir>>>;

}  // namespace regraft
