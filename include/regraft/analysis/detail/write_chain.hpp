// The writes that lie between an op and a place that it dominates, on any path.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <queue>
#include <utility>
#include <vector>

#include <regraft/analysis/detail/jump_tree.hpp>
#include <regraft/analysis/detail/place_tree.hpp>
#include <regraft/analysis/nest_effects.hpp>

namespace regraft::detail {

/// For each vertex, the classes written on some path to it from the end of its immediate dominator.
///
/// Those are the classes for which it is in the iterated dominance frontier of a writer. Taking writers from
/// the deepest up lets each class visit a vertex once.
inline std::vector<resource_set> writes_at_joins(const digraph& graph, const dominator_tree& dominators,
                                                 const std::vector<resource_set>& writes) {
  using vertex = digraph::vertex;
  std::vector<resource_set> joins(graph.size());
  std::vector<resource_set> seen(graph.size());
  std::priority_queue<std::pair<std::uint32_t, vertex>> sources;
  for (vertex v = 0; v < graph.size(); ++v) {
    if (writes[v] != 0 && dominators.is_reachable(v)) sources.emplace(dominators.depth(v), v);
  }
  std::vector<std::pair<vertex, resource_set>> pending;
  while (!sources.empty()) {
    const auto [depth, source] = sources.top();
    sources.pop();
    pending.emplace_back(source, writes[source] | joins[source]);
    while (!pending.empty()) {
      const vertex v = pending.back().first;
      const resource_set fresh = pending.back().second & ~seen[v];
      pending.pop_back();
      if (fresh == 0) continue;
      seen[v] |= fresh;
      for (const vertex next : graph.successors(v)) {
        if (dominators.depth(next) > depth || (fresh & ~joins[next]) == 0) continue;
        joins[next] |= fresh;
        sources.emplace(dominators.depth(next), next);
      }
      for (const vertex child : dominators.children(v)) pending.emplace_back(child, fresh);
    }
  }
  return joins;
}

/// A tree of writes that follows a `place_tree`: a write's parent is the last one before it on the way from
/// the root, and one link stands for all that may run on the side paths into a join.
///
/// It catches up with the places only when asked, so a nest in which no read can sink pays nothing.
template <navigable_ir Ir>
class write_chain {
  using op = op_t<Ir>;
  using vertex = digraph::vertex;
  using place = typename place_tree<Ir>::node;
  using link = jump_tree<resource_set>::node;
  static constexpr link none = jump_tree<resource_set>::none;

 public:
  struct barrier {
    place limit;               ///< The deepest place before the write.
    std::optional<op> writer;  ///< Empty if the side paths of a join are too many to search.
  };

  write_chain(Ir& ir, const place_tree<Ir>& places, nest_effects<Ir>& effects)
      : ir_(ir), places_(places), effects_(effects) {}

  /// To be called when the places are cleared.
  void clear() {
    tree_.clear();
    links_.resize(1);
    spans_.resize(1);
    before_.clear();
  }

  /// The first conflicting write between the reader, which has not moved yet, and a place below its own.
  std::optional<barrier> first_conflict(op reader, resource_set reads, place target) {
    while (spans_.size() <= places_.last()) add_place(static_cast<place>(spans_.size()));
    const link origin = *before_.find(reader);
    const auto clashes = [reads](resource_set writes) { return (writes & reads) != 0; };
    std::optional<barrier> found;
    questions_left_ = conflict_questions;
    for (link at = tree_.nearest(spans_[target].start, clashes); tree_.depth(at) > tree_.depth(origin);
         at = tree_.nearest(tree_.parent(at), clashes)) {
      const auto writer = conflicting_writer(reader, reads, at);
      // Giving up goes back to the first clash, not to this one, or the next run would get further.
      if (questions_left_ < 0) {
        const link first = tree_.farthest(at, origin, clashes);
        return barrier{limit_before(first), links_[first].writer};
      }
      if (writer) found = barrier{limit_before(at), writer};
    }
    return found;
  }

