// The element types that each function is called with, in an IR whose functions declare none.
#pragma once

#include <algorithm>
#include <cstddef>
#include <functional>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include <regraft/analysis/call_graph.hpp>

namespace regraft::detail {

/// A back end compiles a function once for each type, so merging functions that are called with different
/// types saves it nothing, and many back ends reject the result.
class call_types {
  using vertex = digraph::vertex;

 public:
  /// With no types recorded, any two functions agree.
  call_types() = default;

  template <call_ir Ir>
  call_types(Ir& ir, const call_graph<Ir>& graph,
             const std::function<std::optional<std::string>(value_t<Ir>)>& type_of) {
    if constexpr (!requires(adapter_of<Ir>& adapter, value_t<Ir> v) { adapter.same_type(v, v); }) {
      types_.resize(graph.size());
      for (vertex f = 0; f < graph.size(); ++f) {
        for (const op_t<Ir> call : graph.calls_to(f)) {
          std::size_t index = 0;
          for (const value_t<Ir> operand : ir.operands(call)) {
            const auto type = type_of ? type_of(operand) : ir_traits<Ir>::element_type_of(ir, operand);
            if (types_[f].size() == index) types_[f].emplace_back();
            if (type && !type->empty()) types_[f][index].insert(*type);
            ++index;
          }
        }
      }
    }
  }

  /// A type that is not known agrees with any.
  [[nodiscard]] bool agree(vertex a, vertex b) const {
    for (std::size_t i = 0; !types_.empty() && i < std::min(types_[a].size(), types_[b].size()); ++i) {
      if (!types_[a][i].empty() && !types_[b][i].empty() && types_[a][i] != types_[b][i]) return false;
    }
    return true;
  }

  /// Both get the types of both.
  void join(vertex a, vertex b) {
    if (types_.empty() || a == b) return;
    types_[a].resize(std::max(types_[a].size(), types_[b].size()));
    for (std::size_t i = 0; i < types_[b].size(); ++i) types_[a][i].merge(types_[b][i]);
    types_[b] = types_[a];
  }

 private:
  std::vector<std::vector<std::set<std::string>>> types_;  // By function and operand.
};

}  // namespace regraft::detail
