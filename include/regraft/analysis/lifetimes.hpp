// The lifetimes of storage in a function: when each buffer is alive, and how many bytes are at each step.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include <regraft/analysis/control_flow.hpp>
#include <regraft/analysis/detail/components.hpp>
#include <regraft/analysis/detail/memory/buffer_reader.hpp>
#include <regraft/ir/view.hpp>

namespace regraft {

template <handle Value>
struct buffer_lifetime {
  /// The value that creates the buffer. Views of it and in-place results have no entry of their own.
  Value owner{};
  std::size_t size = 0;
  /// The first and the last step at which it is alive: indices into `storage_lifetimes::steps`.
  std::uint32_t first = 0;
  std::uint32_t last = 0;
  /// The index of an earlier buffer whose memory this one reuses, because its op's use of that buffer was
  /// `reusable`.
  std::optional<std::size_t> inherits = std::nullopt;
  /// Unknown code may still use it, so it lives to the end of the function.
  bool escapes = false;
  /// Several instances may be alive at once: it is made in a parallel loop or an asynchronous task, or
  /// escapes from a loop.
  bool several_alive = false;

  friend bool operator==(const buffer_lifetime&, const buffer_lifetime&) = default;
};

template <names_handles Ir>
struct storage_lifetimes {
  /// The op of each step. An op comes before those inside it, and a block before its successors, except in a
  /// cycle.
  std::vector<op_t<Ir>> steps;
  /// Any two whose steps do not overlap are never alive together.
  std::vector<buffer_lifetime<value_t<Ir>>> buffers;
  /// The bytes that are alive at each step. A buffer with `several_alive` counts once.
  std::vector<std::size_t> live_bytes;
  std::size_t peak = 0;
};

struct lifetime_options {
  /// Count block arguments that have a size as buffers too. Those of the entry block live from the first step
  /// to their last use. Any other, such as a loop's state, lives for as long as its region's op runs.
  bool count_arguments = false;
};

namespace detail {

/// Numbers the ops of all nested blocks as one sequence of steps, outer blocks first.
template <navigable_ir Ir, value_measure<Ir> SizeOf>
class lifetime_builder {
  using op = op_t<Ir>;
  using block = block_t<Ir>;
  using region = region_t<Ir>;
  using traits = ir_traits<Ir>;

 public:
  lifetime_builder(Ir& ir, SizeOf& size_of)
      : ir_(ir), size_of_(size_of), storage_(ir), reader_(ir, &storage_) {}

  storage_lifetimes<Ir> run(region body, const lifetime_options& options) {
    reader_.keep_to(body);
    walker<Ir>{ir_}.walk_region(body, reader_);
    result_.steps.resize(lay_out(body, 0, {}));
    if (result_.steps.empty()) return {};
    const std::optional<block> entry = regraft::entry_block(ir_, body);
    for (std::size_t next = 0; next < placed_.size(); ++next) {
      const placed_block each = placed_[next];
      read_block(each, options.count_arguments, each.self == entry);
    }
    for (const far_use& each : far_uses_) extend_to(each);
    add_up();
    return std::move(result_);
  }

 private:
  struct stretch {
    std::uint32_t begin;
    std::uint32_t end;
  };

  struct surroundings {
    std::optional<std::uint32_t> loop_begin = std::nullopt;  // The first step of the outermost loop.
    bool is_concurrent = false;
    std::optional<stretch> holder = std::nullopt;  // The steps of the region's op.
  };

  struct placed_block {
    block self;
    std::uint32_t begin;
    surroundings around;
    std::optional<stretch> cycle;  // The steps of its cycle of blocks, or of its unordered region.
    bool is_ordered;
    std::size_t region_number;
  };

  struct far_use {
    std::size_t buffer;
    block there;
    std::uint32_t offset;
    std::size_t region_number;
  };

  /// Gives the step after the region.
  std::uint32_t lay_out(region r, std::uint32_t begin, const surroundings& around) {
    const auto flow = regraft::control_flow(ir_, r);
    const auto components = flow.size() > 1 ? components_of(flow) : given_order(flow.size());
    std::vector<digraph::vertex> order = given_order(flow.size());
    std::ranges::sort(order, {}, [&](digraph::vertex v) { return std::pair{no_index - components[v], v}; });
    const bool is_ordered = traits::region_info(ir_, r).ordered;
    for (auto first = order.begin(), last = first; first != order.end(); first = last) {
      stretch whole{begin, begin};
      for (; last != order.end() && components[*last] == components[*first]; ++last)
        whole.end += reader_.op_count(flow.block(*last));
      const bool is_cycle = lies_on_cycle(flow, components, *first);
      surroundings here = around;
      if (is_cycle && !here.loop_begin) here.loop_begin = whole.begin;
      for (const digraph::vertex v : std::span{first, last}) {
        begins_[flow.block(v)] = begin;
        placed_.push_back({flow.block(v), begin, here,
                           is_cycle || !is_ordered ? std::optional{whole} : std::nullopt, is_ordered,
                           units_.size()});
        begin += reader_.op_count(flow.block(v));
      }
    }
    units_.emplace_back();
    return begin;
  }

