// Which functions deduplication would compare with each other.
#pragma once

#include <cstdint>
#include <map>
#include <string>

#include <regraft/analysis/call_graph.hpp>
#include <regraft/analysis/structure.hpp>
#include <regraft/ir/view.hpp>
#include <regraft/transform/detail/deduplicate/headers.hpp>

namespace regraft::test {

/// A letter for each private function, in program order. Two get the same one if their hashes are equal.
template <class Ir>
std::string hash_classes(Ir& ir) {
  scoped_view<Ir> view{ir};
  const call_graph<view_t<Ir>> graph{*view};
  structure_reader<view_t<Ir>> reader{*view};
  code_structure<view_t<Ir>> body;
  std::map<std::uint64_t, char> letters;
  std::string classes;
  for (digraph::vertex f = 0; f < graph.size(); ++f) {
    if (!(*view).is_private(graph.function(f))) continue;
    reader.read_region(graph.function(f), body);
    const std::uint64_t hash = mix_hash(detail::hash_of_header(*view, graph.function(f)), body.hash());
    classes += letters.try_emplace(hash, static_cast<char>('a' + letters.size())).first->second;
  }
  return classes;
}

}  // namespace regraft::test
