// Finds the buffers of a block, and the ops that keep each alive.
#pragma once

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <numeric>
#include <optional>
#include <span>
#include <type_traits>
#include <utility>
#include <vector>

#include <regraft/analysis/detail/memory/block_memory.hpp>
#include <regraft/analysis/op_order.hpp>
#include <regraft/analysis/storage.hpp>
#include <regraft/ir/handle_map.hpp>
#include <regraft/ir/sizes.hpp>
#include <regraft/ir/walk.hpp>

namespace regraft {

namespace detail {

constexpr bool runs_within_its_op(frequency runs) { return is_loop(runs) || runs_at_most_once(runs); }

inline std::vector<digraph::vertex> given_order(std::size_t op_count) {
  std::vector<digraph::vertex> order(op_count);
  std::iota(order.begin(), order.end(), 0);
  return order;
}

template <names_handles Ir>
struct block_buffers {
  using vertex = digraph::vertex;

  struct origin {
    /// Empty for what escapes from the regions of an op, which counts as one more result of that.
    std::optional<value_t<Ir>> owner;
    bool escapes = false;
    vertex release = block_memory::none;  // The op of the block that frees it.
  };

  /// A use outside the block. `offset` counts the ops before it in its own block, at any depth.
  struct far_use {
    vertex buffer;
    block_t<Ir> block;
    std::uint32_t offset;
  };

  block_memory memory;
  std::vector<origin> origins;  // By buffer.
  std::vector<far_use> far_uses;
  std::vector<std::uint32_t> offsets;  // By op, and for the block's end: the ops before it, at any depth.
  std::size_t escaping = 0;            // Bytes.
};

/// A visitor that numbers the ops of a nest, so that a use at any depth can be traced to the op of a given
/// block that contains it.
///
/// The numbers serve for a block until its own ops are reordered, whatever happens inside them.
template <navigable_ir Ir>
class buffer_reader {
  using op = op_t<Ir>;
  using value = value_t<Ir>;
  using block = block_t<Ir>;
  using region = region_t<Ir>;
  using vertex = digraph::vertex;
  using traits = ir_traits<Ir>;

 public:
  /// Without `storage` every result is a buffer of its own, which lives until its last use.
  buffer_reader(Ir& ir, storage_analysis<Ir>* storage) : ir_(ir), storage_(storage) {}

  /// Functions other than `body` are left out of the walk.
  void keep_to(region body) { body_ = body; }

  /// The result's bytes are alive from the start of the op `from` to the end of the function. They count with
  /// that op, so the caller gives the result itself no size.
  void add_lasting(value result, op from, std::size_t bytes) {
    lasting_[from] = saturating_add(lasting_[from], bytes);
    for (std::optional<op> maker = ir_.defining_op(result); maker && !makes_lasting(*maker);) {
      lasting_makers_.insert(*maker);
      maker = ir_.parent_op(regraft::region_of_op(ir_, *maker));
    }
  }
  /// Whether the op, or one in its regions, has such a result.
  [[nodiscard]] bool makes_lasting(op o) const { return lasting_makers_.contains(o); }

  bool enter_region(region r) {
    const region_facts facts = traits::region_info(ir_, r);
    if (facts.is_function && body_ && !(r == *body_)) return false;
    tasks_.push_back(runs_within_its_op(facts.runs) ? tasks_.back() : ++task_count_);
    return true;
  }
  void leave_region(region /*r*/) { tasks_.pop_back(); }
  void enter_block(block b) { blocks_[b] = {.begin = order_.size(), .task = tasks_.back()}; }
  void leave_block(block b) { blocks_[b].end = order_.size(); }

  bool enter_op(op o) {
    order_.add(o);
    if (!supplies::storage_of<Ir> || storage_ == nullptr) return true;
    for (const value result : ir_.results(o)) {
      if (const value owner = storage_->origin_of(result).base; !(owner == result))
        aliases_[owner].push_back(result);
    }
    return true;
  }

  /// How many ops the walk met under the block.
  [[nodiscard]] std::uint32_t op_count(block b) const {
    const block_entry* const found = blocks_.find(b);
    return found != nullptr ? found->end - found->begin : 0;
  }

