// Block dominance for the verifier, which must not share code with the analysis that it is used to test.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <utility>
#include <vector>

#include <regraft/reference/ir.hpp>

namespace regraft::reference::detail {

/// Intersects dominator paths until nothing changes. Boost's dominator tree recurses, and so overflows the
/// stack.
class block_dominators {
 public:
  explicit block_dominators(const module& program) : spans_(program.block_id_bound()) {}

  /// Every successor must be a block of `body`.
  void add(const region& body) {
    if (body.blocks.size() == 1) spans_[body.blocks.front()->id] = {0, 1};
    if (body.blocks.size() <= 1) return;
    const std::vector<const block*> order = reverse_postorder(body);
    for (std::uint32_t i = 0; i < order.size(); ++i) spans_[order[i]->id].start = i;
    const std::vector<std::uint32_t> parents = immediate_dominators(order);

    std::vector<std::uint32_t> sizes(order.size(), 1);
    for (std::size_t i = order.size(); i-- > 1;) sizes[parents[i]] += sizes[i];
    std::vector<std::uint32_t> next_free(order.size(), 1);
    for (std::size_t i = 0; i < order.size(); ++i) {
      const std::uint32_t start =
          i == 0 ? 0 : std::exchange(next_free[parents[i]], next_free[parents[i]] + sizes[i]);
      spans_[order[i]->id] = {start, sizes[i]};
      next_free[i] = start + 1;
    }
  }

  bool is_reachable(const block& subject) const { return spans_[subject.id].size != 0; }

  /// For two blocks of one region, of which `lower` is reachable.
  bool dominates(const block& upper, const block& lower) const {
    return spans_[lower.id].start - spans_[upper.id].start < spans_[upper.id].size;
  }

 private:
  /// A subtree of the dominator tree, as a range of its preorder.
  struct span {
    std::uint32_t start = 0;
    std::uint32_t size = 0;
  };

  std::vector<const block*> reverse_postorder(const region& body) {
    std::vector<const block*> order;
    std::vector<std::pair<const block*, std::size_t>> path;
    const auto enter = [&](const block* reached) {
      if (std::exchange(spans_[reached->id].size, 1) == 0) path.emplace_back(reached, 0);
    };
    enter(body.blocks.front());
    while (!path.empty()) {
      auto& [current, taken] = path.back();
      if (current->last != nullptr && taken < current->last->successors.size()) {
        enter(current->last->successors[taken++]);
      } else {
        order.push_back(current);
        path.pop_back();
      }
    }
    std::ranges::reverse(order);
    return order;
  }

  std::vector<std::uint32_t> immediate_dominators(const std::vector<const block*>& order) const {
    constexpr std::uint32_t none = UINT32_MAX;
    std::vector<std::uint32_t> parents{0};
    parents.resize(order.size(), none);
    std::vector<std::uint32_t> sources;
    for (bool changed = true; std::exchange(changed, false);) {
      for (std::size_t i = 1; i < order.size(); ++i) {
        sources.clear();
        for (const use& edge : order[i]->predecessors) {
          const block* const from = edge.user->parent;
          if (is_reachable(*from) && parents[spans_[from->id].start] != none)
            sources.push_back(spans_[from->id].start);
        }
        // Deepest first, so that the exits of a long chain climb it once between them.
        std::ranges::sort(sources, std::greater{});
        std::uint32_t common = sources.front();
        for (std::uint32_t other : sources) {
          while (common != other) {
            std::uint32_t& later = common > other ? common : other;
            later = parents[later];
          }
        }
        changed = std::exchange(parents[i], common) != common || changed;
      }
    }
    return parents;
  }

  std::vector<span> spans_;
};

}  // namespace regraft::reference::detail
