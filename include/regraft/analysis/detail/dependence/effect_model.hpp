// The one rule for whether two ops have an effect dependence.
#pragma once

#include <regraft/analysis/nest_effects.hpp>
#include <regraft/analysis/storage.hpp>

namespace regraft::detail {

/// How many other ops one op is compared with in detail. Beyond that, resource classes decide: to compare
/// all pairs would be quadratic.
inline constexpr int conflict_questions = 64;

/// Applies three tests, each more precise and more costly than the last: resource classes, objects, and the
/// adapter's `conflicts`.
template <readable_ir Ir>
class effect_model {
  using op = op_t<Ir>;

 public:
  /// An op, with what it and its regions do.
  struct described_op {
    op self;
    op_effects effects;
    touched_objects objects;
  };

  explicit effect_model(Ir& ir) : ir_(ir), effects_(ir), storage_(ir) {}

  op_effects effects(op o) { return effects_.of(o); }
  storage_analysis<Ir>& storage() { return storage_; }

  described_op describe(op o, const op_effects& effects) {
    const bool touches_state = (effects.reads | effects.writes) != 0;
    return {o, effects, touches_state ? storage_.objects_of(o, effects) : touched_objects{}};
  }

  bool must_keep_order(const described_op& earlier, const described_op& later) {
    const auto clash = footprint{earlier.effects}.clash(footprint{later.effects});
    // Memory can be told apart, but an exit guards whatever follows it.
    return (clash & footprint::running) != 0 || (clash != 0 && may_share_state(earlier, later));
  }

  /// For two ops whose resource classes clash.
  bool may_share_state(const described_op& a, const described_op& b) {
    return a.objects.clashes_with(b.objects) && conflicts(a.self, b.self);
  }

  /// The same, for a reader that runs after the writer and would at most be moved before it.
  bool may_read_from(const described_op& reader, const described_op& writer) {
    return reader.objects.clashes_with(writer.objects) &&
           ir_traits<Ir>::may_read_from(ir_, reader.self, writer.self);
  }

  /// For two ops whose objects clash too.
  bool conflicts(op a, op b) { return ir_traits<Ir>::conflicts(ir_, a, b); }

  void clear() {
    effects_.clear();
    storage_.clear();
  }

 private:
  Ir& ir_;
  nest_effects<Ir> effects_;
  storage_analysis<Ir> storage_;
};

}  // namespace regraft::detail
