// For hoisting: the constant block arguments that an op uses, in its own operands or anywhere inside it.
#pragma once

#include <cstdint>
#include <optional>
#include <queue>
#include <utility>
#include <vector>

#include <regraft/ir/handles.hpp>

namespace regraft::detail {

/// Ops are visited in the order of `loop_survey`, inner ones first. An op with regions is identified by the
/// survey's nest number, and 0 means none.
template <handle Value>
class constant_arguments {
 public:
  /// Starts on an op in a block of that depth, with what its regions use from outside.
  void enter_op(std::uint32_t nest, std::uint32_t depth) {
    if (nest < nests_.size()) current_ = std::exchange(nests_[nest], {});
    while (!current_.empty() && current_.top().depth > depth) current_.pop();
  }

  /// `depth` is that of the argument's block.
  void note(Value argument, std::uint32_t depth) { current_.push({depth, argument}); }

  /// Removes and returns an argument that would not dominate the op at that depth, if there is one.
  std::optional<Value> take_deeper_than(std::uint32_t depth) {
    if (current_.empty() || current_.top().depth <= depth) return std::nullopt;
    const Value argument = current_.top().argument;
    current_.pop();
    return argument;
  }

  /// Passes the remaining arguments to the enclosing op. The smaller heap goes into the larger, which keeps
  /// deep nests cheap.
  void leave_in(std::uint32_t nest) {
    if (current_.empty()) return;
    heap rest = std::exchange(current_, {});
    if (nest == 0) return;
    if (nest >= nests_.size()) nests_.resize(nest + 1);
    if (rest.size() > nests_[nest].size()) rest.swap(nests_[nest]);
    for (; !rest.empty(); rest.pop()) nests_[nest].push(rest.top());
  }

 private:
  struct entry {
    std::uint32_t depth;
    Value argument;
    bool operator<(const entry& other) const { return depth < other.depth; }
  };
  using heap = std::priority_queue<entry>;

  heap current_;
  std::vector<heap> nests_;
};

}  // namespace regraft::detail
