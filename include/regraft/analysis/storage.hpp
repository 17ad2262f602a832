// Alias analysis: the memory objects behind values and ops, found by following views and in-place results.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <vector>

#include <regraft/analysis/detail/dependence/touched_objects.hpp>
#include <regraft/analysis/detail/nest_fold.hpp>
#include <regraft/ir/handle_map.hpp>
#include <regraft/ir/storage.hpp>
#include <regraft/ir/traits.hpp>

namespace regraft {

namespace detail {
template <readable_ir Ir>
class effect_model;
}  // namespace detail

/// Results are computed on demand and cached. A chain of views of any length is followed once.
template <readable_ir Ir>
class storage_analysis {
  using op = op_t<Ir>;
  using value = value_t<Ir>;
  using traits = ir_traits<Ir>;

 public:
  explicit storage_analysis(Ir& ir) : ir_(ir), nests_(ir) {}

  /// The underlying object. `base` is the value at the end of the chain of views and in-place results, and
  /// `kind` is that value's: `allocation`, `external` or `unknown`.
  value_storage_t<Ir> origin_of(value v) {
    for (int step = 0; step < steps_not_kept; ++step) {
      const value_storage_t<Ir> link = traits::storage_of(ir_, v);
      if (!has_base(link)) return {link.kind, v};
      v = link.base;
    }
    return follow_long_chain(v);
  }

  /// False if the two values are known to refer to disjoint memory. Both must be in one function.
  bool may_alias(value a, value b) {
    const value_storage_t<Ir> first = origin_of(a);
    const value_storage_t<Ir> second = origin_of(b);
    if (first.kind == storage_kind::unknown || second.kind == storage_kind::unknown) return true;
    return first.kind == second.kind && (first.kind == storage_kind::external || first.base == second.base);
  }

  void clear() {
    origins_.clear();
    allocations_.clear();
    nests_.clear();
  }

 private:
  friend class detail::effect_model<Ir>;
  using touched_objects = detail::touched_objects;

  static constexpr int steps_not_kept = 4;

  static bool has_base(const value_storage_t<Ir>& link) {
    return link.kind == storage_kind::view || link.kind == storage_kind::in_place;
  }

  /// Unreachable code may hold a cycle of views. Each value is entered as unknown first, which ends that.
  value_storage_t<Ir> follow_long_chain(value v) {
    const std::uint32_t first = origins_.size();
    value_storage_t<Ir> origin;
    for (;;) {
      if (const auto* known = origins_.find(v)) {
        origin = *known;
        break;
      }
      origins_[v] = {storage_kind::unknown, v};
      const value_storage_t<Ir> link = traits::storage_of(ir_, v);
      origin = {link.kind, v};
      if (!has_base(link)) break;
      v = link.base;
    }
    for (std::uint32_t i = first; i < origins_.size(); ++i) origins_.at_index(i) = origin;
    return origin;
  }

  /// For an op that reads or writes. `effects` include those of its regions, and so does the answer.
  touched_objects objects_of(op o, const op_effects& effects) {
    if (!supplies::storage_accesses<Ir> || effects == unknown_effects) return touched_objects::everything();
    if (!regraft::has_regions(ir_, o)) return own_objects(o, effects);
    return nests_.of(o, [&](op each) -> detail::own_share<touched_objects> {
      const op_effects own = traits::effects(ir_, each);
      const touched_objects objects = own_objects(each, own);
      return {objects, own.includes_regions && !objects.is_everything() && regraft::has_regions(ir_, each)};
    });
  }

  touched_objects own_objects(op o, const op_effects& own) {
    touched_objects objects;
    if ((own.reads | own.writes) == 0) return objects;
    accesses_.clear();
    traits::storage_accesses(ir_, o, accesses_);
    // A list of accesses that omits the op's write is incomplete.
    if (accesses_.empty() ||
        (own.writes != 0 && std::ranges::none_of(accesses_, &storage_access_t<Ir>::writes)))
      return touched_objects::everything();
    for (const auto& [buffer, writes] : accesses_) {
      const value_storage_t<Ir> origin = origin_of(buffer);
      if (origin.kind == storage_kind::unknown) return touched_objects::everything();
      const bool is_external = origin.kind == storage_kind::external;
      objects.add({is_external ? touched_objects::external : allocations_.insert(origin.base).first, writes});
    }
    return objects;
  }

  Ir& ir_;
  map_of<Ir, value, value_storage_t<Ir>> origins_;
  set_of<Ir, value> allocations_;  // Numbers them.
  detail::nest_fold<Ir, touched_objects> nests_;
  std::vector<storage_access_t<Ir>> accesses_;
};

}  // namespace regraft
