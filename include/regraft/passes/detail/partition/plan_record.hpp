// A plan and its summary as plain data, with no handle of any IR.
#pragma once

#include <cstddef>
#include <cstdint>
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

/// What a plan showed in which a back end took these kinds of op too.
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
};

/// Ops, values, groups and steps are named by their places in these lists.
struct plan_record {
  using numbers = std::vector<std::size_t>;

  struct op {
    std::string name{};
    std::vector<std::string> results{};  ///< Empty if the host has no names for values.
  };
  struct value {
    std::string name{};
    std::optional<std::size_t> op{};  ///< Empty for a block's argument.
    std::optional<std::uint64_t> bytes{};
    bool is_weight = false;
  };
  struct group {
    std::string backend{};
    numbers ops{};
    numbers copies{};
    numbers inputs{};
    numbers outputs{};
    traffic moved{};
  };
  struct step {
    std::optional<std::size_t> group{};
    numbers ops{};
  };
  struct edge {
    std::size_t from = 0;
    std::size_t to = 0;
    numbers values{};
    byte_tally carried{};
  };
  struct block {
    std::optional<std::size_t> parent_op{};
    std::vector<step> steps{};
    std::vector<edge> edges{};
  };
  /// An op that is left out, with its witness, or two ops whose groups are kept apart.
  struct refused {
    refusal_kind kind{};
    std::size_t op = 0;
    std::optional<std::size_t> other{};
  };

  plan_summary summary;
  std::vector<op> ops;        ///< All under the plan's scopes, in source order.
  std::vector<value> values;  ///< Those that cross a boundary.
  std::vector<group> groups;
  std::vector<block> blocks;
  std::vector<refused> left_out;
  std::vector<refused> kept_apart;
};

}  // namespace regraft::passes::detail
