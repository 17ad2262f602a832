// Reads a `repeat_graph` from an IR: which ops are equal, what they use, and what may cross a boundary.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string_view>
#include <utility>
#include <vector>

#include <regraft/analysis/boundary_rules.hpp>
#include <regraft/analysis/dependences.hpp>
#include <regraft/analysis/detail/repeats/op_classes.hpp>
#include <regraft/analysis/detail/repeats/repeat_graph.hpp>

namespace regraft::detail {

template <navigable_ir Ir>
class repeat_graph_reader {
  using op = op_t<Ir>;
  using value = value_t<Ir>;
  using block = block_t<Ir>;
  using traits = ir_traits<Ir>;
  using vertex = digraph::vertex;

 public:
  /// No scope may lie under another. `pick` may be empty.
  repeat_graph_reader(Ir& ir, std::span<const region_t<Ir>> scopes, const std::function<bool(op)>& pick)
      : ir_(ir), rules_(ir), finder_(ir), classes_(ir), pick_(pick) {
    for (const region_t<Ir> scope : scopes) {
      regraft::for_each_dependence_graph(
          ir, scope, [&](block b, const dependence_graph_t<Ir>& graph) { add_block(b, graph); });
    }
    graph_.dependences = digraph{graph_.ops.size(), std::exchange(edges_, {})};
    measure_paths();
    find_homes();
    for (const vertex v : candidates_) label(v);
  }

  [[nodiscard]] const repeat_graph& graph() const { return graph_; }
  [[nodiscard]] op op_at(vertex v) const { return ops_[v]; }
  /// `no_index` for an op that is not under the scopes. It is not dereferenced.
  [[nodiscard]] vertex vertex_of(op o) const { return ops_.find(o); }

 private:
  /// Of an op or a block, with all inside it.
  struct nest {
    std::uint32_t size = 0;
    std::uint32_t depth = 0;
    bool is_frame_bound = false;

    void add(const nest& part) {
      size += part.size;
      depth = std::max(depth, part.depth);
      is_frame_bound = is_frame_bound || part.is_frame_bound;
    }
  };

  /// The blocks inside its ops have been added.
  void add_block(block b, const dependence_graph_t<Ir>& graph) {
    const std::uint32_t number = nests_.intern(b);
    const auto first = static_cast<vertex>(graph_.ops.size());
    const bool takes_calls = graph.is_sorted() && !rules_.why_not_insert(b);
    graph_.blocks.push_back({.limits = takes_calls ? rules_.limits_in(b) : call_limits{}});
    for (vertex v = 0; v < graph.size(); ++v) {
      const op o = graph.op(v);
      const nest inside = add_op(o, number);
      nests_.at_index(number).add(inside);
      if (takes_calls && can_be_member(o, inside)) candidates_.push_back(first + v);
      if (!graph.is_sorted()) continue;
      for (const vertex from : graph.predecessors(v)) edges_.push_back({first + from, first + v});
    }
  }

  nest add_op(op o, std::uint32_t home) {
    const vertex self = ops_.insert(o).first;
    nest whole{.size = 1, .is_frame_bound = rules_.is_frame_bound(o)};
    for (const region_t<Ir> region : ir_.regions(o)) {
      for (const block b : traits::blocks(ir_, region)) {
        const std::uint32_t inner = nests_.keys().find(b);
        graph_.blocks[inner].parent = self;
        nest part = nests_.at_index(inner);
        ++part.depth;
        whole.add(part);
      }
    }
    const std::uint32_t first_result = values_.size();
    for (const value result : ir_.results(o)) {
      if (values_.insert(result).second) graph_.values.push_back({.producer = self});
    }
    graph_.ops.push_back({.block = home,
                          .size = whole.size,
                          .first_result = first_result,
                          .result_count = values_.size() - first_result});
    return whole;
  }

  /// A constant is no member: a function copies it, or takes it as a parameter.
  bool can_be_member(op o, const nest& inside) const {
    return inside.depth <= repeat_graph::deepest_member && !inside.is_frame_bound &&
           !traits::is_constant(ir_, o) && !rules_.why_not_member(o) && (!pick_ || pick_(o));
  }

  void measure_paths() {
    for (vertex v = 0; v < graph_.dependences.size(); ++v) {
      for (const vertex from : graph_.dependences.predecessors(v))
        graph_.ops[v].depth = std::max(graph_.ops[v].depth, graph_.ops[from].depth + 1);
    }
    for (vertex v = graph_.dependences.size(); v-- > 0;) {
      for (const vertex next : graph_.dependences.successors(v))
        graph_.ops[v].height = std::max(graph_.ops[v].height, graph_.ops[next].height + 1);
    }
  }