  void read_block(const placed_block& placed, bool count_arguments, bool is_entry) {
    const auto ops = regraft::to_vector<op>(ir_.ops(placed.self));
    const block_buffers<Ir> found = reader_.read(placed.self, ops, size_of_, count_arguments);
    const auto step_of = [&](std::size_t index) {
      return placed.begin + found.offsets[std::min(index, ops.size())];
    };
    for (std::size_t i = 0; i < ops.size(); ++i) {
      result_.steps[step_of(i)] = ops[i];
      units_[placed.region_number].push_back(placed.cycle.value_or(stretch{step_of(i), step_of(i + 1)}));
      lay_out_regions(ops[i], {step_of(i), step_of(i + 1)}, placed.around);
    }

    const std::size_t known = result_.buffers.size();
    const auto spans = found.memory.lifespans(given_order(ops.size()));
    for (digraph::vertex number = 0; number < spans.size(); ++number) {
      auto& buffer = result_.buffers.emplace_back();
      buffer.owner = *found.origins[number].owner;
      buffer.size = found.memory[number].size;
      buffer.first = step_of(spans[number].first);
      buffer.last = std::max(step_of(spans[number].last + 1), buffer.first + 1) - 1;
      const auto is_state = [&](digraph::vertex each) {
        return !is_entry && found.memory[each].producer == block_memory::none;
      };
      if (is_state(number)) {
        const stretch whole = placed.around.holder.value_or(stretch{0, step_count()});
        buffer.first = whole.begin;
        buffer.last = whole.end - 1;
      }
      if (const auto donor = spans[number].inherits;
          donor != block_memory::none && placed.is_ordered && !is_state(donor))
        buffer.inherits = known + donor;
      buffer.escapes = found.origins[number].escapes;
      buffer.several_alive = placed.around.is_concurrent || (buffer.escapes && placed.around.loop_begin);
      if (buffer.escapes) cover(buffer, {placed.around.loop_begin.value_or(buffer.first), step_count()});
      if (placed.cycle && (!placed.is_ordered || found.memory[number].stays)) cover(buffer, *placed.cycle);
    }
    for (const auto& [number, there, offset] : found.far_uses)
      far_uses_.push_back({known + number, there, offset, placed.region_number});
  }

  void lay_out_regions(op o, stretch steps, const surroundings& around) {
    std::uint32_t begin = steps.begin + 1;
    for (const region r : ir_.regions(o)) {
      const region_facts facts = traits::region_info(ir_, r);
      if (facts.is_function) continue;
      surroundings inside = around;
      inside.holder = steps;
      if (!runs_at_most_once(facts.runs)) {
        inside.loop_begin = around.loop_begin.value_or(steps.begin);
        inside.is_concurrent =
            around.is_concurrent || !is_loop(facts.runs) || !traits::is_sequential_loop(ir_, o);
      }
      begin = lay_out(r, begin, inside);
    }
  }

  /// Every path from the buffer's block to the use runs through the steps between the two.
  void extend_to(const far_use& use) {
    const std::vector<stretch>& units = units_[use.region_number];
    stretch reached{units.front().begin, units.back().end};
    if (const std::uint32_t* const begin = begins_.find(use.there)) {
      const auto unit = std::ranges::upper_bound(units, *begin + use.offset, {}, &stretch::end);
      reached = unit != units.end() ? *unit : units.back();
    }
    cover(result_.buffers[use.buffer], reached);
  }

  /// A buffer that starts before its op can take over no memory there.
  static void cover(buffer_lifetime<value_t<Ir>>& buffer, stretch steps) {
    if (steps.begin < buffer.first) buffer.inherits.reset();
    buffer.first = std::min(buffer.first, steps.begin);
    buffer.last = std::max(buffer.last, steps.end - 1);
  }

  void add_up() {
    std::vector<std::size_t> begun(step_count() + 1);
    std::vector<std::size_t> ended(step_count() + 1);
    for (const auto& buffer : result_.buffers) {
      const std::uint32_t first = buffer.inherits ? result_.buffers[*buffer.inherits].last + 1 : buffer.first;
      begun[first] = saturating_add(begun[first], buffer.size);
      ended[buffer.last + 1] = saturating_add(ended[buffer.last + 1], buffer.size);
    }
    std::size_t alive = 0;
    for (std::uint32_t step = 0; step < step_count(); ++step) {
      alive = ended[step] > alive ? begun[step] - std::min(begun[step], ended[step] - alive)
                                  : saturating_add(alive - ended[step], begun[step]);
      result_.live_bytes.push_back(alive);
      result_.peak = std::max(result_.peak, alive);
    }
  }

  [[nodiscard]] std::uint32_t step_count() const { return static_cast<std::uint32_t>(result_.steps.size()); }

  Ir& ir_;
  SizeOf& size_of_;
  storage_analysis<Ir> storage_;
  buffer_reader<Ir> reader_;
  std::vector<placed_block> placed_;
  map_of<Ir, block, std::uint32_t> begins_;
  // By region, for each op of its blocks: the steps for which a use in that op keeps an outer buffer alive.
  std::vector<std::vector<stretch>> units_;
  std::vector<far_use> far_uses_;
  storage_lifetimes<Ir> result_;
};

}  // namespace detail

/// The buffers under `body`, at any depth but not in the functions that it holds or calls.
///
/// A buffer is a result that has a size and is not a view or an in-place result; those keep their base alive
/// instead. It lives from its op until its last use, which may be a release. A use in a nested region lasts
/// until the enclosing op ends, so a use in a loop lasts for the whole loop. O((ops + uses) log ops), at any
/// depth.
template <readable_ir Ir, value_measure<Ir> SizeOf>
[[nodiscard]] storage_lifetimes<Ir> lifetimes(Ir& ir, region_t<Ir> body, SizeOf size_of,
                                              const lifetime_options& options = {}) {
  scoped_view<Ir> view{ir};
  auto [steps, buffers, live_bytes, peak] =
      detail::lifetime_builder<view_t<Ir>, SizeOf>{*view, size_of}.run(body, options);
  return {std::move(steps), std::move(buffers), std::move(live_bytes), peak};
}

}  // namespace regraft
