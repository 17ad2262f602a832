// The data of the reference IR: ops, blocks, regions and values, and the module that owns and edits them.
#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <deque>
#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <unordered_map>
#include <unordered_set>
#include <utility>
#include <vector>

namespace regraft::reference {

struct op;
struct block;
struct region;
class module;

namespace detail {
class verifier;
}

/// An entry of a dictionary. The name has no quotes; the value is MLIR text, and empty for a unit attribute.
struct attribute {
  std::string_view name;
  std::string_view value;

  friend bool operator==(const attribute&, const attribute&) = default;
};

/// A place in the source text, counted from 1. Zero means that there is none.
struct position {
  std::uint32_t line = 0;
  std::uint32_t column = 0;
};

/// Operand `index` of `user`, or in a block's list of predecessors, its successor `index`.
struct use {
  op* user = nullptr;
  std::uint32_t index = 0;

  friend bool operator==(const use&, const use&) = default;
};

/// Result `index` of `producer`, or argument `index` of `owner`.
struct value {
  std::uint32_t id = 0;
  std::uint32_t index = 0;
  op* producer = nullptr;
  block* owner = nullptr;
  std::string_view type;
  std::string_view location;  ///< Of an argument: the text inside `loc(...)`, or empty.
  std::vector<use> uses;      ///< In no particular order.
};

struct op {
  std::uint32_t id = 0;
  position source;
  bool erased = false;
  std::string_view name;
  std::string_view location;  ///< The text inside `loc(...)`, or empty.
  block* parent = nullptr;
  op* previous = nullptr;
  op* next = nullptr;
  std::vector<value*> operands;
  std::vector<value*> results;
  std::vector<region*> regions;
  std::vector<block*> successors;
  std::vector<attribute> properties;
  std::vector<attribute> attributes;

 private:
  friend class module;
  friend class detail::verifier;

  std::vector<std::uint32_t> use_slots;   ///< Where each operand is in its value's `uses`.
  std::vector<std::uint32_t> edge_slots;  ///< Where each successor edge is in its block's `predecessors`.
};

struct block {
  std::uint32_t id = 0;
  region* parent = nullptr;
  op* first = nullptr;
  op* last = nullptr;
  std::vector<value*> arguments;
  std::vector<use> predecessors;  ///< In no particular order.
  std::uint32_t list_slot = 0;    ///< Where its region's list keeps it. That is not its index.
};

/// A contiguous list. Removing its last block takes constant time, and any other its distance from the front.
class block_list {
 public:
  block* const* begin() const { return slots_.data() + start_; }
  block* const* end() const { return slots_.data() + slots_.size(); }
  std::size_t size() const { return slots_.size() - start_; }
  bool empty() const { return start_ == slots_.size(); }
  block* operator[](std::size_t index) const { return slots_[start_ + index]; }
  block* front() const { return slots_[start_]; }
  block* back() const { return slots_.back(); }

 private:
  friend class module;

  void put(std::size_t slot, block* member) {
    slots_[slot] = member;
    member->list_slot = static_cast<std::uint32_t>(slot);
  }

  void remove(const block* member) {
    if (member == back()) return slots_.pop_back();
    for (std::size_t slot = member->list_slot; slot > start_; --slot) put(slot, slots_[slot - 1]);
    ++start_;
  }

  std::vector<block*> slots_;
  std::size_t start_ = 0;
};

struct region {
  std::uint32_t id = 0;
  op* parent = nullptr;
  block_list blocks;  ///< The entry block comes first.
};

/// The property, or else the attribute, of this name. Null if there is neither.
inline const attribute* find_attribute(const op& owner, std::string_view name) {
  for (const auto* list : {&owner.properties, &owner.attributes}) {
    for (const attribute& entry : *list) {
      if (entry.name == name) return &entry;
    }
  }
  return nullptr;
}

/// The op whose region holds `inner`, or null.
inline op* parent_op(const op& inner) {
  return inner.parent != nullptr && inner.parent->parent != nullptr ? inner.parent->parent->parent : nullptr;
}

/// `top` and every op under it, each before the ops of its regions, in source order.
inline std::vector<op*> ops_under(op& top) {
  std::vector<op*> found;
  std::vector<op*> pending{&top};
  while (!pending.empty()) {
    op* const current = pending.back();
    pending.pop_back();
    found.push_back(current);
    if (current != &top && current->next != nullptr) pending.push_back(current->next);
    for (std::size_t r = current->regions.size(); r-- > 0;) {
      const block_list& blocks = current->regions[r]->blocks;
      for (std::size_t b = blocks.size(); b-- > 0;) {
        if (blocks[b]->first != nullptr) pending.push_back(blocks[b]->first);
      }
    }
  }
  return found;
}

/// Owns a program. Pointers to its parts and views of its text stay valid while it lives, even if it is
/// moved.
///
/// Read the parts' fields freely, and change links through the members here, which keep both ends in step.
/// They check nothing: `verify` does. Text that is stored in a field directly must come from `intern`.
class module {
 public:
  module() = default;
  module(module&&) noexcept = default;
  module& operator=(module&&) noexcept = default;
  module(const module&) = delete;
  module& operator=(const module&) = delete;
  ~module() = default;

