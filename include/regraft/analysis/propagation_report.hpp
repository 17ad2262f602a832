// The options of a propagation, and what it reports: an error, and where each fact came from.
#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

#include <regraft/ir/handle_map.hpp>

namespace regraft {

/// Both limits count the sweeps over the program in which one value's fact rises.
struct propagation_options {
  /// Past this, a value on a cycle is widened, if the lattice can.
  std::size_t widen_after = 3;
  /// Past this, the propagation ends in an error.
  std::size_t max_rises = 1000;
  /// Record the cause of each fact, for the report's `why`. To find causes, policies are also called with
  /// only some of their known facts.
  bool keep_causes = false;
};

enum class propagation_fault : std::uint8_t {
  no_policy,  ///< No policy accepts the op, and a value that it makes is above bottom.
  unsettled,  ///< A fact was still rising after `max_rises` sweeps.
};

namespace detail {

/// Every rise of a fact, each pointing at the earlier rise that led to it. So a chain has no cycle.
template <handle Op, handle Value, hash_for<Value> Hash, std::regular Fact>
struct cause_log {
  struct rise {
    std::optional<Value> value;  // Empty for a function's result.
    Fact fact;
    std::optional<Op> through;
    std::uint32_t cause;
  };

  std::vector<rise> rises;
  handle_map<Value, Hash, std::uint32_t> latest;
};

/// The solver's way to a report's log.
struct report_writer {
  template <std::movable Report>
  static auto& causes(Report& report) {
    return report.causes_;
  }
};

}  // namespace detail

template <names_handles Ir, std::regular Fact>
class propagation_report {
  using cause_log = detail::cause_log<op_t<Ir>, value_t<Ir>, hash_t<Ir, value_t<Ir>>, Fact>;

 public:
  struct culprit {
    value_t<Ir> value;
    Fact fact;
  };
  struct failure {
    propagation_fault fault{};
    op_t<Ir> op{};
    std::vector<culprit> values;
  };
  struct step {
    value_t<Ir> value;
    Fact fact;
    /// The op that derived or passed on the fact. Empty for a start value, and for a block's output.
    std::optional<op_t<Ir>> through;
  };

  /// If this is set, the caller's facts are as they were.
  std::optional<failure> error;

  /// The chain of steps from the value back to the source of its fact. It is empty if the fact is bottom, or
  /// if `keep_causes` was off.
  [[nodiscard]] std::vector<step> why(value_t<Ir> value) const {
    std::vector<step> chain;
    const auto* latest = causes_.latest.find(value);
    for (auto at = latest != nullptr ? *latest : no_index; at != no_index;) {
      const auto& rise = causes_.rises[at];
      if (rise.value) chain.push_back({*rise.value, rise.fact, rise.through});
      at = rise.cause;
    }
    return chain;
  }

 private:
  friend struct detail::report_writer;
  cause_log causes_;
};

}  // namespace regraft
