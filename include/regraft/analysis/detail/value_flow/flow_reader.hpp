// Reads the flow graph of a scope.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include <range/v3/view/zip.hpp>

#include <regraft/analysis/detail/value_flow/flow_graph.hpp>
#include <regraft/ir/detail/roomy_vector.hpp>
#include <regraft/ir/walk.hpp>

namespace regraft::detail {

/// What the links of a graph stand for.
enum class link_meaning : std::uint8_t {
  same_value,
  erased_together,  ///< Those, and the uses and values of each `result_part`.
};

/// Fills a graph in one walk.
template <readable_ir Ir>
class flow_reader {
  using traits = ir_traits<Ir>;
  using graph = flow_graph<Ir>;
  using op = op_t<Ir>;
  using block = block_t<Ir>;
  using region = region_t<Ir>;

 public:
  flow_reader(Ir& ir, graph& out, link_meaning meaning) : ir_(ir), g_(out), meaning_(meaning) {}

  void read(scope_t<Ir> scope) {
    walker<Ir> steps{ir_};
    bool whole = true;
    for (const region root : ir_.roots()) {
      if (!scope) {
        steps.walk_region(root, *this);
      } else if (!(root == *scope)) {
        whole = false;
        break;
      }
    }
    if (scope) steps.walk_region(*scope, *this);
    g_.calls.finish(ir_, whole);
    link_functions();
    if (!edges_.empty()) g_.links = digraph{std::max<std::size_t>(g_.uses.size(), g_.value_count()), edges_};
  }

  bool enter_region(region r) {
    const bool is_function = g_.calls.enter_region(ir_, r);
    if (is_function) g_.functions.emplace_back();
    open_.push_back({.owner = open_.empty() ? no_index : g_.blocks.at_index(open_.back().block).last,
                     .function = is_function ? g_.calls.current() : no_index});
    return true;
  }

  void leave_region(region r) {
    g_.calls.leave_region(r);
    open_.pop_back();
  }

  void enter_block(block b) {
    frame& now = open_.back();
    const bool entry = now.block == no_index;
    now.block = g_.blocks.intern(b);
    if (entry && now.function != no_index) g_.functions[now.function].entry = now.block;
    const bool has_maker = entry && now.function == no_index && now.owner != no_index;
    const auto first = static_cast<id>(g_.arguments.size());
    for (const value_t<Ir> argument : ir_.arguments(b)) {
      const id v = has_maker ? g_.intern(ir_, argument) : g_.define(ir_, argument, no_index);
      g_.arguments.push_back(v);
      if (!has_maker) g_.value(v).received = true;
      if (!has_maker && entry) g_.value(v).open = true;  // Until all callers turn out to be known.
    }
    g_.blocks.at_index(now.block) = {.owner = now.owner,
                                     .function = now.function,
                                     .arguments = {first, static_cast<id>(g_.arguments.size()) - first},
                                     .entry = entry};
  }

  bool enter_op(op o) {
    const id b = open_.back().block;
    const id s = g_.add_op(ir_, o, b);
    g_.blocks.at_index(b).last = s;
    g_.calls.visit(ir_, o, s);
    return true;
  }

  void leave_op(op o) {
    if (!regraft::has_regions(ir_, o)) return;
    const id s = g_.blocks.at_index(open_.back().block).last;
    found_.clear();
    traits::region_links(ir_, o, found_);
    for (const auto& link : found_) add_link(link, s);
    if (meaning_ == link_meaning::erased_together) add_parts(o, s);
  }

  void leave_block(block b) {
    const id here = open_.back().block;
    if (!detail::is_empty(traits::outputs(ir_, b))) {
      const id s = g_.add_site(ir_, graph::site_kind::outputs, here, traits::outputs(ir_, b));
      g_.blocks.at_index(here).outputs = s;
    }
    const id last = g_.blocks.at_index(here).last;
    if (!detail::is_empty(traits::successors(ir_, b))) {
      link_branch(b, here, last);
    } else if (open_.back().function != no_index) {
      exits_.push_back(here);
    } else if (last != no_index) {
      terminators_[g_.sites[last].op] = last;
    }
  }

 private:
  struct frame {
    id owner;
    id function;
    id block = no_index;
  };

  void connect(id use, id v) {
    g_.uses[use].passed = true;
    g_.value(v).received = true;
    edges_.push_back({use, v});
  }

  /// `near` is the op that was asked, or the terminator of the block that was.
  void add_link(const link_t<Ir>& link, id near) {
    id s = near;
    if (!link.from.op) {
      s = g_.blocks.find(link.from.block)->outputs;
    } else if (!(g_.sites[near].op == *link.from.op)) {
      const id* terminator = terminators_.find(*link.from.op);
      s = terminator != nullptr ? *terminator : no_index;
    }
    const id v = g_.intern(ir_, link.to);
    if (s == no_index) {  // An op that leaves the region though its block has successors.
      g_.value(v).open = true;
    } else {
      connect(g_.sites[s].uses.first + static_cast<id>(link.from.index), v);
    }
  }

