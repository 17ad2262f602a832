// Finds subgraphs that occur several times, and replaces all occurrences by calls of one function. An
// occurrence is called a *copy*, and the equal copies form a *family*.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include <regraft/analysis/repeats.hpp>
#include <regraft/ir/equivalence.hpp>
#include <regraft/transform/detail/deduplicate/headers.hpp>
#include <regraft/transform/detail/outline/extract_copy.hpp>
#include <regraft/transform/make_contiguous.hpp>

namespace regraft {

template <names_handles Ir>
struct outline_repeats_report {
  struct shared_function {
    region_t<Ir> body;
    /// How many copies it replaced. That is 1 if the adapter turned equal copies into unequal functions; the
    /// adapter's `settings_hash` lets the search avoid such families.
    std::size_t copies = 0;
  };

  /// In the order in which they were created.
  std::vector<shared_function> functions;
  /// Copies that were not outlined. If a refusal has no op, its `index` is the family's
  /// number.
  std::vector<refusal_t<Ir>> refusals;
  /// Repeats that were found but not outlined. Empty if a plan was given, or the rounds stopped early.
  std::vector<passed_over_repeat<op_t<Ir>>> passed_over;
  /// False if a search reached its effort limit, or the rounds stopped while families might be left.
  bool is_complete = true;
};

namespace detail {

template <class Ir>
concept foldable_ir = outlinable_ir<Ir> && mergeable_ir<Ir>;

/// Each copy becomes a function of its own, and those that then prove equal are merged. So correctness
/// depends on the checks here and on the adapter's rules, and not on the search.
template <foldable_ir Ir>
class repeat_outliner {
  using view = view_t<Ir>;
  using op = op_t<Ir>;
  using region = region_t<Ir>;
  using vertex = digraph::vertex;

 public:
  repeat_outliner(view& ir, const repeat_plan_t<Ir>& plan)
      : ir_(ir), plan_(plan), outliner_(ir), reader_(ir) {}

  /// `program` has read the plan's scopes as they now are.
  outline_repeats_report<Ir> run(const repeat_graph_reader<view>& program) {
    if (!lay_out(program) || !gather_copies()) return std::move(report_);
    std::vector<std::vector<outlined_function_t<Ir>>> made;
    made.reserve(layouts_.size());
    for (std::size_t i = 0; i < layouts_.size(); ++i) made.push_back(outline(plan_.families[i], layouts_[i]));
    outliner_.erase_unused_constants();
    scoped_view<view>{ir_}.flush();  // A bare adapter can compare functions only once it has the edits.
    for (const auto& functions : made) merge(functions);
    if (!twins_.empty()) ir_.erase_functions(std::span<const region>{twins_});
    return std::move(report_);
  }

 private:
  /// It takes nothing from the search but the ops, so it checks a plan that is stale or edited as well.
  bool lay_out(const repeat_graph_reader<view>& program) {
    taken_ops taken{program.graph()};
    table_index index{program.graph()};
    layout_maker maker{program.graph()};
    for (const repeat_family<op>& family : plan_.families) {
      family_table table;
      if (const auto refused = tabulate(family, program, taken, table)) return refuse(*refused);
      index.assign(table);
      const family_layout& layout = layouts_.emplace_back(maker.lay_out(table, index));
      if (layout.fault) return refuse(detail::with_handles(program, *layout.fault));
      for (std::uint32_t copy = 0; copy < table.copies; ++copy) {
        if (const auto early = detail::early_member(program.graph(), table, index, copy))
          return refuse({refusal_kind::effect_dependence, program.op_at(*early)});
      }
    }
    return true;
  }

