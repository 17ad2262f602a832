// Makes the plan that the options of regraft-partition ask for.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <tuple>
#include <utility>
#include <vector>

#include <regraft/analysis/propagate_constraints.hpp>
#include <regraft/passes/detail/constraint_rules.hpp>
#include <regraft/passes/detail/partition/backend_choice.hpp>
#include <regraft/passes/detail/partition/marked_code.hpp>
#include <regraft/passes/detail/partition/op_assignment.hpp>
#include <regraft/passes/detail/value_sizes.hpp>
#include <regraft/transform/partition.hpp>

namespace regraft::passes::detail {

inline std::size_t limit_of(const settings& options, std::string_view name) {
  return options.number(name).value_or(unlimited);
}

/// Its plans are for the program as it stands when this is made.
template <host Host>
  requires outlinable_ir<ir_t<Host>>
class plan_maker {
  using ir_type = ir_t<Host>;
  using op = op_t<ir_type>;
  using value = value_t<ir_type>;
  using traits = ir_traits<ir_type>;
  using plan_type = partition_plan_t<ir_type>;

 public:
  plan_maker(Host& tool, const settings& options, std::optional<backend_set> described)
      : tool_(tool),
        ir_(tool.ir()),
        options_(options),
        facts_(tool),
        listed_(options.list("ops")),
        cheap_(options.list("copy")),
        barred_(options.list("bar-types")),
        marked_(ir_) {
    if (described) backends_.emplace(tool, std::move(*described), [this](op o) { return is_listed(o, {}); });
    has_quantizers_ = finds_quantizers();
    assigns_ = backends_ || !cheap_.empty() || !marked_.empty() || has_quantizers_;
    if (backends_ && backends_->counts_bytes() && !sizes().guessed().empty())
      detail::warn(tool, std::nullopt,
                   "the costs of moves are guesses, since " + sizes().doubt(sizes().guessed()));
  }

  plan_type make(const plan_change& change = {}) {
    if (!backends_) return make_once(change);
    // Only a plan shows whether the quantizers of a weight reach its user's group. So plan again without
    // trusting those that did not. The last round trusts none.
    constexpr int last_round = 2;
    doubted_.clear();
    for (int round = 0;; ++round) {
      backends_->start(change, round < last_round ? &doubted_ : nullptr);
      plan_type plan = make_once(change);
      std::vector<op> unmet;
      if (round < last_round && has_quantizers_ && backends_->needs_constants()) {
        for (const auto& group : plan.groups) backends_->find_unmet(group, unmet);
      }
      if (unmet.empty()) return plan;
      for (const op o : unmet) doubted_.insert(o);
    }
  }

  /// Empty without `backends`.
  [[nodiscard]] std::vector<std::string> backend_names() const {
    return backends_ ? backends_->names() : std::vector<std::string>{};
  }

  /// The sizes are read at most once, so that a misspelt `dim` gets one warning.
  const value_sizes<Host>& sizes() {
    if (!sizes_) sizes_.emplace(tool_, options_, sized_values::results_and_arguments);
    return *sizes_;
  }

  /// The first op whose attribute for `key` has no text.
  [[nodiscard]] std::optional<op> bad_key() const { return bad_key_; }

 private:
  plan_type make_once(const plan_change& change) {
    auto how = read_options();
    how.merge_unrelated = how.merge_unrelated || change.merge_unrelated;
    if (!assigns_) return plan_with(how, change, nullptr);

    const bool has_costs = backends_ && backends_->has_costs();
    const auto costs =
        has_costs ? backends_->costs(change, marked_, sizes(), how.target) : placement_options_t<ir_type>{};
    const auto placed =
        has_costs ? regraft::place_ops(ir_, whole_program, costs) : placement_report_t<ir_type>{};
    const op_assignment<Host> assigned{tool_, rules_for(change, has_costs ? &placed : nullptr)};
    follow(assigned, how);
    plan_type plan = plan_with(how, change, &assigned);
    if (assigned.has_copies()) drop_stray_groups(assigned, plan);
    if (backends_) drop_foreign_copies(assigned, plan);
    if (has_costs) give_up(costs, assigned, change, plan);
    std::erase_if(plan.refusals,
                  [&](const auto& refused) { return refused.op && marked_.is_inside(*refused.op); });
    return plan;
  }