  /// Two blocks can share a new function only if their own functions are of one kind, have the same parent,
  /// and are compiled with the same settings.
  void find_homes() {
    homes_.resize(graph_.blocks.size());
    for (auto b = static_cast<std::uint32_t>(homes_.size()); b-- > 0;) {
      const region_t<Ir> region = ir_.parent_region(nests_.keys()[b]);
      const vertex parent = graph_.blocks[b].parent;
      const bool is_nested = parent != no_index && !traits::region_info(ir_, region).is_function;
      homes_[b] = is_nested ? homes_[graph_.ops[parent].block]
                            : mix_hash(home_of(region), traits::settings_hash(ir_, nests_.keys()[b]));
    }
  }

  std::uint64_t home_of(region_t<Ir> region) {
    std::optional<op> owner = ir_.parent_op(region);
    for (; owner && !traits::region_info(ir_, region).is_function; owner = ir_.parent_op(region))
      region = regraft::region_of_op(ir_, *owner);
    if (!owner) return 0;
    return mix_hash(std::hash<std::string_view>{}(traits::op_name(ir_, *owner)),
                    symbol_scopes_.insert(ir_.parent_block(*owner)).first);
  }

  void label(vertex v) {
    const op o = ops_[v];
    finder_.scan_ops({&o, 1}, [](op /*inner*/) { return true; });
    const auto first = static_cast<std::uint32_t>(graph_.slots.size());
    for (const value used : finder_.values())
      graph_.slots.push_back({.value = number_of(used),
                              .can_enter = rules_.can_pass(used, crossing::in),
                              .can_enter_twice = traits::can_pass_twice(ir_, used)});
    const std::span<repeat_graph::slot> slots{graph_.slots.data() + first, finder_.values().size()};
    for (const auto& [site, number] : finder_.sites()) {
      ++slots[number].uses;
      slots[number].can_enter = slots[number].can_enter && rules_.accepts_passed(site, crossing::in);
    }
    setting_.assign(1, homes_[graph_.ops[v].block]);
    if constexpr (supplies::regions_to_compare<Ir>) note_order_of_regions(o);
    for (repeat_graph::slot& each : slots) {
      // A constant that cannot be a parameter must be the same in all copies, and so is part of the label.
      const std::uint32_t constant = graph_.values[each.value].constant;
      setting_.push_back(each.can_enter ? no_index : constant);
      each.can_enter = each.can_enter || constant != no_index;
    }
    repeat_graph::op_node& node = graph_.ops[v];
    node.first_slot = first;
    node.slot_count = static_cast<std::uint32_t>(slots.size());
    node.label = classes_.classify(o, setting_);
    for (std::uint32_t i = 0; i < node.result_count; ++i) read_result(node.first_result + i);
  }

  /// Slots follow the order in which the regions stand, and so ops are alike only if they share that too.
  void note_order_of_regions(op top) {
    struct {
      repeat_graph_reader& self;
      bool enter_op(op o) {
        for (const region_t<Ir> region : self.ir_.regions_to_compare(o))
          self.setting_.push_back(detail::index_of(self.ir_.regions(o), region));
        return true;
      }
    } visitor{*this};
    if (regraft::has_regions(ir_, top)) walker<Ir>{ir_}.walk_op(top, visitor);
  }

  void read_result(std::uint32_t number) {
    repeat_graph::value_node& node = graph_.values[number];
    node.can_leave = rules_.can_pass(values_[number], crossing::out);
    for (const use_t<Ir> site : ir_.uses(values_[number])) {
      ++node.uses;
      node.can_leave = node.can_leave && rules_.accepts_passed(site, crossing::out);
    }
  }

  /// A constant is read when its first user is.
  std::uint32_t number_of(value used) {
    const auto [number, is_new] = values_.insert(used);
    if (is_new) graph_.values.emplace_back();
    repeat_graph::value_node& node = graph_.values[number];
    if (node.uses != 0 || !rules_.can_copy_constant(used)) return number;
    const op constant = *ir_.defining_op(used);
    node.uses = static_cast<std::uint32_t>(detail::count(ir_.uses(used)));
    node.constant = classes_.classify(constant, {detail::index_of(ir_.results(constant), used)});
    return number;
  }

  Ir& ir_;
  boundary_rules<Ir> rules_;
  capture_finder<Ir> finder_;
  op_classes<Ir> classes_;
  std::function<bool(op)> pick_;
  repeat_graph graph_;
  set_of<Ir, op> ops_;
  set_of<Ir, value> values_;
  map_of<Ir, block, nest> nests_;
  set_of<Ir, block> symbol_scopes_;
  std::vector<std::uint64_t> homes_;  // By block.
  std::vector<vertex> candidates_;
  std::vector<digraph::edge> edges_;
  std::vector<std::uint64_t> setting_;
};

}  // namespace regraft::detail
