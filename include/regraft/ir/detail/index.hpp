// The tables behind the `indexed` view: parents, op order and use lists.
#pragma once

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <utility>
#include <vector>

#include <regraft/ir/detail/node_table.hpp>
#include <regraft/ir/navigation.hpp>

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
    reserve();
    for (const region root : ir.roots()) add_root(root);
    for (std::uint32_t id = 0; id < values_.size(); ++id)
      has_undefined_ = has_undefined_ || (values_[id].definer == nobody && values_[id].first_use != no_index);
  }

  /// The adapter under the view. Edits made through it directly leave the view stale.
  [[nodiscard]] Ir& base() const { return *ir_; }

  [[nodiscard]] auto ops(block b) const { return linked_range<op_links>{{this}, blocks_.of(b).first}; }
  [[nodiscard]] auto uses(value v) const {
    const auto id = values_.find(v);
    return linked_range<use_links>{{this}, id != no_index ? values_[id].first_use : no_index};
  }
  [[nodiscard]] std::optional<op> defining_op(value v) const {
    const value_node node = values_.of(v);
    return node.is_result ? std::optional<op>{ops_.key(node.definer)} : std::nullopt;
  }
  [[nodiscard]] block defining_block(value v) const {
    const value_node node = values_.of(v);
    return blocks_.key(node.is_result ? ops_[node.definer].parent : std::uint32_t{node.definer});
  }
  [[nodiscard]] block parent_block(op o) const { return blocks_.key(ops_.of(o).parent); }
  [[nodiscard]] region parent_region(block b) const { return regions_.key(blocks_.of(b).parent); }
  [[nodiscard]] std::optional<op> parent_op(region r) const { return op_at(regions_.of(r)); }
  [[nodiscard]] std::optional<op> first_op(block b) const { return op_at(blocks_.of(b).first); }
  [[nodiscard]] std::optional<op> last_op(block b) const { return op_at(blocks_.of(b).last); }
  [[nodiscard]] std::optional<op> next_op(op o) const { return op_at(ops_.of(o).next); }
  [[nodiscard]] std::optional<op> previous_op(op o) const { return op_at(ops_.of(o).previous); }

 protected:
  /// Whether the IR uses the value though nothing under its roots defines it.
  [[nodiscard]] bool is_undefined(value v) const {
    if (!has_undefined_) return false;
    const auto id = values_.find(v);
    return id == no_index || values_[id].definer == nobody;
  }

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

  /// Indexes a new block, without its ops.
  void add_block(block b, region r) {
    blocks_[blocks_.intern(b)] = {};
    note_parent(b, r);
    refresh_block(b);
  }

  /// Indexes the ops that the adapter has appended to a block. The block must have been written back first.
  void add_appended(block b) {
    const std::optional<op> known = last_op(b);
    bool is_new = !known;
    for (const op o : ir_->ops(b)) {
      if (is_new) attach(read_op(o), blocks_.find(b), no_index);
      is_new = is_new || o == known;
    }
    read_pending();
    refresh_block(b);
  }

  /// The adapter has moved the ops that it lists in `b` there from another block.
  void follow_ops(block b) {
    for (const op o : ir_->ops(b)) {
      unlink_op(ops_.find(o));
      attach(ops_.find(o), blocks_.find(b), no_index);
    }
  }

  /// Reads an op's operands and results again, after the adapter changed them.
  void refresh_op(op o) {
    const auto id = ops_.intern(o);
    read_uses(ops_[id].operands, id, false, ir_->operands(o));
    for (const value result : ir_->results(o)) define(result, id, true);
  }

  /// Reads a block's arguments and outputs again, after the adapter changed them.
  void refresh_block(block b) {
    const auto id = blocks_.intern(b);
    read_uses(blocks_[id].outputs, id, true, ir_traits<Ir>::outputs(*ir_, b));
    for (const value argument : ir_->arguments(b)) define(argument, id, false);
  }

  /// The outputs that feed the block's arguments may have changed. Its predecessors are not known here, so
  /// `refresh_edges` reads the whole region, once for all such edits.
  void note_edges_to(block b) { stale_targets_.push_back(b); }

  void refresh_edges() {
    set_of<Ir, region> done;
    for (const block target : std::exchange(stale_targets_, {})) {
      if (!done.insert(parent_region(target)).second) continue;
      for (const block b : ir_traits<Ir>::blocks(*ir_, parent_region(target))) refresh_block(b);
    }
  }

  void note_use(const use_t<Ir>& site, value v) {
    const auto& span = site.op ? ops_.of(*site.op).operands : blocks_.of(site.block).outputs;
    const auto slot = span.first + static_cast<std::uint32_t>(site.index);
    unlink_use(slot);
    link_use(slot, v);
  }

  void note_parent(block b, region r) { blocks_.of(b).parent = regions_.find(r) & nobody; }

  /// Moves an op in the tables. Pass `written` if the adapter already has the op there.
  void place(op o, const position_t<Ir>& where, bool written = false) {
    if (where.before == o) return;
    const auto id = ops_.find(o);
    detach(id);
    const auto home = blocks_.find(where.block);
    attach(id, home, where.before ? ops_.find(*where.before) : no_index);
    if (!written) mark(home);
  }

  /// Takes an op out of its block, and forgets the uses by it and inside it.
  void remove(op o) {
    detach(ops_.find(o));
    drop_uses(ops_.of(o).operands);
    drop_uses_under(regraft::to_vector<region>(ir_->regions(o)));
  }

  /// The same for a function that the adapter is about to erase, with the op that defines it.
  void remove_function(region function) {
    const auto definition = parent_op(function);
    if (!definition) return drop_uses_under({function});
    unlink_op(ops_.find(*definition));
    remove(*definition);
  }

  /// The adapter has put `now` in the place of `old`, given it the blocks, and destroyed `old`.
  void replace_op(op old, op now) {
    const auto id = ops_.intern(now);
    const auto old_id = ops_.find(old);
    ops_[id] = {};
    attach(id, ops_[old_id].parent, old_id);
    unlink_op(old_id);
    drop_uses(ops_[old_id].operands);
    refresh_op(now);
    for (const region r : ir_->regions(now)) adopt_blocks(r, id);
  }

  /// The region is new, and its blocks are not.
  void adopt_blocks(region r, std::uint32_t holder = no_index) {
    regions_[regions_.intern(r)] = holder;
    for (const block b : ir_traits<Ir>::blocks(*ir_, r)) note_parent(b, r);
  }

  /// The adapter has given the uses of `old` to `now`.
  void move_uses(value old, value now) {
    const auto id = values_.find(old);
    while (!(old == now) && values_[id].first_use != no_index) {
      const auto slot = values_[id].first_use;
      unlink_use(slot);
      link_use(slot, now);
    }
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
    if (changed_.empty()) return;
    for_each_block_under(regraft::to_vector<region>(ir_->regions(o)),
                         [&](std::uint32_t id) { write_block(id, write); });
  }

 private:
  static constexpr std::uint32_t nobody = no_index >> 1U;

  // The sizes of these nodes are what the view costs, and docs/scaling.md states them.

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
    std::uint32_t parent : 31 = nobody;
    std::uint32_t changed : 1 = 0;
    std::uint32_t first = no_index;
    std::uint32_t last = no_index;
    use_span outputs;
  };
  struct value_node {
    std::uint32_t definer : 31 = nobody;  // An op or a block.
    std::uint32_t is_result : 1 = 0;
    std::uint32_t first_use = no_index;
  };
  /// A user's slots are adjacent, so a slot's place gives its index.
  struct use_node {
    std::uint32_t user : 31 = nobody;  // An op or a block.
    std::uint32_t is_output : 1 = 0;
    std::uint32_t used = no_index;
    std::uint32_t previous = no_index;
    std::uint32_t next = no_index;
  };

  struct op_links {
    const ir_index* index;
    [[nodiscard]] std::uint32_t next(std::uint32_t at) const { return index->ops_[at].next; }
    [[nodiscard]] op get(std::uint32_t at) const { return index->ops_.key(at); }
  };
  struct use_links {
    const ir_index* index;
    [[nodiscard]] std::uint32_t next(std::uint32_t at) const { return index->uses_[at].next; }
    [[nodiscard]] use_t<Ir> get(std::uint32_t at) const {
      const std::uint32_t user = index->uses_[at].user;
      if (index->uses_[at].is_output) {
        return use_t<Ir>::output(index->blocks_.key(user), at - index->blocks_[user].outputs.first);
      }
      return use_t<Ir>::operand(index->ops_.key(user), at - index->ops_[user].operands.first);
    }
  };

  [[nodiscard]] std::optional<op> op_at(std::uint32_t id) const {
    return id == no_index ? std::nullopt : std::optional<op>{ops_.key(id)};
  }

  /// Counts first, so that no table is copied as it grows, or is larger than it need be.
  void reserve() {
    handle_census ops;
    handle_census blocks;
    handle_census regions;
    handle_census values;
    std::size_t uses = 0;
    std::size_t most_pending = 0;
    const auto count_block = [&](block b) {
      blocks.add(b);
      for (const value argument : ir_->arguments(b)) values.add(argument);
      uses += detail::count(ir_traits<Ir>::outputs(*ir_, b));
      for (const op o : ir_->ops(b)) {
        ops.add(o);
        for (const value result : ir_->results(o)) values.add(result);
        uses += detail::count(ir_->operands(o));
        for (const region nested : ir_->regions(o)) pending_.push_back(nested);
      }
    };
    for (const region root : ir_->roots()) {
      for (pending_.push_back(root); !pending_.empty();) {
        most_pending = std::max(most_pending, pending_.size());
        const region r = pending_.back();
        pending_.pop_back();
        regions.add(r);
        for (const block b : ir_traits<Ir>::blocks(*ir_, r)) count_block(b);
      }
    }
    pending_ = std::vector<region>{};
    pending_.reserve(most_pending);
    ops_.reserve(ops);
    blocks_.reserve(blocks);
    regions_.reserve(regions);
    values_.reserve(values);
    uses_.reserve(uses);
  }

  // A host may hand out the handle of something erased again, so reading resets the node that it finds.

  void add_region(region r, std::uint32_t holder) {
    regions_[regions_.intern(r)] = holder;
    pending_.push_back(r);
  }

  std::uint32_t read_op(op o) {
    const auto id = ops_.intern(o);
    ops_[id] = {};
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
        blocks_[id] = {};
        note_parent(b, r);
        refresh_block(b);
        for (const op o : ir_->ops(b)) attach(read_op(o), id, no_index);
      }
    }
  }

  void define(value v, std::uint32_t definer, bool is_result) {
    auto& node = values_[values_.intern(v)];  // Its uses may have been read first.
    node.definer = definer & nobody;
    node.is_result = is_result;
  }

  template <range_of<value> Values>
  void read_uses(use_span& span, std::uint32_t user, bool is_output, Values&& values) {
    const std::size_t size = detail::count(values);
    const bool fits = size <= span.size;
    drop_uses(span);
    if (!fits) {
      span.first = static_cast<std::uint32_t>(uses_.size());
      detail::grow_to(uses_, uses_.size() + size);
    }
    for (const value v : values) {
      uses_[span.first + span.size] = {.user = user & nobody, .is_output = is_output};
      link_use(span.first + span.size++, v);
    }
  }

  void drop_uses_under(std::vector<region> regions) {
    for_each_block_under(std::move(regions), [&](std::uint32_t id) {
      drop_uses(blocks_[id].outputs);
      for (auto at = blocks_[id].first; at != no_index; at = ops_[at].next) drop_uses(ops_[at].operands);
    });
  }

  void drop_uses(use_span& span) {
    for (std::uint32_t i = 0; i < span.size; ++i) unlink_use(span.first + i);
    span.size = 0;
  }

  void link_use(std::uint32_t slot, value v) {
    if (ir_traits<Ir>::is_ambient(*ir_, v)) return;
    auto& node = uses_[slot];
    node.used = values_.intern(v);
    auto& head = values_[node.used].first_use;
    node.previous = no_index;
    node.next = head;
    if (head != no_index) uses_[head].previous = slot;
    head = slot;
  }

  void unlink_use(std::uint32_t slot) {
    auto& node = uses_[slot];
    if (node.used == no_index) return;
    (node.previous != no_index ? uses_[node.previous].next : values_[node.used].first_use) = node.next;
    if (node.next != no_index) uses_[node.next].previous = node.previous;
    node.used = no_index;
  }

  void attach(std::uint32_t id, std::uint32_t home, std::uint32_t before) {
    auto& node = ops_[id];
    auto& list = blocks_[home];
    auto& back_link = before != no_index ? ops_[before].previous : list.last;
    node.parent = home;
    node.next = before;
    node.previous = back_link;
    (back_link != no_index ? ops_[back_link].next : list.first) = id;
    back_link = id;
  }

  void detach(std::uint32_t id) {
    if (ops_[id].parent == no_index) return;
    mark(ops_[id].parent);
    unlink_op(id);
  }

  /// Only for a change that the adapter makes itself: the block is not written back.
  void unlink_op(std::uint32_t id) {
    auto& node = ops_[id];
    auto& list = blocks_[node.parent];
    (node.previous != no_index ? ops_[node.previous].next : list.first) = node.next;
    (node.next != no_index ? ops_[node.next].previous : list.last) = node.previous;
    node.parent = node.previous = node.next = no_index;
  }

  void mark(std::uint32_t id) {
    if (!blocks_[id].changed) changed_.push_back(id);
    blocks_[id].changed = true;
  }

  template <std::invocable<block, const std::vector<op>&> Write>
  void write_block(std::uint32_t id, Write& write) {
    if (!blocks_[id].changed) return;
    blocks_[id].changed = false;
    const block b = blocks_.key(id);
    write(b, regraft::to_vector<op>(ops(b)));
  }

  template <std::invocable<std::uint32_t> Visit>
  void for_each_block_under(std::vector<region> open, Visit visit) {
    while (!open.empty()) {
      const region r = open.back();
      open.pop_back();
      for (const block b : regraft::to_vector<block>(ir_traits<Ir>::blocks(*ir_, r))) {
        visit(blocks_.find(b));
        for (const op inner : ops(b)) {
          for (const region nested : ir_->regions(inner)) open.push_back(nested);
        }
      }
    }
  }

  Ir* ir_;
  node_table<op, hash_t<Ir, op>, op_node> ops_;
  node_table<block, hash_t<Ir, block>, block_node> blocks_;
  node_table<region, hash_t<Ir, region>, std::uint32_t> regions_;  // The op that holds each.
  node_table<value, hash_t<Ir, value>, value_node> values_;
  std::vector<use_node> uses_;
  std::vector<region> pending_;
  std::vector<std::uint32_t> changed_;
  std::vector<block> stale_targets_;
  bool has_undefined_ = false;
};

}  // namespace regraft::detail
