// The options of a propagation, and what it reports: an error, and where each fact came from.
#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

#include <regraft/ir/handle_map.hpp>

namespace regraft {

/// Both counts are of the sweeps over the program in which one value's fact rises.
struct propagation_options {
  /// Past this, a value on a cycle is widened, if the lattice can.
  std::size_t widen_after = 3;
  /// Past this, the propagation ends in an error.
  std::size_t max_rises = 1000;
  /// Keeps what `why` needs. Policies are then also asked about their inputs one at a time.
  bool keep_causes = false;
};

enum class propagation_fault : std::uint8_t {
  no_policy,  ///< Something is asked of a value that the op makes, and no policy accepts the op.
  unsettled,  ///< The op's policy went on raising a fact.
};

template <handle Op, handle Value, std::regular Fact>
struct propagation_error {
  struct culprit {
    Value value;
    Fact fact;
  };

  propagation_fault fault{};
  Op op{};
  std::vector<culprit> values;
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

}  // namespace detail

template <handle Op, handle Value, detail::hash_for<Value> Hash, std::regular Fact>
struct propagation_report {
  struct step {
    Value value;
    Fact fact;
    /// The op that derived or passed on the fact. Empty for a start value, and for a block's output.
    std::optional<Op> through;
  };

  /// If this is set, the caller's facts are as they were.
  std::optional<propagation_error<Op, Value, Fact>> error;
  detail::cause_log<Op, Value, Hash, Fact> causes;

  /// From the value back to the source of its fact. Empty for bottom, and without `keep_causes`.
  [[nodiscard]] std::vector<step> why(Value value) const {
    std::vector<step> chain;
    const auto* latest = causes.latest.find(value);
    for (auto at = latest != nullptr ? *latest : detail::no_index; at != detail::no_index;) {
      const auto& rise = causes.rises[at];
      if (rise.value) chain.push_back({*rise.value, rise.fact, rise.through});
      at = rise.cause;
    }
    return chain;
  }
};

template <detail::names_handles Ir, std::regular Fact>
using propagation_report_t = propagation_report<op_t<Ir>, value_t<Ir>, detail::hash_t<Ir, value_t<Ir>>, Fact>;

}  // namespace regraft
