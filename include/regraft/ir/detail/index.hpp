// The tables behind the `indexed` view: parents, op order and use lists.
#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

#include <regraft/ir/detail/handle_map.hpp>
#include <regraft/ir/detail/navigation.hpp>

namespace regraft::detail {

/// A range over a list linked by indices. `Links` gives `next(index)` and `get(index)`.
template <std::copyable Links>
struct linked_range {
  struct iterator {
    Links links;
    std::uint32_t at;
    auto operator*() const { return links.get(at); }
    iterator& operator++() {
      at = links.next(at);
      return *this;
    }
    bool operator==(const iterator& other) const { return at == other.at; }
  };

  Links links;
  std::uint32_t first;
  [[nodiscard]] iterator begin() const { return {links, first}; }
  [[nodiscard]] iterator end() const { return {links, no_index}; }
};

/// Answers the navigation questions for a bare IR. It reads the adapter and never edits it.
template <readable_ir Ir>
class ir_index {
 public:
  using op = op_t<Ir>;
  using value = value_t<Ir>;
  using block = block_t<Ir>;
  using region = region_t<Ir>;

  explicit ir_index(Ir& ir) : ir_(&ir) {
    for (const region root : ir.roots()) add_region(root, no_index);
    read_pending();
  }

  /// The adapter under the view. Edits made through it directly leave the view stale.
  [[nodiscard]] Ir& base() const { return *ir_; }

  [[nodiscard]] auto ops(block b) const { return linked_range<op_links>{{this}, blocks_.find(b)->first}; }
  [[nodiscard]] auto uses(value v) const {
    const auto* node = values_.find(v);
    return linked_range<use_links>{{this}, node != nullptr ? node->first_use : no_index};
  }
  [[nodiscard]] std::optional<op> defining_op(value v) const { return op_at(values_.find(v)->producer); }
  [[nodiscard]] block defining_block(value v) const {
    const auto& node = *values_.find(v);
    return blocks_.keys()[node.producer != no_index ? ops_.at_index(node.producer).parent : node.owner];
  }
  [[nodiscard]] block parent_block(op o) const { return blocks_.keys()[ops_.find(o)->parent]; }
  [[nodiscard]] region parent_region(block b) const { return regions_.keys()[blocks_.find(b)->parent]; }
  [[nodiscard]] std::optional<op> parent_op(region r) const { return op_at(*regions_.find(r)); }
  [[nodiscard]] std::optional<op> first_op(block b) const { return op_at(blocks_.find(b)->first); }
  [[nodiscard]] std::optional<op> last_op(block b) const { return op_at(blocks_.find(b)->last); }
  [[nodiscard]] std::optional<op> next_op(op o) const { return op_at(ops_.find(o)->next); }
  [[nodiscard]] std::optional<op> previous_op(op o) const { return op_at(ops_.find(o)->previous); }

 protected:
  /// Reads the whole IR again. The adapter must have every edit.
  void rebuild() { *this = ir_index{*ir_}; }

  /// Indexes a new op, which is in no block, with all inside it.
  void add_op(op o) {
    read_op(o);
    read_pending();
  }

  /// Indexes a new region that no op holds.
  void add_root(region r) {
    add_region(r, no_index);
    read_pending();
  }

  /// Reads an op's operands and results again, after the adapter changed them.
  void refresh_op(op o) {
    const auto id = ops_.intern(o);
    read_uses(ops_.at_index(id).operands, id, false, ir_->operands(o));
    for (const value result : ir_->results(o)) define(result, id, no_index);
  }

  /// Reads a block's arguments and outputs again, after the adapter changed them.
  void refresh_block(block b) {
    const auto id = blocks_.intern(b);
    read_uses(blocks_.at_index(id).outputs, id, true, ir_traits<Ir>::outputs(*ir_, b));
    for (const value argument : ir_->arguments(b)) define(argument, no_index, id);
  }

  void note_use(const use_t<Ir>& site, value v) {
    const auto& span = site.op ? ops_.find(*site.op)->operands : blocks_.find(site.block)->outputs;
    const auto slot = span.first + static_cast<std::uint32_t>(site.index);
    unlink_use(slot);
    link_use(slot, v);
  }

