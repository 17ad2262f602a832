// A list with inline storage, for lists that are nearly always short and of which a transform has few.
#pragma once

#include <concepts>
#include <span>

#include <boost/container/small_vector.hpp>

namespace regraft::detail {

/// Its first elements need no allocation.
template <std::semiregular Element>
using short_list = boost::container::small_vector<Element, 8>;

/// Boost 1.74 does not mark the iterators as contiguous, so no span takes the list by itself.
template <std::semiregular Element>
std::span<const Element> as_span(const short_list<Element>& list) {
  return {list.data(), list.size()};
}

}  // namespace regraft::detail
