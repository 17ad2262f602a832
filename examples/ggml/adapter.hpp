// Adapts a ggml graph: one flat list of tensors, each both an op and its result. See docs/flat-graphs.md.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string_view>
#include <unordered_set>
#include <vector>

#include <ggml.h>

#include <regraft/ir/editable.hpp>
#include <regraft/ir/traits.hpp>

namespace ggml_example {

/// The node only gives another shape to memory, and computes nothing.
inline bool is_view(const ggml_tensor* node) {
  constexpr std::array views{GGML_OP_VIEW, GGML_OP_RESHAPE, GGML_OP_PERMUTE, GGML_OP_TRANSPOSE};
  return std::ranges::count(views, node->op) != 0;
}

/// For a graph whose tensors share written memory only through `view_src`, as before it is allocated.
class adapter {
 public:
  using op = ggml_tensor*;
  using value = ggml_tensor*;
  using block = ggml_cgraph*;

  explicit adapter(ggml_cgraph* graph) : graph_(graph), nodes_(ops(graph).begin(), ops(graph).end()) {
    std::unordered_set<value> seen = nodes_;
    for (op o : ops(graph)) {
      for (value v : operands(o)) {
        if (seen.insert(v).second) leaves_.push_back(v);
      }
    }
  }

  std::array<block, 1> roots() const { return {graph_}; }
  static std::span<op> ops(block b) {
    return {ggml_graph_nodes(b), ggml_graph_nodes(b) + ggml_graph_n_nodes(b)};
  }
  static std::array<value, 1> results(op o) { return {o}; }
  static std::array<block, 0> regions(op /*node*/) { return {}; }
  std::vector<value> operands(op o) const {
    std::vector<value> used = sources(o);
    for (value v : sources(o)) {
      if (is_unlisted_view(v)) used.push_back(v->view_src);
    }
    if (writes_in_place(o)) used.push_back(o->view_src);
    return used;
  }
  const std::vector<value>& arguments(block /*graph*/) const { return leaves_; }

  static std::string_view op_name(op o) { return ggml_op_desc(o); }
  static std::optional<std::uint64_t> size_in_bytes(value v, const regraft::dimension_values& /*none*/) {
    return ggml_nbytes(v);
  }
  static regraft::region_facts region_info(block /*graph*/) {
    return {.runs = regraft::frequency::unknown, .ordered = true, .takes_ops = true};
  }
  static bool can_place(op /*node*/, block /*graph*/) { return true; }
  static void set_ops(block b, std::span<const op> order) { std::ranges::copy(order, ops(b).begin()); }

  static regraft::op_effects effects(op o) {
    if (is_opaque(o)) return regraft::unknown_effects;
    if (is_view(o)) return {};
    return {.reads = 1, .writes = writes_in_place(o) ? 1U : 0U, .allocates = !writes_in_place(o)};
  }
  regraft::value_storage<value> storage_of(value v) const {
    using enum regraft::storage_kind;
    if (v->view_src == nullptr) return {allocation};
    if (is_unlisted_view(v)) return {unknown};  // An argument cannot have a node as its base.
    return {writes_in_place(v) ? in_place : view, v->view_src};
  }
  static void storage_accesses(op o, std::vector<regraft::storage_access<value>>& accesses) {
    if (is_opaque(o) || is_view(o)) return;
    for (value v : sources(o)) accesses.push_back({v, false});
    if (writes_in_place(o)) accesses.push_back({o, true});
  }
  /// Tells the parts of one tensor apart, such as the rows of two sequences in one cache.
  static bool conflicts(op a, op b) {
    return is_opaque(a) || is_opaque(b) || overwrites(a, b) || overwrites(b, a);
  }

 private:
  /// A cast lists itself as its destination.
  static std::vector<value> sources(op o) {
    std::vector<value> used{std::begin(o->src), std::end(o->src)};
    std::erase_if(used, [&](value v) { return v == nullptr || v == o; });
    return used;
  }
  /// `ggml_view_tensor` makes a leaf, even of a node's result. Its users must still wait for that node.
  bool is_unlisted_view(value v) const { return v->view_src != nullptr && !nodes_.contains(v); }
  static bool writes_in_place(op o) { return o->view_src != nullptr && !is_view(o); }
  /// A callback may do anything, and an optimiser's step writes to its operands too.
  static bool is_opaque(op o) {
    constexpr std::array opaque{GGML_OP_MAP_CUSTOM1, GGML_OP_MAP_CUSTOM2,    GGML_OP_MAP_CUSTOM3,
                                GGML_OP_CUSTOM,      GGML_OP_OPT_STEP_ADAMW, GGML_OP_OPT_STEP_SGD};
    return std::ranges::count(opaque, o->op) != 0;
  }
  /// `view_src` is never a view itself, and `view_offs` counts from its start.
  static bool overwrites(op writer, op other) {
    const auto overlaps = [&](value v) {
      return (v->view_src != nullptr ? v->view_src : v) == writer->view_src &&
             v->view_offs < writer->view_offs + ggml_nbytes(writer) &&
             writer->view_offs < v->view_offs + ggml_nbytes(v);
    };
    return writes_in_place(writer) && (overlaps(other) || std::ranges::any_of(sources(other), overlaps));
  }

  ggml_cgraph* graph_;
  std::unordered_set<op> nodes_;
  std::vector<value> leaves_;  // Weights, caches and inputs. ggml keeps its own list private.
};
static_assert(regraft::movable_ir<adapter> && regraft::supplies::size_in_bytes<adapter>);
static_assert(regraft::supplies::storage_of<adapter> && regraft::supplies::storage_accesses<adapter>);

}  // namespace ggml_example
