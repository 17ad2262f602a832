// The values that regraft-plan-buffers is to place, what each asks for, and what each gets.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <regraft/analysis/plan_buffers.hpp>
#include <regraft/passes/detail/value_sizes.hpp>

namespace regraft::passes::detail {

/// Why a buffer has no offset. The JSON file keeps these names.
enum class unplaced : std::uint8_t { no, unknown_size, not_placeable, several_alive };

/// The buffers are the allocations and the tensors, but no constants, views or parameters of functions.
template <host Host>
class buffer_table {
  using ir_type = ir_t<Host>;
  using op = op_t<ir_type>;
  using value = value_t<ir_type>;
  using region = region_t<ir_type>;
  using traits = ir_traits<ir_type>;

 public:
  struct entry {
    buffer_requirements constraints;
    std::size_t size = 0;
    bool is_allocation = false;
    unplaced cause = unplaced::no;
    std::optional<std::size_t> number = std::nullopt;  // In its function's plan, unless it takes no bytes.
    std::optional<std::uint64_t> offset = std::nullopt;
  };

  buffer_table(Host& tool, const settings& options)
      : tool_(tool), ir_(tool.ir()), sizes_(tool, options, sized_values::results_and_arguments) {}

  /// Lists those of one function, in the order of its text. Empty, after an error, if a fixed offset is
  /// wrong.
  std::optional<std::vector<value>> read(region body) {
    struct {
      buffer_table& self;
      region body;
      std::vector<value> found;

      bool enter_region(region r) { return r == body || !traits::region_info(self.ir_, r).is_function; }
      void enter_block(block_t<ir_type> b) {
        if (b == regraft::entry_block(self.ir_, body)) return;
        for (const value argument : self.ir_.arguments(b)) {
          if (!traits::holds_constant(self.ir_, argument)) self.add(argument, found);
        }
      }
      bool enter_op(op o) {
        for (const value result : self.ir_.results(o)) {
          if (!traits::is_constant(self.ir_, o)) self.add(result, found);
        }
        return true;
      }
    } lister{*this, body, {}};
    walker<ir_type>{ir_}.walk_region(body, lister);
    if (!std::ranges::all_of(lister.found, [&](value each) { return read_fixed_offset(each); }))
      return std::nullopt;
    return std::move(lister.found);
  }

  /// Gives each of the `owners` its offset, or the cause that it has none.
  void note_plan(std::span<const value> owners, const buffer_plan<ir_type>& plan) {
    for (const value owner : owners) {
      entry& each = entries_[owner];
      if (each.cause == unplaced::no) each.offset = each.constraints.offset.value_or(0);
    }
    for (std::size_t i = 0; i < plan.offsets.size(); ++i) {
      entry& each = entries_[plan.lifetimes.buffers[i].owner];
      each.number = i;
      each.offset = plan.offsets[i];
      if (plan.lifetimes.buffers[i].several_alive) each.cause = unplaced::several_alive;
    }
  }

  [[nodiscard]] std::size_t bytes_to_place(value v) const {
    const entry* const found = entries_.find(v);
    return found != nullptr && found->cause == unplaced::no ? found->size : 0;
  }

  [[nodiscard]] const entry& operator[](value owner) const { return *entries_.find(owner); }
  [[nodiscard]] const value_sizes<Host>& sizes() const { return sizes_; }
  /// By the number in `buffer_requirements`.
  [[nodiscard]] const std::vector<std::string>& spaces() const { return spaces_; }

 private:
  static constexpr std::string_view fixed_attribute = "regraft.fixed_offset";

  void add(value owner, std::vector<value>& found) {
    if (traits::is_ambient(ir_, owner)) return;
    const storage_kind kind = traits::storage_of(ir_, owner).kind;
    if (kind != storage_kind::allocation && kind != storage_kind::unknown) return;
    const std::optional<buffer_facts> facts = traits::buffer_info(ir_, owner);
    if (!facts) return;
    if (std::ranges::count(spaces_, facts->memory_space) == 0) spaces_.push_back(facts->memory_space);
    const auto space =
        static_cast<std::uint32_t>(std::ranges::find(spaces_, facts->memory_space) - spaces_.begin());
    entry& made = entries_[found.emplace_back(owner)];
    made = {{facts->alignment, std::nullopt, space}, sizes_(owner), kind == storage_kind::allocation};
    if (sizes_.is_guessed(owner)) made.cause = unplaced::unknown_size;
    if (!facts->is_placeable) made.cause = unplaced::not_placeable;
  }

  bool read_fixed_offset(value owner) {
    const std::optional<op> maker = ir_.defining_op(owner);
    const auto fixed = maker ? traits::attribute_value(ir_, *maker, fixed_attribute) : std::nullopt;
    if (!fixed) return true;
    const auto offset = regraft::detail::integer_in(fixed);
    if (offset >= 0 && regraft::detail::has_one_element(ir_.results(*maker)) &&
        entries_[owner].cause == unplaced::no) {
      entries_[owner].constraints.offset = static_cast<std::uint64_t>(*offset);
      return true;
    }
    tool_.error(maker, std::string{fixed_attribute} +
                           " must be a whole number from 0 up, on an op that makes one buffer of known size");
    return false;
  }

  Host& tool_;
  ir_type& ir_;
  value_sizes<Host> sizes_;
  std::vector<std::string> spaces_;
  map_of<ir_type, value, entry> entries_;
};

}  // namespace regraft::passes::detail