  [[nodiscard]] bool is_listed(op o, const plan_change& change) const {
    const std::string_view name = traits::op_name(ir_, o);
    return listed_.empty() || listed_.matches(name) || std::ranges::count(change.op_names, name) > 0;
  }

  [[nodiscard]] bool finds_quantizers() const {
    bool found = false;
    if constexpr (host_knows_quantizers<Host>)
      regraft::walk(ir_, whole_program, [&](op o) { found = found || facts_.is_quantizer(o); });
    return found;
  }

  partition_options_t<ir_type> read_options() {
    const bool clones = options_.flag("clone-constants") ||
                        (backends_ && backends_->needs_constants() && options_.text("wrap-in").empty());
    partition_options_t<ir_type> how{
        .min_ops = limit_of(options_, "min-ops"),
        .max_ops = limit_of(options_, "max-ops"),
        .max_inputs = limit_of(options_, "max-inputs"),
        .max_outputs = limit_of(options_, "max-outputs"),
        .merge_shared_inputs = options_.flag("shared-inputs"),
        .merge_unrelated = options_.flag("unrelated"),
        .target = {.wrap_in = options_.text("wrap-in"), .clone_constants = clones}};
    if (const std::string& name = options_.text("key"); !name.empty()) {
      how.key = [this, &name](op o) { return key_of(o, name); };
    }
    return how;
  }

  /// A string's contents, or `stage = 1 : i64`. Empty without the attribute.
  std::string key_of(op o, const std::string& name) {
    if (auto text = traits::attribute_text(ir_, o, name)) return std::move(*text);
    if (const auto printed = traits::printed_attribute(ir_, o, name)) return name + " = " + *printed;
    if (!bad_key_ && detail::has_attribute(ir_, o, name)) bad_key_ = o;
    return {};
  }

  boundary_options_t<ir_type> read_boundary_options(bool merges_unrelated) {
    boundary_options_t<ir_type> values;
    if (merges_unrelated) values.size_of = [this](value v) { return sizes()(v); };
    if (!options_.flag("count-weights"))
      values.is_free_input = [this](value v) { return facts_.is_constant(v); };
    if (!barred_.empty()) values.is_barred = [this](value v) { return is_barred(v); };
    return values;
  }

  /// A weight does not move at run time. The `!` of a dialect's type is left off, as it means "not" in a
  /// list.
  [[nodiscard]] bool is_barred(value v) const {
    const std::string type = facts_.is_weight(v) ? "" : facts_.element_type(v).value_or("");
    return !type.empty() && barred_.matches(std::string_view{type}.substr(type.starts_with('!') ? 1 : 0));
  }

  assignment_rules<op> rules_for(const plan_change& change, const placement_report_t<ir_type>* placed) {
    const auto is_cheap = [this](op o) { return cheap_.matches(traits::op_name(ir_, o)); };
    // Wrappers get no copies of constants, and a constant inside one wrapper would not look constant to the
    // others.
    const bool keeps_constants =
        backends_ && backends_->needs_constants() && !options_.text("wrap-in").empty();
    const auto choose = [this, &change, placed, keeps_constants](op o) -> std::optional<std::size_t> {
      if (marked_.must_stay(o) || (keeps_constants && traits::is_constant(ir_, o))) return std::nullopt;
      if (!backends_) return is_listed(o, change) ? std::optional<std::size_t>{0} : std::nullopt;
      if (placed == nullptr) return backends_->first_for(o, change);
      return placed->policy()(o) ? std::optional{placed->backend_of(o)} : std::nullopt;
    };
    const auto takes = [this, &change, is_cheap](std::size_t backend, op o) {
      if (marked_.must_stay(o)) return false;
      if (!backends_) return is_listed(o, change) || is_cheap(o);
      return traits::is_constant(ir_, o) || backends_->cost_on(backend, o, change).has_value();
    };
    const bool limits_inputs =
        options_.number("max-inputs") || !barred_.empty() || options_.flag("constraints");
    return {.choose = choose, .takes = takes, .is_cheap = is_cheap, .may_drop_copies = !limits_inputs};
  }