  /// Reads the buffers of a block that has been walked; `ops` are its ops. A nested block counts only if
  /// `measure` has recorded its peak.
  template <value_measure<Ir> SizeOf>
  block_buffers<Ir> read(block b, std::span<const op> ops, SizeOf& size_of, bool count_arguments = false) {
    block_ = b;
    home_ = *blocks_.find(b);
    found_ = {.memory = block_memory{ops.size()}, .origins = {}, .far_uses = {}, .offsets = {}};
    std::uint32_t number = home_.begin;
    for (const op o : ops) found_.offsets.push_back((number = order_.find(o, number + 2)) - home_.begin);
    found_.offsets.push_back(home_.end - home_.begin);
    if (count_arguments) {
      for (const value argument : ir_.arguments(b))
        add(argument, block_memory::none, size_of(argument), false);
    }
    for (vertex producer = 0; producer < ops.size(); ++producer) {
      bool is_first = true;
      for (const value result : ir_.results(ops[producer]))
        add(result, producer, size_of(result), std::exchange(is_first, false));
      if (regraft::has_regions(ir_, ops[producer]) || lasting_.contains(ops[producer]))
        add_regions(ops[producer], producer);
    }
    found_.memory.finish();
    return std::move(found_);
  }

  void note_peak(block b, const block_buffers<Ir>& buffers, std::size_t peak) {
    blocks_[b].peak = peak;
    blocks_[b].escaping = buffers.escaping;
  }
  [[nodiscard]] bool is_measured(block b) const { return blocks_.find(b)->peak.has_value(); }

  /// Notes and gives the block's peak in its present order.
  template <value_measure<Ir> SizeOf>
  std::size_t measure(block b, SizeOf& size_of) {
    const auto ops = regraft::to_vector<op>(ir_.ops(b));
    const block_buffers<Ir> buffers = read(b, ops, size_of);
    note_peak(b, buffers, buffers.memory.peak(given_order(ops.size())));
    return *blocks_[b].peak;
  }

  /// After a walk of that block alone.
  template <value_measure<Ir> SizeOf>
  void measure_blocks_under(block top, SizeOf& size_of) {
    for (std::uint32_t i = blocks_.size(); !(blocks_.keys()[--i] == top);)
      measure(blocks_.keys()[i], size_of);
  }

  /// The blocks that have been walked, outer ones first.
  [[nodiscard]] std::span<const block> blocks() const { return blocks_.keys().keys(); }

  /// The views and in-place results that lie in the value's memory.
  [[nodiscard]] std::span<const value> aliases_of(value owner) const {
    const auto* const found = aliases_.find(owner);
    return found != nullptr ? std::span<const value>{*found} : std::span<const value>{};
  }

 private:
  /// How far past a producer the search for a user starts.
  static constexpr std::uint32_t nearby = 16;

  struct block_entry {
    std::uint32_t begin = 0;  // The numbers of the ops under it.
    std::uint32_t end = 0;
    std::uint32_t task = 0;  // Code with another number may still run when the ops around it have ended.
    std::optional<std::size_t> peak = std::nullopt;
    std::size_t escaping = 0;
  };

  /// A summary of the uses of one buffer.
  struct usage {
    bool is_allocation = false;
    bool stays = false;
    bool may_be_kept = false;
    vertex release = block_memory::none;
    std::uint32_t near = 0;
  };

  void add(value owner, vertex producer, std::size_t size, bool is_first_result) {
    if (size == 0) return;
    usage found{.near =
                    home_.begin + (producer == block_memory::none ? 0 : found_.offsets[producer]) + nearby};
    if (storage_ != nullptr && !traits::is_ambient(ir_, owner)) {
      const storage_kind kind = traits::storage_of(ir_, owner).kind;
      if (kind == storage_kind::view || kind == storage_kind::in_place) return;
      found.is_allocation = kind == storage_kind::allocation;
    }
    users_.clear();
    for (const use_t<Ir> site : ir_.uses(owner)) follow(site, owner, found);
    for (const value alias : aliases_of(owner)) {
      for (const use_t<Ir> site : ir_.uses(alias)) follow(site, owner, found);
    }
    const bool escapes = found.may_be_kept && found.release == block_memory::none;
    if (escapes) found_.escaping = saturating_add(found_.escaping, size);

    // An op may reuse the memory only if each of its uses of that allows it. Those that do not come first.
    std::ranges::sort(users_);
    distinct_.clear();
    for (const auto& [user, may_reuse] : users_) {
      if (!distinct_.empty() && distinct_.back() == user) continue;
      distinct_.push_back(user);
      if (may_reuse) found_.memory.allow_reuse(found_.memory.buffer_count(), user);
    }
    found_.memory.add({producer, size, found.stays || escapes, is_first_result}, distinct_);
    found_.origins.push_back({owner, escapes, found.release});
  }

