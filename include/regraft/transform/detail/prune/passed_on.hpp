// Finds the values that a loop carries unchanged, and the initial value that each of them equals.
#pragma once

#include <algorithm>
#include <cstddef>
#include <iterator>
#include <utility>
#include <vector>

#include <regraft/analysis/detail/graph_search.hpp>
#include <regraft/analysis/detail/union_find.hpp>
#include <regraft/analysis/detail/value_flow/flow_graph.hpp>
#include <regraft/ir/detail/roomy_vector.hpp>

namespace regraft::detail {

/// A value's *origin* is one that it always equals and that may be used in its place; or else itself.
///
/// It follows the adapter's links, so it notices when a `while` condition forwards something other than what
/// the body yields.
template <readable_ir Ir>
class passed_on {
 public:
  passed_on(Ir& ir, const flow_graph<Ir>& graph) : ir_(ir), g_(graph), origins_(graph.value_count()) {
    if (g_.links.edge_count() == 0) return;
    through_loop_ops();
    if (!g_.branches.empty() && through_branches()) through_loop_ops();
  }

  id origin(id v) { return origins_.leader(v); }

 private:
  static constexpr id unset = no_index;
  static constexpr id many = no_index - 1;

  id source(id use) { return origin(g_.uses[use].value); }

  bool can_replace(id old, id now) {
    return ir_traits<Ir>::same_type(ir_, g_.handle_of(old), g_.handle_of(now)) &&
           ir_traits<Ir>::can_replace(ir_, g_.handle_of(old), g_.handle_of(now));
  }

  /// Inner loops first, so that an outer one sees through them.
  void through_loop_ops() {
    for (id s = g_.site_count(); s-- > 0;) {
      if (g_.sites[s].made.size > g_.sites[s].results && is_loop_that_captures(g_.sites[s].op))
        through_loop(s);
    }
  }

  bool is_loop_that_captures(op_t<Ir> op) {
    for (const region_t<Ir> region : ir_.regions(op)) {
      const region_facts facts = ir_traits<Ir>::region_info(ir_, region);
      if (!is_loop(facts.runs) || facts.isolated) return false;
    }
    return true;
  }

  /// Assumes that each carried value is constant until two different values reach it.
  void through_loop(id s) {
    const auto is_carried = [&](id v) {
      return g_.value(v).maker == s && g_.value(v).received && !g_.value(v).open && !g_.value(v).combined;
    };
    guesses_.resize(g_.value_count());
    for (const id v : g_.made_by(s)) guesses_[v] = unset;
    for (bool changed = true; std::exchange(changed, false);) {
      for (const id v : g_.made_by(s)) {
        if (!is_carried(v)) continue;
        for (const id use : g_.senders(v)) {
          const id from = source(use);
          const id offered = is_carried(from) ? guesses_[from] : from;
          if (offered == unset || offered == guesses_[v] || guesses_[v] == many) continue;
          guesses_[v] = guesses_[v] == unset ? offered : many;
          changed = true;
        }
      }
    }
    for (const id v : g_.made_by(s)) {
      const id guess = guesses_[v];
      if (guess == unset || guess == many || g_.value(guess).maker == s) continue;
      // Only an operand is sure to be visible both in the loop and after it.
      const bool is_init =
          std::ranges::any_of(g_.sites[s].uses, [&](id use) { return source(use) == guess; });
      if (is_init && can_replace(v, guess)) origins_.merge_into(v, guess);
    }
  }

  /// A reachable block's argument that receives only itself and one other value is that value, which then
  /// dominates it. Arguments that merely join equal values help to see this, but are not themselves replaced.
  bool through_branches() {
    std::vector<id> work = branch_arguments();
    leader_sets before = origins_;
    std::vector<std::pair<id, id>> found;
    // An argument with two different sources waits until one of them turns out to be something else.
    std::vector<id> first_waiter(g_.value_count(), no_index);
    roomy_vector<std::pair<id, id>> waiters;  // An argument, and the next waiter.
    // NOLINTNEXTLINE(modernize-loop-convert): the list grows.
    for (std::size_t next = 0; next < work.size(); ++next) {
      const id v = work[next];
      if (origin(v) != v) continue;
      const sources from = sources_of(v);
      if (from.second != unset) {
        for (const id awaited : {from.first, from.second}) {
          waiters.emplace_back(v, std::exchange(first_waiter[awaited], static_cast<id>(waiters.size())));
        }
      } else if (from.first != unset && can_replace(v, from.first)) {
        origins_.merge_into(v, from.first);
        if (from.itself) found.emplace_back(v, unset);
        for (id at = first_waiter[v]; at != no_index; at = waiters[at].second)
          work.push_back(waiters[at].first);
      }
    }
    for (auto& [v, root] : found) root = origin(v);
    origins_ = std::move(before);
    for (const auto& [v, root] : found) origins_.merge_into(v, root);
    return !found.empty();
  }

  struct sources {
    id first = unset;
    id second = unset;
    bool itself = false;
  };

  sources sources_of(id v) {
    sources from;
    for (const id use : g_.senders(v)) {
      const id offered = source(use);
      if (offered == v) {
        from.itself = true;
      } else if (from.first == unset) {
        from.first = offered;
      } else if (offered != from.first) {
        from.second = offered;
        break;
      }
    }
    return from;
  }

  /// The arguments of reachable blocks whose incoming values are all known.
  std::vector<id> branch_arguments() {
    const digraph flow{g_.blocks.size(), g_.branches};
    std::vector<id> entries;
    for (id b = 0; b < flow.size(); ++b) {
      if (g_.blocks.at_index(b).entry) entries.push_back(b);
    }
    std::vector<id> found;
    detail::for_each_tree_edge(flow, entries, [&](digraph::edge branch) {
      std::ranges::copy_if(g_.arguments_of(branch.to), std::back_inserter(found),
                           [&](id v) { return !g_.value(v).open; });
    });
    return found;
  }

  Ir& ir_;
  const flow_graph<Ir>& g_;
  leader_sets origins_;
  std::vector<id> guesses_;
};

}  // namespace regraft::detail