  void follow(const op_assignment<Host>& assigned, partition_options_t<ir_type>& how) const {
    if (backends_) {
      how.key = [this, &assigned](op o) { return backends_->names()[assigned.backend_of(o)]; };
    } else if (how.key) {
      how.key = [&assigned, own = std::move(how.key)](op o) { return own(assigned.head_of(o)); };
    }
    if (assigned.has_copies()) how.copy = [&assigned](op o) { return assigned.is_copied(o); };
    if (!assigned.has_ties()) return;
    how.tied_ops = [&assigned](op o, std::vector<op>& others) {
      if (const op head = assigned.head_of(o); !(head == o)) others.push_back(head);
    };
  }

  plan_type plan_with(const partition_options_t<ir_type>& how, const plan_change& change,
                      const op_assignment<Host>* assigned) {
    const auto values = read_boundary_options(how.merge_unrelated);
    const auto accepts = [&](op o) {
      return assigned != nullptr ? assigned->accepts(o) : is_listed(o, change);
    };
    if (!options_.flag("constraints"))
      return regraft::plan_partition(ir_, whole_program, accepts, how, values);
    const auto rules = regraft::only_for(accepts, regraft::static_shape_policy(ir_, all_constraint_rules()));
    return regraft::plan_partition(ir_, whole_program, std::cref(rules), how, values);
  }

  /// If the planner cannot copy an op that was meant to be copied, it makes it an ordinary member. This drops
  /// the groups that hold only such ops and constants, where nothing asked for those ops to form a group.
  void drop_stray_groups(const op_assignment<Host>& assigned, plan_type& plan) {
    const auto is_stray = [&](op o) {
      return assigned.is_copied(o) && (facts_.is_quantizer(o) || (!backends_ && !is_listed(o, {})));
    };
    const auto needs_no_group = [&](op o) { return is_stray(o) || traits::is_constant(ir_, o); };
    set_of<ir_type, op> gone;
    std::erase_if(plan.groups, [&](const auto& group) {
      if (!std::ranges::all_of(group.ops, needs_no_group) || std::ranges::none_of(group.ops, is_stray))
        return false;
      for (const op o : group.ops) gone.insert(o);
      return true;
    });
    if (gone.empty()) return;
    for (const op o : gone.keys()) plan.refusals.push_back({refusal_kind::unit_incomplete, o});
    std::erase_if(plan.refused_merges, [&](const auto& refused) {
      return gone.contains(refused.first) || gone.contains(refused.second);
    });
    plan.lower_bound.reset();
  }

  /// A back end that does not take a copied quantizer uses the original.
  void drop_foreign_copies(const op_assignment<Host>& assigned, plan_type& plan) {
    std::size_t dropped = 0;
    for (auto& group : plan.groups) {
      if (group.copies.empty()) continue;
      const std::size_t backend = backends_->number_of(group.key);
      dropped += std::erase_if(
          group.copies, [&](op o) { return facts_.is_quantizer(o) && !assigned.is_copied_into(o, backend); });
    }
    // This brings the boundaries up to date. What it refuses, `apply` reports.
    if (dropped > 0) std::ignore = regraft::recheck(ir_, plan);
  }

  void give_up(const placement_options_t<ir_type>& costs, const op_assignment<Host>& assigned,
               const plan_change& change, plan_type& plan) {
    for (auto& refused : plan.refusals) {
      if (refused.kind != refusal_kind::declined || !refused.op) continue;
      const op o = *refused.op;
      if (!assigned.accepts(o) && !marked_.must_stay(o) && !facts_.is_quantizer(o) &&
          backends_->first_for(o, change)) {
        refused.kind = refusal_kind::unprofitable;
      }
    }
    regraft::give_up_unprofitable(ir_, plan, costs);
  }

  Host& tool_;
  ir_type& ir_;
  const settings& options_;
  op_facts<Host> facts_;
  name_list listed_;
  name_list cheap_;
  name_list barred_;
  marked_code<ir_type> marked_;
  std::optional<backend_choice<Host>> backends_;
  set_of<ir_type, op> doubted_;  // Ops for which a weight behind quantizers is not constant.
  bool has_quantizers_ = false;
  bool assigns_ = false;  // An op's name alone does not decide its part.
  std::optional<value_sizes<Host>> sizes_;
  std::optional<op> bad_key_;
};

}  // namespace regraft::passes::detail