  op* root = nullptr;                       ///< A `builtin.module` in whatever was parsed.
  std::string file;                         ///< The name that messages give for the source.
  std::vector<std::string_view> resources;  ///< Each `{-# ... #-}` section, whole.

  std::string_view intern(std::string_view text) {
    const auto found = texts_.find(text);
    return found != texts_.end() ? *found : *texts_.emplace(text).first;
  }

  /// Defines `#name` or `!name`, unless it is defined already.
  bool add_alias(std::string_view name, std::string_view text) {
    const attribute alias{intern(name), intern(text)};
    if (!alias_texts_.emplace(alias.name, alias.value).second) return false;
    aliases_.push_back(alias);
    return true;
  }

  /// In order of definition. The names begin with `#` or `!`.
  std::span<const attribute> aliases() const { return aliases_; }

  /// What `text` stands for if the whole of it is an alias, and otherwise `text`.
  std::string_view resolve(std::string_view text) const {
    for (std::size_t step = 0; step < aliases_.size(); ++step) {
      if (!text.starts_with('#') && !text.starts_with('!')) break;
      const auto found = alias_texts_.find(text);
      if (found == alias_texts_.end()) break;
      text = found->second;
    }
    return text;
  }

  /// Each id is below its bound, and is never given out again.
  std::size_t op_id_bound() const { return ops_.size(); }
  std::size_t value_id_bound() const { return values_.size(); }
  std::size_t block_id_bound() const { return blocks_.size(); }
  std::size_t region_id_bound() const { return regions_.size(); }

  /// A new op that is in no block yet.
  op* create_op(std::string_view name) {
    op* const created = allocate(ops_);
    created->name = intern(name);
    return created;
  }

  /// Puts `moved` into `target` before `before`, or at the end if that is null. Constant time.
  static void move(op* moved, block* target, op* before = nullptr) {
    if (moved == before) return;
    detach(moved);
    moved->parent = target;
    moved->next = before;
    moved->previous = before != nullptr ? before->previous : target->last;
    (moved->previous != nullptr ? moved->previous->next : target->first) = moved;
    (before != nullptr ? before->previous : target->last) = moved;
  }

  /// Takes `member` out of its block. Its operands stay in use.
  static void detach(op* member) {
    if (member->parent == nullptr) return;
    (member->previous != nullptr ? member->previous->next : member->parent->first) = member->next;
    (member->next != nullptr ? member->next->previous : member->parent->last) = member->previous;
    member->parent = nullptr;
    member->previous = member->next = nullptr;
  }

  /// Removes `doomed` and all under it. No op elsewhere may still use its results.
  static void erase(op* doomed) {
    detach(doomed);
    if (doomed->regions.empty()) {
      release(doomed);
      return;
    }
    for (op* const inner : ops_under(*doomed)) release(inner);
  }

  region* add_region(op* owner) {
    region* const created = allocate(regions_);
    created->parent = owner;
    owner->regions.push_back(created);
    return created;
  }

  /// A new block that is in no region yet.
  block* create_block() { return allocate(blocks_); }

  static block* append_block(region* target, block* loose) {
    loose->parent = target;
    loose->list_slot = static_cast<std::uint32_t>(target->blocks.slots_.size());
    target->blocks.slots_.push_back(loose);
    return loose;
  }

  block* add_block(region* target) { return append_block(target, create_block()); }

  /// Exchanges the places of two blocks in their region's list.
  static void swap_blocks(block* a, block* b) {
    const std::uint32_t slot = a->list_slot;
    a->parent->blocks.put(b->list_slot, a);
    a->parent->blocks.put(slot, b);
  }

  /// Takes `member` out of its region. Branches to it stay.
  static void detach_block(block* member) {
    if (member->parent != nullptr) member->parent->blocks.remove(member);
    member->parent = nullptr;
  }

  value* add_result(op* producer, std::string_view type) {
    return add_value(producer->results, type, producer, nullptr);
  }

  /// Keeps these of the op's results, in this order. The others must be unused.
  static void set_results(op* producer, const std::vector<value*>& kept) {
    keep_values(producer->results, kept, producer, nullptr);
  }