  std::optional<refusal_t<Ir>> tabulate(const repeat_family<op>& family,
                                        const repeat_graph_reader<view>& program, taken_ops& taken,
                                        family_table& table) const {
    const auto of_family = [&](refusal_kind kind) {
      return refusal_t<Ir>{.kind = kind, .index = layouts_.size()};
    };
    if (family.copies.empty() || family.copies.front().empty()) return of_family(refusal_kind::too_few_ops);
    table.copies = static_cast<std::uint32_t>(family.copies.size());
    table.cells.resize(family.copies.size() * family.copies.front().size());
    for (std::uint32_t copy = 0; copy < table.copies; ++copy) {
      if (family.copies[copy].size() != table.columns()) return of_family(refusal_kind::copies_differ);
      std::size_t cell = copy;
      for (const op member : family.copies[copy]) {
        const vertex v = table.cells[std::exchange(cell, cell + table.copies)] = program.vertex_of(member);
        if (v == no_index) return of_family(refusal_kind::stale_plan);
        if (taken.overlaps(v)) return refusal_t<Ir>{refusal_kind::listed_twice, member};
        taken.take(v);
      }
    }
    return std::nullopt;
  }

  bool refuse(const refusal_t<Ir>& why) {
    report_.refusals.push_back(why);
    return false;
  }

  bool gather_copies() {
    partition_plan_t<Ir> groups{.scopes = plan_.scopes};
    for (const repeat_family<op>& family : plan_.families) {
      for (const std::vector<op>& copy : family.copies) groups.groups.push_back({.ops = copy});
    }
    report_.refusals = regraft::make_contiguous(ir_, groups).refusals;
    return report_.refusals.empty();
  }

  /// Each copy is checked twice: first to see that the function will replace more than one, and again just
  /// before it is outlined, since an adapter may object only after an earlier copy has become a call.
  std::vector<outlined_function_t<Ir>> outline(const repeat_family<op>& family, const family_layout& layout) {
    const auto is_allowed = [&](std::span<const op> copy) {
      const auto refused = outliner_.check(copy, layout);
      return !refused || refuse(*refused);
    };
    std::vector<std::span<const op>> allowed;
    for (const std::vector<op>& copy : family.copies) {
      if (is_allowed(copy)) allowed.emplace_back(copy);
    }
    std::vector<outlined_function_t<Ir>> made;
    if (allowed.size() < std::min<std::size_t>(2, family.copies.size())) return made;
    for (const std::span<const op> copy : allowed) {
      if (is_allowed(copy))
        made.push_back(outliner_.outline(copy, layout, family.name.empty() ? "repeat" : family.name));
    }
    return made;
  }

  void merge(const std::vector<outlined_function_t<Ir>>& functions) {
    const std::size_t first = report_.functions.size();
    std::vector<code_structure<view>> kept;
    code_structure<view> shape;
    for (const auto& [body, call] : functions) {
      reader_.read_region(body, shape);
      std::size_t twin = 0;
      while (twin < kept.size() && !is_twin(report_.functions[first + twin].body, kept[twin], body, shape))
        ++twin;
      if (twin == kept.size()) {
        if (kept.size() < most_variants) kept.push_back(shape);
        report_.functions.push_back({body, 1});
      } else {
        ir_.set_callee(call, report_.functions[first + twin].body);
        ++report_.functions[first + twin].copies;
        twins_.push_back(body);
      }
    }
  }

  bool is_twin(region a, const code_structure<view>& of_a, region b, const code_structure<view>& of_b) {
    return detail::have_same_header(ir_, a, b) && std::ranges::equal(of_a.callees(), of_b.callees()) &&
           of_a.matches(ir_, of_b);
  }

  /// The most distinct functions of one family that a new one is compared with. To compare all pairs would be
  /// quadratic.
  static constexpr std::size_t most_variants = 16;