 private:
  struct link_facts {
    std::optional<op> writer = std::nullopt;  // Empty for a join.
    place owner = 0;
    resource_set writes = 0;
    bool on_entry = false;  // It comes before the start of its place.
  };
  struct span {
    link start = none;
    link end = none;
  };

  [[nodiscard]] place limit_before(link at) const {
    return links_[at].on_entry ? places_.parent(links_[at].owner) : links_[at].owner;
  }

  link extend(link last, const link_facts& made) {
    if (made.writes == 0) return last;
    links_.push_back(made);
    return tree_.add(last, made.writes);
  }

  void add_place(place v) {
    const auto& here = places_[v];
    const place up = places_.parent(v);
    link last = none;
    if (here.region != nullptr && here.in_region == 0) find_joins(here.region->flow);
    if (here.holder) {
      const op holder = *here.holder;
      const op_effects first = here.runs_first ? ir_traits<Ir>::effects(ir_, holder) : effects_.of(holder);
      last = here.holder_moved ? spans_[up].start : *before_.find(holder);
      last = extend(last, {holder, v, first.writes, true});
    } else if (here.in_region != 0 && here.reachable) {
      last = extend(spans_[up].end, {std::nullopt, v, joins_[here.in_region], true});
    }
    link start = last;
    for (const op o : ir_.ops(places_.block_at(v))) {
      const op_effects effects = effects_.of(o);
      if (effects.reads != 0 || regraft::has_regions(ir_, o)) before_[o] = last;
      const bool prologue = ir_traits<Ir>::is_prologue(ir_, o);
      last = extend(last, {o, v, effects.writes, prologue});
      if (prologue) start = last;
    }
    spans_.push_back({start, last});
  }

  void find_joins(const region_flow<Ir>& flow) {
    std::vector<resource_set> writes(flow.graph.size());
    for (vertex v = 0; v < flow.graph.size(); ++v) {
      for (const op o : ir_.ops(flow.graph.block(v))) writes[v] |= effects_.of(o).writes;
    }
    joins_ = writes_at_joins(flow.graph, flow.dominators, writes);
  }

  /// Meaningless once the questions have run out.
  std::optional<op> conflicting_writer(op reader, resource_set reads, link at) {
    if (links_[at].writer) return conflicts(reader, reads, at) ? links_[at].writer : std::nullopt;
    const auto& join = places_[links_[at].owner];
    const auto& flow = join.region->flow;
    searched_.clear();
    searched_.insert(flow.dominators.immediate_dominator(join.in_region));
    const auto search_before = [&](vertex v) {
      for (const vertex from : flow.graph.predecessors(v)) {
        if (--questions_left_ < 0) return;
        if (flow.dominators.is_reachable(from)) searched_.insert(from);
      }
    };
    search_before(join.in_region);
    for (std::uint32_t i = 1; i < searched_.size() && questions_left_ >= 0; ++i) {
      const place side = join.region->places[searched_[i]];
      for (link w = spans_[side].end; links_[w].owner == side && links_[w].writer; w = tree_.parent(w)) {
        if (conflicts(reader, reads, w)) return links_[w].writer;
      }
      search_before(searched_[i]);
    }
    return std::nullopt;
  }

  bool conflicts(op reader, resource_set reads, link at) {
    if (--questions_left_ < 0) return true;
    return (links_[at].writes & reads) != 0 && ir_traits<Ir>::conflicts(ir_, reader, *links_[at].writer);
  }

  Ir& ir_;
  const place_tree<Ir>& places_;
  nest_effects<Ir>& effects_;
  jump_tree<resource_set> tree_;
  std::vector<link_facts> links_{link_facts{}};
  std::vector<span> spans_{span{}};  // By place.
  map_of<Ir, op, link> before_;      // For readers and for ops with regions.
  std::vector<resource_set> joins_;  // Of the region being added.
  handle_set<vertex, std::hash<vertex>> searched_;
  int questions_left_ = 0;
};

}  // namespace regraft::detail