  void note_parent(block b, region r) { blocks_.find(b)->parent = regions_.keys().find(r); }

  /// `written`: the adapter has the op there already.
  void place(op o, const position_t<Ir>& where, bool written = false) {
    if (where.before == o) return;
    const auto id = ops_.keys().find(o);
    detach(id);
    const auto home = blocks_.keys().find(where.block);
    attach(id, home, where.before ? ops_.keys().find(*where.before) : no_index);
    if (!written) mark(home);
  }

  /// Takes an op out of its block, and forgets the uses by it and inside it.
  void remove(op o) {
    detach(ops_.keys().find(o));
    drop_uses(ops_.find(o)->operands);
    for_each_block_in(o, [&](std::uint32_t id) {
      drop_uses(blocks_.at_index(id).outputs);
      for (auto at = blocks_.at_index(id).first; at != no_index; at = ops_.at_index(at).next) {
        drop_uses(ops_.at_index(at).operands);
      }
    });
  }

  /// Calls `write(block, ops)` for each block whose list the adapter has not seen.
  template <std::invocable<block, const std::vector<op>&> Write>
  void write_back(Write write) {
    for (const auto id : changed_) write_block(id, write);
    changed_.clear();
  }

  /// The same, for the blocks inside one op.
  template <std::invocable<block, const std::vector<op>&> Write>
  void write_back_inside(op o, Write write) {
    if (!changed_.empty()) for_each_block_in(o, [&](std::uint32_t id) { write_block(id, write); });
  }

 private:
  struct use_span {
    std::uint32_t first = 0;
    std::uint32_t size = 0;
  };
  struct op_node {
    std::uint32_t parent = no_index;
    std::uint32_t previous = no_index;
    std::uint32_t next = no_index;
    use_span operands;
  };
  struct block_node {
    std::uint32_t parent = no_index;
    std::uint32_t first = no_index;
    std::uint32_t last = no_index;
    use_span outputs;
    bool changed = false;
  };
  struct value_node {
    std::uint32_t producer = no_index;
    std::uint32_t owner = no_index;
    std::uint32_t first_use = no_index;
  };
  /// A user's slots are adjacent, so a slot's place gives its index.
  struct use_node {
    std::uint32_t user;
    std::uint32_t used = no_index;
    std::uint32_t previous = no_index;
    std::uint32_t next = no_index;
    bool is_output = false;
  };

  struct op_links {
    const ir_index* index;
    [[nodiscard]] std::uint32_t next(std::uint32_t at) const { return index->ops_.at_index(at).next; }
    [[nodiscard]] op get(std::uint32_t at) const { return index->ops_.keys()[at]; }
  };
  struct use_links {
    const ir_index* index;
    [[nodiscard]] std::uint32_t next(std::uint32_t at) const { return index->uses_[at].next; }
    [[nodiscard]] use_t<Ir> get(std::uint32_t at) const {
      const auto user = index->uses_[at].user;
      if (index->uses_[at].is_output) {
        return use_t<Ir>::output(index->blocks_.keys()[user],
                                 at - index->blocks_.at_index(user).outputs.first);
      }
      return use_t<Ir>::operand(index->ops_.keys()[user], at - index->ops_.at_index(user).operands.first);
    }
  };

  [[nodiscard]] std::optional<op> op_at(std::uint32_t id) const {
    return id == no_index ? std::nullopt : std::optional<op>{ops_.keys()[id]};
  }

  // A host may hand out the handle of something erased again, so reading resets the node that it finds.

  void add_region(region r, std::uint32_t holder) {
    regions_[r] = holder;
    pending_.push_back(r);
  }

  std::uint32_t read_op(op o) {
    const auto id = ops_.intern(o);
    ops_.at_index(id) = {};
    refresh_op(o);
    for (const region r : ir_->regions(o)) add_region(r, id);
    return id;
  }

