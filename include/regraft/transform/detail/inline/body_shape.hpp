// Whether a region's blocks can take the place of an op, and where they return.
#pragma once

#include <algorithm>
#include <cstddef>
#include <optional>
#include <span>
#include <vector>

#include <regraft/analysis/legality.hpp>
#include <regraft/analysis/region_flow.hpp>
#include <regraft/ir/cfg.hpp>
#include <regraft/ir/detail/exits.hpp>
#include <regraft/ir/navigation.hpp>
#include <regraft/ir/refusal.hpp>

namespace regraft::detail {

/// Reads the body of a callee, or of a wrapper, against the op that it is to replace.
template <rewritable_ir Ir>
  requires navigable_ir<Ir>
class body_shape {
  using op = op_t<Ir>;
  using value = value_t<Ir>;
  using block = block_t<Ir>;
  using traits = ir_traits<Ir>;

 public:
  struct way_out {
    block from;
    std::optional<op> yield;
    std::vector<value> values;
  };

  std::vector<block> blocks;
  std::vector<value> parameters;
  std::vector<way_out> exits;

  /// Whether the body is straight-line code: one block, which returns at its end.
  [[nodiscard]] bool is_straight() const { return blocks.size() == 1 && exits.size() == 1; }

  /// Linear in the blocks.
  void read(Ir& ir, region_t<Ir> body) {
    detail::assign(blocks, traits::blocks(ir, body));
    parameters.clear();
    exits.clear();
    if (!blocks.empty()) detail::assign(parameters, ir.arguments(blocks.front()));
    for (const block b : blocks) {
      if (const auto exit = detail::exit_of(ir, b))
        exits.push_back({b, exit->op, detail::values_at(ir, *exit)});
    }
    is_plain_ = !blocks.empty() && traits::region_info(ir, body).ordered &&
                regraft::block_start(ir, blocks.front()).before == ir.first_op(blocks.front()) &&
                std::ranges::all_of(exits, [&](const way_out& way) { return only_returns(ir, way); });
  }

  /// `arguments` are the operands of `site` that the parameters stand for.
  std::optional<refusal_kind> why_not_replace(Ir& ir, op site, std::span<const value> arguments) const {
    if (const auto stays = regraft::why_not_erase(ir, site, op_effects{})) return stays;
    const region_t<Ir> home = regraft::region_of_op(ir, site);
    if (!traits::region_info(ir, home).takes_ops) return refusal_kind::region_takes_no_ops;
    if (!is_plain_) return refusal_kind::unsupported_region;
    if (!is_straight() && !can_split(ir, site)) return refusal_kind::cannot_branch;
    const auto is_alike = [&](value a, value b) { return traits::same_type(ir, a, b); };
    if (!std::ranges::equal(parameters, arguments, is_alike)) return refusal_kind::signature_mismatch;
    const auto results = regraft::to_vector<value>(ir.results(site));
    for (const way_out& way : exits) {
      if (!std::ranges::equal(results, way.values, is_alike)) return refusal_kind::signature_mismatch;
      for (std::size_t i = 0; i < results.size(); ++i) {
        if (!can_take_uses(ir, results[i], way.values[i], arguments)) return refusal_kind::cannot_pass_out;
      }
    }
    return std::nullopt;
  }

 private:
  static bool only_returns(Ir& ir, const way_out& way) {
    return !way.yield ||
           (regraft::block_end(ir, way.from).before == way.yield && traits::is_return(ir, *way.yield) &&
            !regraft::has_regions(ir, *way.yield) && !regraft::has_order_edges(ir, *way.yield));
  }

  /// No must-follow edge may come to span two blocks.
  static bool can_split([[maybe_unused]] Ir& ir, [[maybe_unused]] op site) {
    if constexpr (cfg_ir<Ir>) {
      if constexpr (supplies::order_edges<Ir>) {
        for (auto later = ir.next_op(site); later; later = ir.next_op(*later)) {
          if (regraft::has_order_edges(ir, *later)) return false;
        }
      }
      return ir.can_add_blocks(regraft::region_of_op(ir, site));
    } else {
      return false;
    }
  }

  bool can_take_uses(Ir& ir, value result, value returned, std::span<const value> arguments) const {
    if (!supplies::can_replace<Ir> || traits::is_ambient(ir, result) || detail::is_empty(ir.uses(result)))
      return true;
    if (!traits::is_ambient(ir, returned) && !ir.defining_op(returned)) {
      const auto parameter = std::ranges::find(parameters, returned);
      if (parameter != parameters.end())
        returned = arguments[static_cast<std::size_t>(parameter - parameters.begin())];
    }
    return traits::can_replace(ir, result, returned);
  }

  bool is_plain_ = false;
};

}  // namespace regraft::detail
