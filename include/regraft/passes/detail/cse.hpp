// The pass regraft-cse.
#pragma once

#include <algorithm>
#include <optional>
#include <string>
#include <vector>

#include <regraft/passes/detail/reporting.hpp>
#include <regraft/passes/detail/undescribed.hpp>
#include <regraft/transform/cse.hpp>

namespace regraft::passes::detail {

/// Finds ops that `cse` would merge, and edits nothing. So it misses those that are equal only once their
/// operands are merged. It also passes over ops with regions, and pairs in two regions.
template <rewritable_ir Ir>
  requires navigable_ir<Ir>
class duplicate_finder {
  using op = op_t<Ir>;
  using value = value_t<Ir>;
  using traits = ir_traits<Ir>;

 public:
  explicit duplicate_finder(Ir& ir) : ir_(ir), model_(ir), table_(ir) {}

  std::vector<op> run() {
    std::vector<op> duplicates;
    regraft::walk(ir_, whole_program, [&](op o) {
      if (!is_candidate(o)) return;
      const auto slot = table_.find(o, table_.hash_of(o, traits::operation_hash(ir_, o)), 0);
      if (slot.found != no_index && can_serve_for(table_[slot.found], o)) {
        duplicates.push_back(o);
      } else {
        table_.add(slot, o);
      }
    });
    return duplicates;
  }

 private:
  bool is_candidate(op o) {
    if constexpr (call_ir<Ir>) {
      if (ir_.call_of(o)) return false;
    }
    const op_effects effects = regraft::own_effects(ir_, o);
    return !effects.allocates && !effects.convergent && !regraft::why_not_erase(ir_, o, effects) &&
           !regraft::has_regions(ir_, o) && !regraft::detail::is_empty(ir_.results(o));
  }

  bool can_serve_for(op kept, op duplicate) {
    const block_t<Ir> home = ir_.parent_block(kept);
    const region_t<Ir> region = ir_.parent_region(home);
    return region == regraft::region_of_op(ir_, duplicate) && traits::region_info(ir_, region).ordered &&
           model_.positions().dominates(kept, duplicate) &&
           (home == ir_.parent_block(duplicate) || ir_.can_place(duplicate, home)) &&
           traits::can_merge(ir_, {kept, duplicate}) && can_replace_results(kept, duplicate) &&
           !model_.dependences().is_clobbered_between(duplicate, kept, duplicate);
  }

  bool can_replace_results(op kept, op duplicate) {
    const auto can_replace = [&](value old, value now) {
      if (traits::is_ambient(ir_, old) || traits::is_ambient(ir_, now)) return old == now;
      return traits::storage_of(ir_, old).kind != storage_kind::allocation &&
             traits::can_replace(ir_, old, now);
    };
    return std::ranges::equal(regraft::to_vector<value>(ir_.results(duplicate)),
                              regraft::to_vector<value>(ir_.results(kept)), can_replace);
  }

  Ir& ir_;
  program_model<Ir> model_;
  regraft::detail::available_ops<Ir> table_;
};

template <host Host>
  requires rewritable_ir<ir_t<Host>>
void run_cse(Host& tool, const settings& options) {
  const auto report = regraft::cse(tool.ir());
  if (options.is_reporting()) {
    tool.remark(std::nullopt, "merged ops: " + std::to_string(report.merged_ops) +
                                  ", reads among them: " + std::to_string(report.merged_reads));
  }
  detail::explain_with_held_ops(tool, options, "not merged", report.refusals,
                                [&] { return duplicate_finder<ir_t<Host>>{tool.ir()}.run(); });
}

template <host Host>
void add_cse_pass(pass_list<Host>& list) {
  if constexpr (rewritable_ir<ir_t<Host>>) {
    list.push_back({"regraft-cse", "Merge each op into an equal one that dominates it", {}, run_cse<Host>});
  }
}

}  // namespace regraft::passes::detail