  void read_pending() {
    while (!pending_.empty()) {
      const region r = pending_.back();
      pending_.pop_back();
      for (const block b : ir_traits<Ir>::blocks(*ir_, r)) {
        const auto id = blocks_.intern(b);
        blocks_.at_index(id) = {};
        blocks_.at_index(id).parent = regions_.keys().find(r);
        refresh_block(b);
        for (const op o : ir_->ops(b)) attach(read_op(o), id, no_index);
      }
    }
  }

  void define(value v, std::uint32_t producer, std::uint32_t owner) {
    auto& node = values_[v];  // Its uses may have been read first.
    node.producer = producer;
    node.owner = owner;
  }

  template <range_of<value> Values>
  void read_uses(use_span& span, std::uint32_t user, bool is_output, Values&& values) {
    drop_uses(span);
    span.first = static_cast<std::uint32_t>(uses_.size());
    for (const value v : values) {
      uses_.push_back({.user = user, .is_output = is_output});
      link_use(span.first + span.size++, v);
    }
  }

  void drop_uses(use_span& span) {
    for (std::uint32_t i = 0; i < span.size; ++i) unlink_use(span.first + i);
    span.size = 0;
  }

  void link_use(std::uint32_t slot, value v) {
    if (ir_traits<Ir>::is_ambient(*ir_, v)) return;
    auto& node = uses_[slot];
    node.used = values_.intern(v);
    auto& head = values_.at_index(node.used).first_use;
    node.previous = no_index;
    node.next = head;
    if (head != no_index) uses_[head].previous = slot;
    head = slot;
  }

  void unlink_use(std::uint32_t slot) {
    auto& node = uses_[slot];
    if (node.used == no_index) return;
    (node.previous != no_index ? uses_[node.previous].next : values_.at_index(node.used).first_use) =
        node.next;
    if (node.next != no_index) uses_[node.next].previous = node.previous;
    node.used = no_index;
  }

  void attach(std::uint32_t id, std::uint32_t home, std::uint32_t before) {
    auto& node = ops_.at_index(id);
    auto& list = blocks_.at_index(home);
    auto& back_link = before != no_index ? ops_.at_index(before).previous : list.last;
    node.parent = home;
    node.next = before;
    node.previous = back_link;
    (back_link != no_index ? ops_.at_index(back_link).next : list.first) = id;
    back_link = id;
  }

  void detach(std::uint32_t id) {
    auto& node = ops_.at_index(id);
    if (node.parent == no_index) return;
    auto& list = blocks_.at_index(node.parent);
    (node.previous != no_index ? ops_.at_index(node.previous).next : list.first) = node.next;
    (node.next != no_index ? ops_.at_index(node.next).previous : list.last) = node.previous;
    mark(node.parent);
    node.parent = node.previous = node.next = no_index;
  }

  void mark(std::uint32_t id) {
    if (!blocks_.at_index(id).changed) changed_.push_back(id);
    blocks_.at_index(id).changed = true;
  }

  template <std::invocable<block, const std::vector<op>&> Write>
  void write_block(std::uint32_t id, Write& write) {
    if (!blocks_.at_index(id).changed) return;
    blocks_.at_index(id).changed = false;
    const block b = blocks_.keys()[id];
    write(b, detail::to_vector<op>(ops(b)));
  }

  template <std::invocable<std::uint32_t> Visit>
  void for_each_block_in(op o, Visit visit) {
    auto open = detail::to_vector<region>(ir_->regions(o));
    while (!open.empty()) {
      const region r = open.back();
      open.pop_back();
      for (const block b : detail::to_vector<block>(ir_traits<Ir>::blocks(*ir_, r))) {
        visit(blocks_.keys().find(b));
        for (const op inner : ops(b)) {
          for (const region nested : ir_->regions(inner)) open.push_back(nested);
        }
      }
    }
  }

  Ir* ir_;
  map_of<Ir, op, op_node> ops_;
  map_of<Ir, block, block_node> blocks_;
  map_of<Ir, region, std::uint32_t> regions_;  // The op that holds each.
  map_of<Ir, value, value_node> values_;
  std::vector<use_node> uses_;
  std::vector<region> pending_;
  std::vector<std::uint32_t> changed_;
};

}  // namespace regraft::detail
