// Which function calls which, and whether all of a function's callers are known.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include <regraft/analysis/digraph.hpp>
#include <regraft/ir/flow.hpp>
#include <regraft/ir/handle_map.hpp>
#include <regraft/ir/navigation.hpp>
#include <regraft/ir/walk.hpp>

namespace regraft {

namespace detail {

/// Gathers functions, calls and references to functions, during a walk that the caller drives.
template <readable_ir Ir>
class call_table {
  using region = region_t<Ir>;

 public:
  struct function_facts {
    std::size_t parameters = 0;
    std::size_t results = 0;
    /// Every use of it is one of `calls`.
    bool closed = false;
    /// Every use of it is by an op that was walked.
    bool is_private = false;
  };
  struct call {
    op_t<Ir> op;
    call_site_t<Ir> site;
    std::uint32_t tag = 0;  // For the caller's use.
    std::uint32_t caller = no_index;
    std::uint32_t callee = no_index;
  };

  map_of<Ir, region, function_facts> functions;
  /// After `finish`, only the calls whose callee was walked and has a matching signature.
  std::vector<call> calls;

  /// Whether the region is a function.
  bool enter_region(Ir& ir, region r) {
    if (!ir_traits<Ir>::region_info(ir, r).is_function) return false;
    const auto entry = regraft::entry_block(ir, r);
    if (!entry) return false;
    open_.push_back(functions.intern(r));
    if constexpr (call_ir<Ir>) {
      functions.at_index(open_.back()) = {detail::count(ir.arguments(*entry)), ir.result_count(r), false};
    }
    return true;
  }

  void leave_region(region r) {
    if (!open_.empty() && functions.keys()[open_.back()] == r) open_.pop_back();
  }

  /// The innermost function that the walk is in.
  [[nodiscard]] std::uint32_t current() const { return open_.empty() ? no_index : open_.back(); }

  void visit(Ir& ir, op_t<Ir> op, std::uint32_t tag) {
    if constexpr (call_ir<Ir>) {
      if (const auto site = ir.call_of(op)) calls.push_back({op, *site, tag, current()});
      ir_traits<Ir>::references(ir, op, referenced_);
    }
  }

  /// `whole`: the walk covered every root. Otherwise any function may have callers that it did not see.
  void finish(Ir& ir, bool whole) {
    if constexpr (call_ir<Ir>) {
      for (std::uint32_t f = 0; whole && f < functions.size(); ++f) {
        function_facts& function = functions.at_index(f);
        function.closed = function.is_private = ir.is_private(functions.keys()[f]);
      }
      for (const region r : referenced_) {
        if (auto* function = functions.find(r)) function->closed = false;
      }
      for (call& each : calls) resolve(ir, each);
      std::erase_if(calls, [](const call& each) { return each.callee == no_index; });
    }
  }

 private:
  void resolve(Ir& ir, call& each) {
    const auto callee = functions.keys().find(each.site.callee);
    if (callee == no_index) return;
    function_facts& function = functions.at_index(callee);
    if (each.site.argument_count == function.parameters &&
        detail::count(ir.results(each.op)) == function.results) {
      each.callee = callee;
    } else {
      function.closed = false;
    }
  }

  std::vector<std::uint32_t> open_;
  std::vector<region> referenced_;
};

}  // namespace detail

/// Vertex `i` is the program's `i`th function, with an edge to the callee of each direct call in it.
///
/// A call whose numbers of arguments or results differ from the callee's gets no edge, and counts as an
/// unknown caller.
template <names_handles Ir>
class call_graph : public digraph {
 public:
  /// Builds the graph in one walk of the whole program.
  explicit call_graph(Ir& ir)
    requires call_ir<Ir>
  {
    struct {
      Ir& ir;
      detail::call_table<Ir> table;
      bool enter_region(region_t<Ir> r) {
        table.enter_region(ir, r);
        return true;
      }
      void leave_region(region_t<Ir> r) { table.leave_region(r); }
      bool enter_op(op_t<Ir> op) {
        table.visit(ir, op, 0);
        return true;
      }
    } reader{ir, {}};
    walker<Ir> walker{ir};
    for (const region_t<Ir> root : ir.roots()) walker.walk_region(root, reader);
    auto& table = reader.table;
    table.finish(ir, true);

    for (vertex v = 0; v < table.functions.size(); ++v) {
      functions_[table.functions.keys()[v]].closed = table.functions.at_index(v).closed;
    }
    std::vector<edge> edges;
    for (const auto& call : table.calls) {
      functions_.at_index(call.callee).calls.push_back(call.op);
      if (call.caller != no_index) edges.push_back({call.caller, call.callee});
    }
    static_cast<digraph&>(*this) = digraph{functions_.size(), edges};
  }

  [[nodiscard]] region_t<Ir> function(vertex v) const { return functions_.keys()[v]; }

  /// Empty for a declaration, and for a region that is no function.
  [[nodiscard]] std::optional<vertex> vertex_of(region_t<Ir> function) const {
    const vertex v = functions_.keys().find(function);
    return v == no_index ? std::nullopt : std::optional{v};
  }

  /// The calls of the function, in program order. It includes calls that are outside any function.
  [[nodiscard]] std::span<const op_t<Ir>> calls_to(vertex v) const { return functions_.at_index(v).calls; }

  /// Whether the function is public, or is mentioned by something other than the ops in `calls_to`.
  [[nodiscard]] bool has_unknown_callers(vertex v) const { return !functions_.at_index(v).closed; }

 private:
  struct node {
    std::vector<op_t<Ir>> calls;
    bool closed = false;
  };

  map_of<Ir, region_t<Ir>, node> functions_;
};

}  // namespace regraft