  void follow(const use_t<Ir>& site, value owner, usage& found) {
    const std::optional<op> user = site.op ? site.op : ir_.parent_op(ir_.parent_region(site.block));
    const std::uint32_t number = user ? order_.find(*user, found.near) : no_index;
    const storage_use how =
        site.op && storage_ != nullptr ? traits::storage_use_of(ir_, site) : storage_use::unknown;
    if (storage_ != nullptr && !is_done_with(site, how, owner, found.is_allocation)) found.may_be_kept = true;
    if (number < home_.begin || number >= home_.end) return follow_far(site, number, found);
    const std::uint32_t offset = number - home_.begin;
    const auto at =
        static_cast<vertex>(std::ranges::upper_bound(found_.offsets, offset) - found_.offsets.begin() - 1);
    const bool is_direct = site.op && found_.offsets[at] == offset;
    users_.emplace_back(at, is_direct && how == storage_use::reusable);
    if (is_direct && how == storage_use::release) found.release = std::min(found.release, at);
  }

  void follow_far(const use_t<Ir>& site, std::uint32_t number, usage& found) {
    found.stays = true;
    const block there = regraft::block_of_use(ir_, site);
    if (there == block_) return;
    const block_entry* const entry = blocks_.find(there);
    const std::uint32_t offset = entry != nullptr ? (site.op ? number : entry->end) - entry->begin : 0;
    found_.far_uses.push_back({found_.memory.buffer_count(), there, offset});
  }

  /// Whether the buffer does not escape through this use. Without the adapter's `storage_use_of`, only an
  /// allocation escapes by being an operand.
  bool is_done_with(const use_t<Ir>& site, storage_use how, value owner, bool is_allocation) {
    if (!site.op) return !is_allocation;
    // A block outside the walk is another of the same region, or lies under one.
    const block_entry* const there = blocks_.find(ir_.parent_block(*site.op));
    if (there != nullptr ? there->task != home_.task : body_.has_value()) return false;
    if (how != storage_use::unknown || (!is_allocation && !supplies::storage_use_of<Ir>)) return true;
    const std::optional<value> result = detail::first_of<value>(ir_.results(*site.op));
    return result && storage_->origin_of(*result).base == owner;
  }

  void add_regions(op o, vertex producer) {
    std::size_t scratch = 0;
    std::size_t escaping = lasting_.contains(o) ? lasting_[o] : 0;
    for (const region r : ir_.regions(o)) {
      if (traits::region_info(ir_, r).is_function) continue;
      for (const block inner : traits::blocks(ir_, r)) {
        const block_entry* const entry = blocks_.find(inner);
        if (entry == nullptr || !entry->peak) continue;
        scratch = std::max(scratch, *entry->peak - std::min(*entry->peak, entry->escaping));
        escaping = saturating_add(escaping, entry->escaping);
      }
    }
    found_.memory.set_scratch(producer, scratch);
    if (escaping == 0) return;
    found_.memory.add({producer, escaping, true}, {});
    found_.origins.push_back({std::nullopt, true});
    found_.escaping = saturating_add(found_.escaping, escaping);
  }

  Ir& ir_;
  storage_analysis<Ir>* storage_;
  std::optional<region> body_;
  op_order<Ir> order_;
  map_of<Ir, block, block_entry> blocks_;
  map_of<Ir, value, std::vector<value>> aliases_;
  map_of<Ir, op, std::size_t> lasting_;
  set_of<Ir, op> lasting_makers_;
  std::vector<std::uint32_t> tasks_{0};
  std::uint32_t task_count_ = 0;

  // Of the block that is being read.
  block block_{};
  block_entry home_;
  block_buffers<Ir> found_;
  std::vector<std::pair<vertex, bool>> users_;
  std::vector<vertex> distinct_;
};

}  // namespace detail
}  // namespace regraft
