// The vector that analyses and transforms keep their working lists in.
#pragma once

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <initializer_list>
#include <utility>
#include <vector>

#include <regraft/ir/detail/compiler.hpp>

namespace regraft::detail {

/// A `std::vector` whose first allocation has room for several elements. An empty one allocates nothing.
///
/// Growing dozens of lists through 1, 2, 4 and 8 elements is a third of the time that a transform takes on a
/// small region. `boost::container::small_vector` would put that room in every object, used or not.
template <class Element>
class roomy_vector : public std::vector<Element> {
  using base = std::vector<Element>;

 public:
  roomy_vector() = default;
  roomy_vector(std::initializer_list<Element> first) {
    for (const Element& each : first) push_back(each);
  }

  REGRAFT_ALWAYS_INLINE void push_back(const Element& element) { emplace_back(element); }
  REGRAFT_ALWAYS_INLINE void push_back(Element&& element) { emplace_back(std::move(element)); }

  /// Makes the same capacity test as `std::vector` does next, so the compiler drops that one and inlines no
  /// code for growing.
  template <class... Arguments>
    requires(sizeof...(Arguments) == 0 || std::constructible_from<Element, Arguments...>)
  REGRAFT_ALWAYS_INLINE REGRAFT_FLATTEN Element& emplace_back(Arguments&&... arguments) {
    if (this->size() == this->capacity()) [[unlikely]]
      return grow_with(std::forward<Arguments>(arguments)...);
    return base::emplace_back(std::forward<Arguments>(arguments)...);
  }

 private:
  template <class... Arguments>
    requires(sizeof...(Arguments) == 0 || std::constructible_from<Element, Arguments...>)
  REGRAFT_NOINLINE Element& grow_with(Arguments&&... arguments) {
    if (this->empty()) this->reserve(std::clamp<std::size_t>(512 / sizeof(Element), 2, 16));
    return base::emplace_back(std::forward<Arguments>(arguments)...);
  }
};

}  // namespace regraft::detail
