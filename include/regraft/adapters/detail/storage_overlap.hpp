// What an adapter's own `storage_of` and `storage_accesses` imply, for both adapters that read MLIR.
#pragma once

#include <concepts>
#include <cstddef>
#include <span>
#include <vector>

#include <regraft/ir/storage.hpp>

namespace regraft::detail {

template <class Adapter>
concept describes_storage = requires(Adapter& adapter, value_t<Adapter> v) {
  { adapter.storage_of(v) } -> std::same_as<value_storage_t<Adapter>>;
};

/// The value that `v` is a view of, or `v` itself. It gives up after a few steps, at another view.
template <describes_storage Adapter>
value_t<Adapter> underlying_buffer(Adapter& adapter, value_t<Adapter> v) {
  constexpr std::size_t most_views = 32;
  for (std::size_t step = 0; step < most_views; ++step) {
    const auto [kind, base] = adapter.storage_of(v);
    if (kind != storage_kind::view && kind != storage_kind::in_place) break;
    v = base;
  }
  return v;
}

/// For two different buffers that are no views.
constexpr bool are_apart(storage_kind a, storage_kind b) {
  using enum storage_kind;
  return a == allocation ? b == allocation || b == external : a == external && b == allocation;
}

/// Answers `conflicts` from the accesses that two ops without regions list. The library reads the lists
/// itself; this is for an adapter's other callers. `scratch` saves an allocation on each question.
template <describes_storage Adapter>
bool accesses_may_overlap(Adapter& adapter, op_t<Adapter> a, op_t<Adapter> b,
                          std::vector<storage_access_t<Adapter>>& scratch) {
  scratch.clear();
  adapter.storage_accesses(a, scratch);
  const std::size_t count = scratch.size();
  if (count != 0) adapter.storage_accesses(b, scratch);
  if (scratch.size() == count) return true;
  for (auto& access : scratch) access.buffer = detail::underlying_buffer(adapter, access.buffer);
  for (const auto& x : std::span{scratch}.first(count)) {
    for (const auto& y : std::span{scratch}.subspan(count)) {
      if (x.buffer == y.buffer ||
          !are_apart(adapter.storage_of(x.buffer).kind, adapter.storage_of(y.buffer).kind))
        return true;
    }
  }
  return false;
}

}  // namespace regraft::detail
