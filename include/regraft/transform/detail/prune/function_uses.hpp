// Which functions may be erased once nothing uses them, and which ops use each.
#pragma once

#include <algorithm>
#include <cstddef>
#include <span>
#include <vector>

#include <regraft/analysis/detail/value_flow/flow_graph.hpp>
#include <regraft/analysis/legality.hpp>

namespace regraft::detail {

/// A function is *discardable* if it is private, has no must-follow edge, and holds nothing that is reached
/// by name. As constructed by default, no function is.
class function_uses {
 public:
  function_uses() = default;

  template <call_ir Ir>
  function_uses(Ir& ir, const flow_graph<Ir>& g) : homes_(g.site_count(), no_index) {
    for (id f = 0; f < g.functions.size(); ++f) {
      const id owner = g.blocks.at_index(g.functions[f].entry).owner;
      const bool is_tied = owner != no_index &&
                           (g.sites[owner].results > 0 || regraft::has_order_edges(ir, g.sites[owner].op));
      discardable_.push_back(g.calls.functions.at_index(f).is_private && !is_tied);
    }
    for (id s = 0; s < g.site_count() && g.sites[s].block != no_index; ++s) {
      const auto& block = g.blocks.at_index(g.sites[s].block);
      homes_[s] =
          block.function != no_index || block.owner == no_index ? block.function : homes_[block.owner];
      const auto op = g.op_at(s);
      if (op && homes_[s] != no_index && !regraft::is_pinned(ir, *op) && !ir_traits<Ir>::can_erase(ir, *op))
        discardable_[homes_[s]] = false;
    }
    std::vector<id> defined(g.site_count(), no_index);
    for (id f = 0; f < g.functions.size(); ++f) {
      const id owner = g.blocks.at_index(g.functions[f].entry).owner;
      if (owner == no_index) continue;
      defined[owner] = f;
      if (homes_[owner] != no_index) discardable_[homes_[owner]] = false;
    }
    read_uses(ir, g, defined);
  }

  [[nodiscard]] bool is_discardable(id f) const { return f < discardable_.size() && discardable_[f]; }

  /// The innermost function around a site, or `no_index`.
  [[nodiscard]] id home(id s) const { return s < homes_.size() ? homes_[s] : no_index; }

  /// The functions that a site calls or mentions.
  [[nodiscard]] std::span<const id> used_by_site(id s) const {
    return by_site_.size() > 0 ? by_site_.successors(s) : std::span<const id>{};
  }

  /// The functions that a discardable function's own definition refers to, such as its personality function.
  [[nodiscard]] std::span<const id> used_by_header(id f) const { return by_header_.successors(f); }

 private:
  template <call_ir Ir>
  void read_uses(Ir& ir, const flow_graph<Ir>& g, const std::vector<id>& defined) {
    std::vector<digraph::edge> from_sites;
    std::vector<digraph::edge> from_headers;
    std::vector<region_t<Ir>> used;
    for (id s = 0; s < g.site_count(); ++s) {
      const auto op = g.op_at(s);
      if (!op) continue;
      used.clear();
      if (const auto call = ir.call_of(*op)) used.push_back(call->callee);
      ir_traits<Ir>::references(ir, *op, used);
      for (const region_t<Ir> function : used) {
        const id f = g.calls.functions.keys().find(function);
        if (!is_discardable(f)) continue;
        if (is_discardable(defined[s])) {
          from_headers.push_back({defined[s], f});
        } else {
          from_sites.push_back({s, f});
        }
      }
    }
    by_site_ = digraph{std::max(g.sites.size(), g.functions.size()), from_sites};
    by_header_ = digraph{g.functions.size(), from_headers};
  }

  std::vector<bool> discardable_;
  std::vector<id> homes_;
  digraph by_site_;  // Sites and functions share its numbers: only successors are asked for.
  digraph by_header_;
};

}  // namespace regraft::detail
