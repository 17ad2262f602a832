// Reports the peak memory of a program's functions, before and after their ops are reordered.
#pragma once

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <optional>
#include <ranges>
#include <span>
#include <string>
#include <vector>

#include <regraft/analysis/detail/memory/buffer_reader.hpp>
#include <regraft/passes/detail/value_sizes.hpp>

namespace regraft::passes::detail {

template <host Host>
class peak_report {
  using ir_type = ir_t<Host>;
  using block = block_t<ir_type>;
  using region = region_t<ir_type>;
  using traits = ir_traits<ir_type>;
  using peaks = map_of<ir_type, block, std::size_t>;

 public:
  /// Measures the program as it is now.
  peak_report(Host& tool, const value_sizes<Host>& sizes)
      : tool_(tool), ir_(tool.ir()), sizes_(sizes), before_(peak_of_each_block()) {}

  /// Measures it again. A block that is no function's own gets a remark only if it was reordered.
  void finish([[maybe_unused]] std::span<const block> reordered) {
    after_ = peak_of_each_block();
    if constexpr (requires {
                    { tool_.main_graph() } -> std::same_as<block>;
                  }) {
      remark(std::nullopt, "the main graph", {tool_.main_graph()});
    } else {
      for (const block each : reordered) {
        if (!is_function(ir_.parent_region(each))) remark(ir_.first_op(each), "this block", {each});
      }
      regraft::walk_regions(ir_, whole_program, [&](region each) {
        if (is_function(each)) remark_on_function(each);
      });
    }
  }

 private:
  peaks peak_of_each_block() {
    storage_analysis<ir_type> storage{ir_};
    regraft::detail::buffer_reader<ir_type> reader{ir_, &storage};
    walker<ir_type>{ir_}.walk_scope(whole_program, reader);
    peaks found;
    for (const block each : reader.blocks() | std::views::reverse) found[each] = reader.measure(each, sizes_);
    return found;
  }

  bool is_function(region r) { return traits::region_info(ir_, r).is_function; }

  void remark_on_function(region function) {
    const auto blocks = regraft::to_vector<block>(traits::blocks(ir_, function));
    if (blocks.empty()) return;
    const auto definition = ir_.parent_op(function);
    remark(definition ? definition : ir_.first_op(blocks.front()),
           blocks.size() == 1 ? "this function" : "any one block of this function", blocks);
  }

  /// Lists the values whose sizes are guesses. It enters nested regions only from a function's own blocks, so
  /// that a nest is read once.
  void list_guesses(block b, std::vector<value_t<ir_type>>& guessed) {
    struct {
      peak_report& self;
      std::vector<value_t<ir_type>>& guessed;
      bool descends;

      bool enter_region(region inner) { return !self.is_function(inner); }
      bool enter_op(op_t<ir_type> op) {
        for (const value_t<ir_type> result : self.ir_.results(op)) {
          if (self.sizes_.is_guessed(result)) guessed.push_back(result);
        }
        return descends;
      }
    } lister{*this, guessed, is_function(ir_.parent_region(b))};
    walker<ir_type>{ir_}.walk_block(b, lister);
  }

  void remark(std::optional<op_t<ir_type>> at, const std::string& subject, const std::vector<block>& blocks) {
    std::size_t before = 0;
    std::size_t after = 0;
    std::vector<value_t<ir_type>> guessed;
    for (const block each : blocks) {
      before = std::max(before, before_[each]);
      after = std::max(after, after_[each]);
      list_guesses(each, guessed);
    }
    tool_.remark(at, "peak memory of " + subject + ": " + std::to_string(before) + " bytes before, " +
                         std::to_string(after) + " after" +
                         (guessed.empty() ? "" : "; these are guesses: " + sizes_.doubt(guessed)));
  }

  Host& tool_;
  ir_type& ir_;
  const value_sizes<Host>& sizes_;
  peaks before_;
  peaks after_;
};

}  // namespace regraft::passes::detail
