// Puts a copy of a callee's body in the place of one call.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include <range/v3/view/zip.hpp>

#include <regraft/analysis/captures.hpp>
#include <regraft/ir/inlining.hpp>
#include <regraft/transform/detail/code_copier.hpp>
#include <regraft/transform/detail/inline/body_shape.hpp>

namespace regraft::detail {

/// Call `check` on a call. If it refuses nothing, call `expand` before any other edit.
template <inlinable_ir Ir>
  requires navigable_ir<Ir>
class call_expander {
  using op = op_t<Ir>;
  using value = value_t<Ir>;
  using block = block_t<Ir>;
  using region = region_t<Ir>;
  using traits = ir_traits<Ir>;
  using values = std::span<const value>;

 public:
  explicit call_expander(Ir& ir) : ir_(ir), copier_(ir, value_map_, block_map_), walker_(ir) {}

  /// `caller` is the function that holds the call, if one does.
  std::optional<refusal_kind> check(op call, const call_site_t<Ir>& site, std::optional<region> caller) {
    call_ = call;
    caller_ = caller;
    if (callee_ != site.callee) body_.read(ir_, *(callee_ = site.callee));
    detail::assign(operands_, ir_.operands(call));
    arguments_ = values{operands_}.subspan(site.first_argument, site.argument_count);
    if (regraft::has_regions(ir_, call)) return refusal_kind::not_a_call;
    if (const auto kind = body_.why_not_replace(ir_, call, arguments_)) return kind;
    if (const auto kind = why_not_copy_body(site.callee)) return kind;
    // A back end's mark says where the callee's ops must run.
    if constexpr (supplies::backend_of<Ir>) {
      const auto backend = traits::backend_of(ir_, site.callee);
      if (backend && (!caller || backend != traits::backend_of(ir_, *caller)))
        return refusal_kind::different_keys;
    }
    return ir_.can_inline(call) ? std::nullopt : std::optional{refusal_kind::cannot_inline};
  }

  void expand() {
    copier_.clear();
    value_map_.clear();
    block_map_.clear();
    for (const auto [parameter, argument] : ranges::views::zip(body_.parameters, arguments_)) {
      if (!traits::is_ambient(ir_, parameter)) value_map_[parameter] = argument;
    }
    detail::assign(old_results_, ir_.results(call_));
    if (body_.is_straight()) {
      copy_ops(body_.blocks.front(), body_.exits.front().yield, {ir_.parent_block(call_), call_});
      copier_.connect();
      map_returned(body_.exits.front());
    } else if constexpr (cfg_ir<Ir>) {
      copy_blocks();
    }
    if constexpr (supplies::adapt_inlined<Ir>) tell_adapter();
    for (const auto [old, now] : ranges::views::zip(old_results_, results_)) {
      if (!traits::is_ambient(ir_, old)) regraft::replace_uses(ir_, old, now);
    }
    ir_.erase(call_);
  }

  /// The ops of the callee's own blocks, and their copies, in the last `expand`.
  [[nodiscard]] std::span<const op> originals() const { return copier_.originals(); }
  [[nodiscard]] std::span<const op> copies() const { return copier_.copies(); }

 private:
  /// Inlining into the callee changes none of this.
  std::optional<refusal_kind> why_not_copy_body(region callee) {
    if (const auto* known = verdicts_.find(callee)) return *known;
    struct {
      Ir& ir;
      region callee;
      std::optional<refusal_kind> found{};
      bool enter_region(region inner) {
        if (!(inner == callee) && traits::region_info(ir, inner).is_function)
          found = refusal_kind::cannot_clone;
        return !found;
      }
      bool enter_op(op o) {
        if (regraft::has_order_edges(ir, o)) found = refusal_kind::explicit_order;
        return !found;
      }
    } search{ir_, callee};
    walker_.walk_region(callee, search);
    if (!traits::region_info(ir_, callee).isolated && !regraft::captures(ir_, callee).empty())
      search.found = refusal_kind::not_visible;
    return verdicts_[callee] = search.found;
  }

  void copy_ops(block original, std::optional<op> end, const position_t<Ir>& where) {
    const bool may_hold_cells = supplies::belongs_at_entry<Ir> && caller_ && original == body_.blocks.front();
    std::optional<position_t<Ir>> start;
    for (auto o = ir_.first_op(original); o != end; o = ir_.next_op(*o)) {
      const bool is_cell = may_hold_cells && traits::belongs_at_entry(ir_, *o);
      if (is_cell && !start) start = regraft::block_start(ir_, *regraft::entry_block(ir_, *caller_));
      copier_.copy_op(*o, is_cell ? *start : where);
    }
  }

  void map_returned(const typename body_shape<Ir>::way_out& way) {
    results_.clear();
    for (const value returned : way.values) results_.push_back(copier_.counterpart(returned));
  }

  /// Splits the call's block. The copy of the callee's entry block joins the first half, and each return
  /// becomes a jump to the second.
  void copy_blocks()
    requires cfg_ir<Ir>
  {
    const block head = ir_.parent_block(call_);
    const bool returns_once = body_.exits.size() == 1;
    const block rest =
        ir_.split_block({head, ir_.next_op(call_)}, returns_once ? values{} : values{old_results_});
    block last = block_map_[body_.blocks.front()] = head;
    for (const block original : std::span{body_.blocks}.subspan(1))
      last = copier_.copy_header(original, last);
    auto way = body_.exits.begin();
    std::vector<block> branching;
    for (const block original : body_.blocks) {
      const bool returns = way != body_.exits.end() && way->from == original;
      copy_ops(original, returns ? (way++)->yield : std::nullopt, {block_map_[original], std::nullopt});
      if (!returns) branching.push_back(original);
    }
    copier_.connect();
    for (const block original : branching) copier_.connect_edges(original, block_map_[original]);
    for (const auto& exit : body_.exits) {
      map_returned(exit);
      ir_.add_jump(block_map_[exit.from], rest, returns_once ? values{} : values{results_});
    }
    if (!returns_once) detail::assign(results_, ir_.arguments(rest));
  }

  void tell_adapter() {
    new_values_.clear();
    for (std::uint32_t i = 0; i < value_map_.size(); ++i) new_values_.push_back(value_map_.at_index(i));
    traits::adapt_inlined(ir_, {.call = call_,
                                .callee = *callee_,
                                .originals = copier_.originals(),
                                .copies = copier_.copies(),
                                .old_values = value_map_.keys().keys(),
                                .new_values = new_values_,
                                .results = results_});
  }

  Ir& ir_;
  map_of<Ir, value, value> value_map_;
  map_of<Ir, block, block> block_map_;
  code_copier<Ir> copier_;
  walker<Ir> walker_;
  map_of<Ir, region, std::optional<refusal_kind>> verdicts_;

  // The state of the current call. The body is read again only when the callee changes, since nothing else
  // can have edited it.
  op call_{};
  std::optional<region> caller_;
  std::optional<region> callee_;
  body_shape<Ir> body_;
  std::vector<value> operands_;
  values arguments_;
  std::vector<value> old_results_;
  std::vector<value> results_;
  std::vector<value> new_values_;
};

}  // namespace regraft::detail