  value* add_argument(block* owner, std::string_view type) {
    return add_value(owner->arguments, type, nullptr, owner);
  }

  /// Keeps these of the block's arguments, in this order. The others must be unused.
  static void set_arguments(block* owner, const std::vector<value*>& kept) {
    keep_values(owner->arguments, kept, nullptr, owner);
  }

  static void add_operand(op* user, value* used) {
    user->operands.push_back(used);
    user->use_slots.push_back(link(used->uses, user, user->use_slots.size()));
  }

  /// Constant time.
  static void set_operand(op* user, std::size_t index, value* used) {
    unlink(user->operands[index]->uses, user->use_slots[index], &op::use_slots);
    user->operands[index] = used;
    user->use_slots[index] = link(used->uses, user, index);
  }

  /// Replaces the whole list, so it also inserts and erases. The caller must update segment sizes.
  static void set_operands(op* user, const std::vector<value*>& operands) {
    if (&operands == &user->operands) return;
    for (std::size_t i = 0; i < user->operands.size(); ++i) {
      unlink(user->operands[i]->uses, user->use_slots[i], &op::use_slots);
    }
    user->operands.clear();
    user->use_slots.clear();
    for (value* const used : operands) add_operand(user, used);
  }

  static void add_successor(op* branch, block* target) {
    branch->successors.push_back(target);
    branch->edge_slots.push_back(link(target->predecessors, branch, branch->edge_slots.size()));
  }

  /// Constant time.
  static void set_successor(op* branch, std::size_t index, block* target) {
    unlink(branch->successors[index]->predecessors, branch->edge_slots[index], &op::edge_slots);
    branch->successors[index] = target;
    branch->edge_slots[index] = link(target->predecessors, branch, index);
  }

  /// Replaces the value under `name` in an op's properties or attributes, or appends an entry.
  void set_attribute(std::vector<attribute>& list, std::string_view name, std::string_view text) {
    for (attribute& entry : list) {
      if (entry.name == name) {
        entry.value = intern(text);
        return;
      }
    }
    list.push_back({intern(name), intern(text)});
  }

 private:
  struct text_hash {
    using is_transparent = void;
    std::size_t operator()(std::string_view text) const { return std::hash<std::string_view>{}(text); }
  };

  template <std::default_initializable Part>
  static Part* allocate(std::deque<Part>& arena) {
    Part& created = arena.emplace_back();
    created.id = static_cast<std::uint32_t>(arena.size() - 1);
    return &created;
  }

  static std::uint32_t link(std::vector<use>& list, op* user, std::size_t index) {
    list.push_back({user, static_cast<std::uint32_t>(index)});
    return static_cast<std::uint32_t>(list.size() - 1);
  }

  // The last entry fills the gap, and its user is told of the new slot.
  static void unlink(std::vector<use>& list, std::uint32_t slot, std::vector<std::uint32_t> op::* slots) {
    const use filler = list.back();
    list[slot] = filler;
    (filler.user->*slots)[filler.index] = slot;
    list.pop_back();
  }

  static void release(op* doomed) {
    set_operands(doomed, {});
    for (std::size_t i = 0; i < doomed->successors.size(); ++i) {
      unlink(doomed->successors[i]->predecessors, doomed->edge_slots[i], &op::edge_slots);
    }
    doomed->successors.clear();
    doomed->edge_slots.clear();
    doomed->erased = true;
  }

  value* add_value(std::vector<value*>& list, std::string_view type, op* producer, block* owner) {
    value* const created = allocate(values_);
    created->index = static_cast<std::uint32_t>(list.size());
    created->producer = producer;
    created->owner = owner;
    created->type = intern(type);
    return list.emplace_back(created);
  }

  static void keep_values(std::vector<value*>& list, const std::vector<value*>& kept, op* producer,
                          block* owner) {
    for (value* const old : list) {
      old->producer = nullptr;
      old->owner = nullptr;
    }
    list = kept;
    for (std::uint32_t i = 0; i < list.size(); ++i) {
      list[i]->index = i;
      list[i]->producer = producer;
      list[i]->owner = owner;
    }
  }

  // Flat arenas, so that destroying a deep nest does not recurse.
  std::deque<op> ops_;
  std::deque<value> values_;
  std::deque<block> blocks_;
  std::deque<region> regions_;
  std::unordered_set<std::string, text_hash, std::equal_to<>> texts_;
  std::vector<attribute> aliases_;
  std::unordered_map<std::string_view, std::string_view> alias_texts_;
};

}  // namespace regraft::reference
