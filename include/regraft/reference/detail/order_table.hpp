// Reads the attributes that spell must-follow edges, for the adapter and the verifier.
#pragma once

#include <map>
#include <span>
#include <string>
#include <string_view>
#include <unordered_map>
#include <utility>
#include <vector>

#include <regraft/ir/storage.hpp>
#include <regraft/reference/detail/text.hpp>
#include <regraft/reference/ir.hpp>

namespace regraft::reference::detail {

/// A string that no other op of the block has. Some op must name it: an op without edges may leave its
/// block, and could then meet its label in another.
inline constexpr std::string_view label_attribute = "regraft.label";
/// An array of the labels of earlier ops in the block.
inline constexpr std::string_view after_attribute = "regraft.after";

constexpr bool is_order_attribute(std::string_view name) {
  return name == label_attribute || name == after_attribute;
}

/// Labels are resolved once, so no answer depends on where an op stands when it is asked about.
class order_table {
 public:
  /// Each op that is spelled wrong, and how.
  using fault_list = std::vector<std::pair<const op*, std::string>>;

  /// Adds the edges among `ops`, which are in source order.
  fault_list add(const module& program, std::span<op* const> ops) {
    fault_list faults;
    label_map labels;
    std::vector<const op*> labelled;
    for (op* const subject : ops) {
      if (const attribute* const after = find_attribute(*subject, after_attribute))
        add_edges_to(subject, program, after->value, labels, faults);
      const attribute* const label = find_attribute(*subject, label_attribute);
      if (label == nullptr) continue;
      const auto name = string_contents(program.resolve(label->value));
      if (!name) {
        faults.emplace_back(subject, "needs a string in " + std::string(label_attribute));
      } else if (!labels[subject->parent].emplace(*name, subject).second) {
        faults.emplace_back(subject,
                            "has the label " + detail::quoted(*name) + " of another op in its block");
      } else {
        labelled.push_back(subject);
      }
    }
    for (const op* const subject : labelled) {
      // The edges that start at an op come after those that end there.
      const auto found = edges_.find(subject);
      if (found == edges_.end() || found->second.back().first != subject)
        faults.emplace_back(subject, "has a label that no later op in its block names");
    }
    return faults;
  }

  void append_edges(const op* subject, std::vector<order_edge<op*>>& edges) const {
    if (edges_.empty()) return;
    const auto found = edges_.find(subject);
    if (found == edges_.end()) return;
    for (const order_edge<op*>& edge : found->second) {
      if (!edge.first->erased && !edge.then->erased) edges.push_back(edge);
    }
  }

 private:
  using label_map = std::unordered_map<const block*, std::map<std::string, op*>>;

  void add_edges_to(op* subject, const module& program, std::string_view list, label_map& labels,
                    fault_list& faults) {
    const auto items = array_items(program.resolve(list));
    if (!items) faults.emplace_back(subject, "needs an array of labels in " + std::string(after_attribute));
    if (!items) return;
    const auto& earlier = labels[subject->parent];
    for (const std::string_view item : *items) {
      const auto name = string_contents(program.resolve(item));
      const auto first = name ? earlier.find(*name) : earlier.end();
      if (first == earlier.end()) {
        faults.emplace_back(subject, "must follow " + detail::quoted(unquote(item)) +
                                         ", which labels no earlier op in its block");
        continue;
      }
      for (const op* const end : {first->second, subject}) edges_[end].push_back({first->second, subject});
    }
  }

  std::unordered_map<const op*, std::vector<order_edge<op*>>> edges_;
};

}  // namespace regraft::reference::detail