  view& ir_;
  const repeat_plan_t<Ir>& plan_;
  copy_outliner<view> outliner_;
  structure_reader<view> reader_;
  std::vector<family_layout> layouts_;
  std::vector<region> twins_;
  outline_repeats_report<Ir> report_;
};

template <navigable_ir Ir>
bool lies_under(Ir& ir, region_t<Ir> inner, region_t<Ir> outer) {
  for (auto owner = ir.parent_op(inner); owner; owner = ir.parent_op(inner)) {
    inner = regraft::region_of_op(ir, *owner);
    if (inner == outer) return true;
  }
  return false;
}

inline constexpr int most_repeat_rounds = 16;

/// Each round reads all the ops again. On a large program, the ops that earlier rounds saved must pay for
/// that.
class round_budget {
 public:
  /// Call this before each round, with the ops that it would read.
  bool allows(std::size_t ops) {
    const std::size_t before = std::exchange(last_ops_, ops);
    if (before == 0) return true;
    spare_ += reads_for_a_saved_op * (before - std::min(before, ops));
    if (spare_ < ops) return false;
    spare_ -= ops;
    return true;
  }

 private:
  static constexpr std::size_t reads_for_a_saved_op = 2;
  std::size_t last_ops_ = 0;
  std::size_t spare_ = 16'384;
};

}  // namespace detail

/// Gives each family of the plan one private function, and each copy a call of it.
///
/// Values that differ between copies become parameters, and constants that are equal in all copies move
/// inside. The plan is checked first, and if it does not match the program nothing is edited. Invalidates the
/// handles of every copy but the first of its family, and of the constants that are left unused. Linear in
/// the ops and operands under the plan's scopes.
template <outlinable_ir Ir>
  requires mergeable_ir<Ir>
outline_repeats_report<Ir> outline_repeats(Ir& ir, const repeat_plan_t<Ir>& plan) {
  if (plan.families.empty()) return {};
  scoped_view<Ir> view{ir};
  return detail::repeat_outliner<Ir>{*view, plan}.run({*view, plan.scopes, {}});
}

/// Plans and applies in rounds, until no profitable repeat is left. Later rounds also look inside the new
/// functions, and treat their calls as ordinary ops. It stops after 16 rounds, after a round in which some
/// copy did not end up sharing a function, or when the rounds save too little of a large program.
template <outlinable_ir Ir>
  requires mergeable_ir<Ir>
outline_repeats_report<Ir> outline_repeats(Ir& ir, scope_t<Ir> scope = whole_program,
                                           const repeat_options_t<Ir>& options = {}) {
  scoped_view<Ir> view{ir};
  outline_repeats_report<Ir> report;
  std::size_t fixed_steps = detail::step_budget::for_any_program;
  detail::round_budget rounds;
  for (int round = 0; round < detail::most_repeat_rounds; ++round) {
    std::vector<region_t<Ir>> scopes = regraft::regions_of(*view, scope);
    for (const auto& made : report.functions) {
      if (scope && !detail::lies_under(*view, made.body, *scope)) scopes.push_back(made.body);
    }
    std::size_t ops = 0;
    for (const region_t<Ir> each : scopes) regraft::walk(*view, each, [&](op_t<Ir> /*op*/) { ++ops; });
    if (!rounds.allows(ops)) break;
    const detail::repeat_graph_reader<view_t<Ir>> program{*view, scopes, options.pick};
    repeat_plan_t<Ir> plan = detail::plan_repeats_in(program, std::move(scopes), options, fixed_steps);
    if (!plan.is_complete)
      fixed_steps = 0;  // This allowance is for small programs: do not spend it every round.
    report.is_complete = plan.is_complete;
    if (plan.families.empty()) {
      report.passed_over = std::move(plan.passed_over);
      return report;
    }
    auto applied = detail::repeat_outliner<Ir>{*view, plan}.run(program);
    view.flush();
    report.refusals = std::move(applied.refusals);
    bool is_all_shared = report.refusals.empty();
    for (const auto& [body, copies] : applied.functions) {
      report.functions.push_back({body, copies});
      is_all_shared = is_all_shared && copies > 1;
    }
    // The next round would find the same copies again, and wrap them in one more call.
    if (!is_all_shared) break;
  }
  report.is_complete = false;
  return report;
}

}  // namespace regraft
