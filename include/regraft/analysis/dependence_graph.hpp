// The dependence graph of a block: which op must come before which. dependences.hpp builds it.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include <regraft/analysis/digraph.hpp>
#include <regraft/ir/handle_map.hpp>
#include <regraft/ir/readable.hpp>
#include <regraft/ir/refusal.hpp>

namespace regraft {

/// An op that another one must follow, directly or not.
template <handle Op>
struct prerequisite {
  Op op{};
  /// The index, in the same list, of an op that must follow it directly.
  std::uint32_t needed_by = no_index;
  refusal_kind cause{};  ///< `value_dependence`, `explicit_order` or `effect_dependence`.
};

namespace detail {
template <navigable_ir Ir>
class dependence_builder;
}  // namespace detail

/// Vertex `i` is the block's `i`th op. An op has an edge from each op whose result it uses, at any depth in
/// its regions, from each that it must follow by an explicit edge, and from those that its effects must
/// follow. No edge is repeated.
///
/// Any two ops whose effects conflict have a path between them, yet the graph's size is linear in ops and
/// uses. The price is some precision: among more than 64 ops that only the adapter's `conflicts` shows to be
/// independent, a few that could swap have a path too.
///
/// For the graph, two accesses conflict only if they share both a resource class and an object.
/// `must_keep_order` tests classes and objects separately, so it may order two ops that have no path here, if
/// each touches several of both.
///
/// In an unordered region edges may point backwards. Effects there follow the order that the values allow, so
/// the graph has a cycle only if the values have.
template <handle Op>
class dependence_graph : public digraph {
 public:
  [[nodiscard]] std::span<const Op> ops() const { return ops_; }
  [[nodiscard]] Op op(vertex v) const { return ops_[v]; }

  /// The predecessors whose results the op uses. They come first in `predecessors`.
  [[nodiscard]] std::span<const vertex> producers(vertex v) const {
    return predecessors(v).first(producer_counts_[v]);
  }

  /// The producers, and then the ops that it must follow by an explicit edge. These come first too.
  [[nodiscard]] std::span<const vertex> explicit_predecessors(vertex v) const {
    return explicit_counts_.empty() ? producers(v)
                                    : predecessors(v).first(producer_counts_[v] + explicit_counts_[v]);
  }

  /// Ops in [`first_movable`, `end_movable`) may be reordered; the prologue and the terminators may not.
  [[nodiscard]] vertex first_movable() const { return first_movable_; }
  [[nodiscard]] vertex end_movable() const { return end_movable_; }

  /// Whether every edge points forwards, so that the block is in a valid order.
  [[nodiscard]] bool is_sorted() const { return sorted_; }

 private:
  template <navigable_ir Ir>
  friend class detail::dependence_builder;

  std::vector<Op> ops_;
  std::vector<std::uint32_t> producer_counts_;
  std::vector<std::uint32_t> explicit_counts_;  // Empty if all are 0.
  vertex first_movable_ = 0;
  vertex end_movable_ = 0;
  bool sorted_ = true;
};

template <names_handles Ir>
using dependence_graph_t = dependence_graph<op_t<Ir>>;

}  // namespace regraft
