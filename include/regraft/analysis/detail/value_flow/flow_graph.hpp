// The ops, values, uses and links of a scope as dense numbers, for the analyses that run to a fixed point.
#pragma once

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include <regraft/analysis/call_graph.hpp>
#include <regraft/analysis/digraph.hpp>
#include <regraft/ir/detail/roomy_vector.hpp>

namespace regraft::detail {

using id = std::uint32_t;

/// Consecutive numbers.
struct id_range {
  id first = 0;
  id size = 0;
  [[nodiscard]] auto begin() const { return digraph::vertex_iterator{first}; }
  [[nodiscard]] auto end() const { return digraph::vertex_iterator{first + size}; }
};

/// Calls `visit(value, is_result)` for the op's results, then for the entry arguments of its regions that are
/// not functions.
template <readable_ir Ir, std::invocable<value_t<Ir>, bool> Visit>
void for_each_made(Ir& ir, op_t<Ir> op, Visit visit) {
  for (const value_t<Ir> result : ir.results(op)) visit(result, true);
  for (const region_t<Ir> r : ir.regions(op)) {
    const auto entry = regraft::entry_block(ir, r);
    if (!entry || detail::is_empty(ir.arguments(*entry)) || ir_traits<Ir>::region_info(ir, r).is_function)
      continue;
    for (const value_t<Ir> argument : ir.arguments(*entry)) visit(argument, false);
  }
}

/// A *site* is whatever uses values: an op, the outputs of a block, or the exit of a function. Sites are
/// numbered in program order, outer ops first, and the exits last.
///
/// A function has a *result value* for each result, with no handle. Its returns feed these, and its exit site
/// passes them to the calls, so that links stay linear in returns plus calls.
template <readable_ir Ir>
struct flow_graph {
  enum class site_kind : std::uint8_t { op, outputs, exit };

  struct site {
    op_t<Ir> op{};
    id block = no_index;
    id_range uses;
    id_range made;   // In `made`, as `for_each_made` gives them.
    id results = 0;  // How many of those are results.
    site_kind kind = site_kind::op;
  };
  struct use_node {
    id value;
    id site;
    bool passed = false;  // Its links say all that becomes of it.
  };
  struct value_node {
    id maker = no_index;    // The site that has it in `made`.
    bool defined = false;   // In the scope.
    bool received = false;  // From links, and not from its maker.
    bool open = false;      // It also has sources that no link shows.
    bool combined = false;  // Its links come from a `result_part`, and do not say what it equals.
    bool ambient = false;
    bool used_early = false;  // A use comes before the definition in program order.
  };
  struct block_node {
    id owner = no_index;     // The site of the op that holds it.
    id function = no_index;  // Set if it is directly in one.
    id_range arguments;      // In `arguments`.
    id last = no_index;      // The site of its last op.
    id outputs = no_index;
    bool entry = false;
  };
  struct function_node {
    id entry = no_index;
    id exit = no_index;  // None if it may also return in an unknown way.
  };
  /// A block argument that a terminator gives a value without saying which.
  struct stray {
    id value;
    id site;
  };

  /// An op of a `result_part`.
  struct builder {
    id site;
    id result;
  };

  roomy_vector<site> sites;
  roomy_vector<use_node> uses;
  map_of<Ir, value_t<Ir>, value_node> handles;
  std::vector<value_node> result_values;
  roomy_vector<id> made;
  roomy_vector<id> arguments;
  map_of<Ir, block_t<Ir>, block_node> blocks;
  roomy_vector<digraph::edge> branches;  // Between blocks.
  std::vector<stray> strays;
  std::vector<builder> builders;
  call_table<Ir> calls;
  std::vector<function_node> functions;  // Numbered as in `calls`.

  [[nodiscard]] id value_count() const { return handles.size() + static_cast<id>(result_values.size()); }
  [[nodiscard]] id site_count() const { return static_cast<id>(sites.size()); }
  [[nodiscard]] bool has_handle(id v) const { return v < handles.size(); }
  [[nodiscard]] value_t<Ir> handle_of(id v) const { return handles.keys()[v]; }
  [[nodiscard]] const value_node& value(id v) const {
    return has_handle(v) ? handles.at_index(v) : result_values[v - handles.size()];
  }
  [[nodiscard]] value_node& value(id v) {
    return has_handle(v) ? handles.at_index(v) : result_values[v - handles.size()];
  }
  [[nodiscard]] std::span<const id> made_by(id s) const {
    return std::span{made}.subspan(sites[s].made.first, sites[s].made.size);
  }
  [[nodiscard]] std::span<const id> results_of(id s) const { return made_by(s).first(sites[s].results); }
  [[nodiscard]] std::span<const id> arguments_of(id b) const {
    const id_range range = blocks.at_index(b).arguments;
    return std::span{arguments}.subspan(range.first, range.size);
  }
  /// The site of the op around this one.
  [[nodiscard]] id parent(id s) const {
    return sites[s].block == no_index ? no_index : blocks.at_index(sites[s].block).owner;
  }
  [[nodiscard]] std::optional<op_t<Ir>> op_at(id s) const {
    return s != no_index && sites[s].kind == site_kind::op ? std::optional{sites[s].op} : std::nullopt;
  }

  /// The values that a use is linked to.
  [[nodiscard]] std::span<const id> receivers(id use) const {
    return use < links.size() ? links.successors(use) : std::span<const id>{};
  }
  /// The uses that are linked to a value.
  [[nodiscard]] std::span<const id> senders(id v) const {
    return v < links.size() ? links.predecessors(v) : std::span<const id>{};
  }

  /// Edges run from a use's number to a value's. The two numberings overlap, which does no harm: a vertex's
  /// successors belong to the use, and its predecessors to the value.
  digraph links;

  id intern(Ir& ir, value_t<Ir> v) {
    const id known = handles.size();
    const id number = handles.intern(v);
    if (number == known) handles.at_index(number).ambient = ir_traits<Ir>::is_ambient(ir, v);
    return number;
  }

  id define(Ir& ir, value_t<Ir> v, id maker) {
    const id known = handles.size();
    const id number = intern(ir, v);
    if (value_node& node = handles.at_index(number); !node.ambient) {
      node.maker = maker;
      node.defined = true;
      node.used_early = number != known;
    }
    return number;
  }

  template <range_of<value_t<Ir>> Values>
  id add_site(Ir& ir, site_kind kind, id block, Values&& values) {
    const id s = site_count();
    const auto first = static_cast<id>(uses.size());
    for (const value_t<Ir> v : values) uses.push_back({intern(ir, v), s});
    sites.push_back({.block = block,
                     .uses = {first, static_cast<id>(uses.size()) - first},
                     .made = {static_cast<id>(made.size()), 0},
                     .kind = kind});
    return s;
  }

  /// Adds the op alone, and nothing of what is inside it.
  id add_op(Ir& ir, op_t<Ir> op, id block) {
    const id s = add_site(ir, site_kind::op, block, ir.operands(op));
    sites[s].op = op;
    detail::for_each_made(ir, op, [&](value_t<Ir> v, bool is_result) {
      made.push_back(define(ir, v, s));
      ++sites[s].made.size;
      if (is_result) ++sites[s].results;
    });
    return s;
  }
};

}  // namespace regraft::detail