  void add_parts(op o, id s) {
    parts_.clear();
    traits::result_parts(ir_, o, parts_);
    if (parts_.empty()) return;
    map_of<Ir, op, id> results;  // Of the parts' ops.
    for (const auto& part : parts_) {
      for (const auto receiver : {std::optional{part.result}, part.argument}) {
        if (!receiver) continue;
        for (const use_t<Ir>& site : part.uses) add_link({site, *receiver}, s);
        g_.value(g_.intern(ir_, *receiver)).combined = true;
      }
      for (const op inner : part.ops) results[inner] = g_.intern(ir_, part.result);
    }
    // They are in terminators, and so mostly among the last sites.
    const std::size_t wanted = g_.builders.size() + results.size();
    for (id at = g_.site_count(); g_.builders.size() < wanted && --at > s;) {
      const auto inner = g_.op_at(at);
      if (const id* result = inner ? results.find(*inner) : nullptr) g_.builders.push_back({at, *result});
    }
  }

  void link_branch(block b, id here, id last) {
    found_.clear();
    traits::branch_links(ir_, b, found_);
    fed_.clear();
    for (const auto& link : found_) {
      add_link(link, last);
      fed_.insert(link.to);
    }
    for (const block next : traits::successors(ir_, b)) {
      g_.branches.push_back({here, g_.blocks.intern(next)});
      for (const value_t<Ir> argument : ir_.arguments(next)) {
        if (fed_.contains(argument)) continue;
        g_.strays.push_back({g_.intern(ir_, argument), last});
        g_.value(g_.strays.back().value).open = true;
      }
    }
  }

  void link_functions() {
    if constexpr (call_ir<Ir>) {
      std::vector<bool> unknown_exit(g_.functions.size());
      std::vector<id> returns;
      for (const id b : exits_) {
        const id f = g_.blocks.at_index(b).function;
        const id s = leaving_site(b);
        if (s == no_index) continue;
        const bool plain = !g_.op_at(s) || traits::is_return(ir_, g_.sites[s].op);
        if (!plain || g_.sites[s].uses.size != g_.calls.functions.at_index(f).results) unknown_exit[f] = true;
        returns.push_back(s);
      }
      for (id f = 0; f < g_.functions.size(); ++f) {
        if (!unknown_exit[f]) add_exit(f);
        if (!g_.calls.functions.at_index(f).closed) continue;
        for (const id parameter : g_.arguments_of(g_.functions[f].entry)) g_.value(parameter).open = false;
      }
      for (const id s : returns) link_return(s);
      for (const auto& call : g_.calls.calls) link_call(call);
      // Unknown callers read what a function returns, beside the calls that it is linked to.
      for (id f = 0; f < g_.functions.size(); ++f) {
        if (unknown_exit[f]) continue;
        for (const id use : g_.sites[g_.functions[f].exit].uses) {
          g_.uses[use].passed = g_.calls.functions.at_index(f).closed;
        }
      }
    }
  }

  /// The site by which a block with no successors hands values to the caller, if it does.
  id leaving_site(id b) {
    const auto& node = g_.blocks.at_index(b);
    if (node.last != no_index && traits::is_yield(ir_, g_.sites[node.last].op)) return node.last;
    return node.outputs;
  }

  void add_exit(id f) {
    const id s = g_.add_site(ir_, graph::site_kind::exit, no_index, std::span<const value_t<Ir>>{});
    g_.functions[f].exit = s;
    g_.sites[s].uses.size = static_cast<id>(g_.calls.functions.at_index(f).results);
    for (id i = 0; i < g_.sites[s].uses.size; ++i) {
      g_.uses.push_back({g_.value_count(), s});
      g_.result_values.push_back({.defined = true, .received = true});
    }
  }

  void link_return(id s) {
    const id exit = g_.functions[g_.blocks.at_index(g_.sites[s].block).function].exit;
    if (exit == no_index) return;
    for (const auto [returned, result] : ranges::views::zip(g_.sites[s].uses, g_.sites[exit].uses)) {
      connect(returned, g_.uses[result].value);
    }
  }

  void link_call(const typename call_table<Ir>::call& call) {
    const auto& callee = g_.functions[call.callee];
    id use = g_.sites[call.tag].uses.first + static_cast<id>(call.site.first_argument);
    for (const id parameter : g_.arguments_of(callee.entry)) connect(use++, parameter);
    if (callee.exit == no_index) return;
    use = g_.sites[callee.exit].uses.first;
    for (const id result : g_.results_of(call.tag)) {
      if (g_.value(result).ambient) g_.calls.functions.at_index(call.callee).closed = false;
      if (!g_.value(result).ambient) connect(use, result);
      ++use;
    }
  }

  Ir& ir_;
  graph& g_;
  link_meaning meaning_;
  roomy_vector<frame> open_;
  roomy_vector<digraph::edge> edges_;
  std::vector<link_t<Ir>> found_;
  std::vector<result_part_t<Ir>> parts_;
  roomy_vector<id> exits_;
  map_of<Ir, op, id> terminators_;
  set_of<Ir, value_t<Ir>> fed_;
};

template <readable_ir Ir>
flow_graph<Ir> read_flow(Ir& ir, scope_t<Ir> scope, link_meaning meaning = link_meaning::same_value) {
  flow_graph<Ir> graph;
  flow_reader<Ir>{ir, graph, meaning}.read(scope);
  return graph;
}

}  // namespace regraft::detail
