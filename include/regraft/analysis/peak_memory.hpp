// The memory that the results of a block's ops take. lifetimes.hpp also knows of views and nested regions.
#pragma once

#include <cstddef>

#include <regraft/analysis/detail/memory/buffer_reader.hpp>
#include <regraft/ir/view.hpp>

namespace regraft {

/// The most that the results of the block's ops take at one time, in their present order.
///
/// A result lives from its op to the last op that uses it at any depth, and to the end if the block outputs
/// it or another block uses it. Arguments, and values made inside the ops' regions, do not count.
template <readable_ir Ir, value_measure<Ir> SizeOf>
std::size_t peak_memory(Ir& ir, block_t<Ir> block, SizeOf size_of) {
  using view_type = view_t<Ir>;
  scoped_view<Ir> view{ir};
  detail::buffer_reader<view_type> reader{*view, nullptr};
  walker<view_type>{*view}.walk_block(block, reader);
  return reader.measure(block, size_of);
}

}  // namespace regraft
