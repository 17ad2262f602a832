// The summary of a plan as plain data, with no handle of any IR.
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include <regraft/analysis/detail/printing/wording.hpp>
#include <regraft/ir/refusal.hpp>

namespace regraft::passes::detail {

using regraft::detail::byte_tally;
using regraft::detail::name_count;

/// What crosses the boundaries of some groups. A value counts once for each group.
struct traffic {
  byte_tally in;
  byte_tally out;
  byte_tally weights;  ///< Constants too. They come in, but are not part of `in`.
};

struct backend_totals {
  std::string name{};  ///< The key of its groups.
  std::size_t groups = 0;
  std::size_t ops = 0;
  traffic moved{};
};

/// The ops that are left out for one reason.
struct left_out_totals {
  refusal_kind kind{};
  std::size_t ops = 0;
  std::vector<name_count> names{};
};

/// The outcome of a trial plan in which a back end also took these kinds of op.
struct saving {
  std::vector<std::string> op_names{};
  std::string backend{};
  std::size_t ops = 0;  ///< Of those kinds, that it might gain.
  std::size_t groups_saved = 0;
};

struct plan_summary {
  std::size_t groups = 0;
  std::size_t grouped_ops = 0;
  std::size_t left_out_ops = 0;
  std::optional<std::size_t> lower_bound;
  std::optional<std::size_t> groups_if_unrelated;  ///< Empty if the option is given.
  std::vector<backend_totals> backends;
  std::vector<left_out_totals> left_out;  ///< The commonest reason first.
  std::size_t unsized_values = 0;         ///< Of those that cross, each once.
  std::string doubt;                      ///< Says so in words, with what to do about it.
  std::vector<saving> savings;            ///< The largest first.
  std::size_t tried = 0;                  ///< Pairs of a kind of op and a back end.
  std::size_t untried = 0;                ///< For want of time.
  bool could_try_more = false;            ///< The option `summary` would allow more time.
};

}  // namespace regraft::passes::detail
