// The interpreter's state, and the ops that do not transfer control: arithmetic, memory, asserts, unknown
// ops.
#pragma once

#include <algorithm>
#include <charconv>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <unordered_map>
#include <utility>
#include <vector>

#include <range/v3/view/zip.hpp>

#include <regraft/reference/detail/arithmetic.hpp>
#include <regraft/reference/detail/layout.hpp>
#include <regraft/reference/detail/text.hpp>
#include <regraft/reference/execution.hpp>
#include <regraft/reference/ir.hpp>

namespace regraft::reference::detail {

using numbers = std::vector<std::int64_t>;

/// The integers that `7 : i32`, `true`, `array<i32: 1, 2>` or `dense<[1, 2]> : ...` holds. Empty for others.
inline numbers literal_integers(std::string_view text) {
  if (text.starts_with("array<")) text.remove_prefix(std::min(text.find(':'), text.size() - 1) + 1);
  if (text.starts_with("dense<")) text.remove_prefix(6);
  text = text.substr(0, text.find_first_of(":>"));
  numbers found;
  constexpr std::string_view separators = " \t\r\n,[]";
  for (auto at = text.find_first_not_of(separators); at != text.npos;
       at = text.find_first_not_of(separators, at)) {
    std::string_view word = text.substr(at, text.find_first_of(separators, at) - at);
    at += word.size();
    if (word == "true" || word == "false") word = word == "true" ? "1" : "0";
    const bool negative = word.starts_with('-');
    word.remove_prefix(negative ? 1 : 0);
    const bool hexadecimal = word.starts_with("0x");
    word.remove_prefix(hexadecimal ? 2 : 0);
    if (word.empty()) return {};
    std::uint64_t magnitude = 0;
    const auto [end, error] =
        std::from_chars(&word.front(), &word.back() + 1, magnitude, hexadecimal ? 16 : 10);
    if (error != std::errc{} || end != &word.back() + 1) return {};
    found.push_back(static_cast<std::int64_t>(negative ? 0 - magnitude : magnitude));
  }
  return found;
}

/// Every value is one number: an integer, the index of a memref, or for other types an opaque token.
class machine {
 protected:
  /// One call in progress.
  struct frame {
    std::unordered_map<const value*, std::int64_t> values;
    std::vector<std::size_t> stack_cells;
  };

  machine(const module& program, std::size_t max_steps) : program_(&program), max_steps_(max_steps) {}

  [[nodiscard]] bool running() const { return run_.end == outcome::returned; }

  void stop(outcome end, const op& at, std::string cause) {
    if (!running()) return;
    run_.end = end;
    run_.where = at.source;
    run_.cause = std::move(cause);
  }

  /// Stops the run unless that many steps are left.
  bool spend(const op& at, std::size_t steps) {
    if (steps > max_steps_ - run_.steps) {
      stop(outcome::out_of_steps, at, "more than " + std::to_string(max_steps_) + " steps");
      return false;
    }
    run_.steps += steps;
    return true;
  }

  void reject(const op& at, std::string_view fault) {
    stop(outcome::cannot_run, at, std::string{"'"}.append(at.name).append("' ").append(fault));
  }

  /// Stops the run unless `holds`.
  bool well_formed(const op& at, bool holds) {
    if (!holds) reject(at, "is malformed");
    return holds;
  }

  [[nodiscard]] std::string_view attribute_of(const op& owner, std::string_view name) const {
    return attribute_text(*program_, owner, name);
  }

  [[nodiscard]] std::string_view type_of(const value* typed) const { return program_->resolve(typed->type); }

  [[nodiscard]] integer as_integer(const value* typed, std::int64_t number) const {
    return {static_cast<std::uint64_t>(number), integer_width(type_of(typed)).value_or(64)};
  }

  numbers read_operands(const op& user) {
    numbers found;
    for (const value* const operand : user.operands) {
      const auto known = frames_.back().values.find(operand);
      if (known == frames_.back().values.end()) {
        reject(user, "uses a value that has not been computed");
        break;
      }
      found.push_back(known->second);
    }
    return found;
  }

  void bind(const op& at, const std::vector<value*>& names, std::span<const std::int64_t> values) {
    if (names.size() != values.size()) return reject(at, "passes a wrong number of values");
    for (std::size_t i = 0; i < names.size(); ++i) {
      frames_.back().values[names[i]] = as_integer(names[i], values[i]).canonical();
    }
  }

  /// Ends the life of the current frame's stack cells, except for the first `kept`.
  void release_stack(std::size_t kept) {
    std::vector<std::size_t>& owned = frames_.back().stack_cells;
    for (; owned.size() > kept; owned.pop_back()) release(cells_[owned.back()]);
  }

  /// Records something that the program cannot see into. Its results depend on its name, its inputs and
  /// the number of such events before it, so that a swap of two shows in the values too.
  void record_opaque(const op& at, event_kind kind, std::string_view name, numbers inputs) {
    std::uint64_t hash = opaque_events_++;
    const auto mix = [&hash](std::int64_t word) {
      hash = (hash + static_cast<std::uint64_t>(word) + 1) * 0x9E3779B97F4A7C15;
      hash ^= hash >> 32U;
    };
    for (const char letter : name) mix(letter);
    const std::size_t skipped = at.operands.size() - inputs.size();
    for (std::size_t i = 0; i < inputs.size(); ++i) {
      if (is_memref(at.operands[skipped + i])) {
        cell* const passed = live_cell(at, inputs[i]);
        if (passed == nullptr) return;
        inputs[i] = label(*passed);
      }
      mix(inputs[i]);
    }
    run_.effects.push_back({kind, std::string{name}, std::move(inputs)});
    numbers results;
    for (const value* const result : at.results) {
      if (is_memref(result)) return reject(at, "yields a memref whose contents are unknown");
      mix(0);
      results.push_back(static_cast<std::int64_t>(hash % 16));
    }
    bind(at, at.results, results);
  }

  /// Runs an op that has no regions or successors, and calls nothing.
  void run_plain(const op& at, const numbers& inputs) {
    if (at.name == "arith.constant" || at.name == "tf.Const") {
      const numbers literal = literal_integers(attribute_of(at, "value"));
      if (literal.size() != 1) return reject(at, "holds something other than one integer");
      return bind(at, at.results, literal);
    }
    if (at.name.starts_with("arith.")) return run_arithmetic(at, at.name.substr(6), inputs);
    if (at.name.starts_with("memref.")) return run_memory(at, at.name.substr(7), inputs);
    if (at.name == "regraft.add_in_place") return add_in_place(at, inputs);
    if (at.name == "cf.assert" || at.name == "tf.Assert") {
      if (well_formed(at, !inputs.empty()) && inputs[0] == 0) {
        const std::string_view message = attribute_of(at, "msg");
        stop(outcome::failed_assert, at, std::string{message.empty() ? at.name : message});
      }
      return;
    }
    for (const std::string_view dialect : {"scf.", "cf.", "func.", "builtin."}) {
      if (at.name.starts_with(dialect)) return unsupported(at);
    }
    record_opaque(at, event_kind::unknown_op, at.name, inputs);
  }

  void unsupported(const op& at) { reject(at, "is not supported by the interpreter"); }

  const module* program_;
  execution run_;
  std::vector<frame> frames_;

 private:
  static constexpr std::int64_t max_live_elements = std::int64_t{1} << 24U;
  static constexpr std::int64_t elements_zeroed_in_a_step = 1024;

  /// All or part of a cell.
  struct memref {
    std::size_t cell;
    layout where;
  };

  struct cell {
    numbers elements;
    bool on_stack = false;
    bool alive = true;
    std::optional<std::int64_t> label{};
  };

  [[nodiscard]] bool is_memref(const value* typed) const { return type_of(typed).starts_with("memref<"); }

  void run_arithmetic(const op& at, std::string_view name, const numbers& inputs) {
    if (at.results.size() != 1) return unsupported(at);
    const auto yield = [&](std::uint64_t bits) {
      bind(at, at.results, numbers{static_cast<std::int64_t>(bits)});
    };
    const auto operand = [&](std::size_t i) { return as_integer(at.operands[i], inputs[i]); };
    const auto is_integer = [&](const value* typed) { return integer_width(type_of(typed)).has_value(); };

    if (name == "select" && inputs.size() == 3 && is_integer(at.operands[0])) {
      return yield(operand(inputs[0] != 0 ? 1 : 2).bits);
    }
    if (!is_integer(at.results[0]) || !std::ranges::all_of(at.operands, is_integer)) return unsupported(at);
    if (inputs.size() == 1) {
      if (name == "extui" || name == "index_castui" || name == "trunci")
        return yield(operand(0).as_unsigned());
      if (name == "extsi" || name == "index_cast")
        return yield(static_cast<std::uint64_t>(operand(0).as_signed()));
    }
    if (inputs.size() != 2) return unsupported(at);
    if (name == "cmpi") {
      const numbers predicate = literal_integers(attribute_of(at, "predicate"));
      const auto holds = compare(predicate.empty() ? -1 : predicate[0], operand(0), operand(1));
      if (well_formed(at, holds.has_value())) yield(*holds ? 1 : 0);
      return;
    }
    const std::optional<computed> result = compute(name, operand(0), operand(1));
    if (!result) return unsupported(at);
    if (!result->undefined.empty()) return stop(outcome::trapped, at, std::string{result->undefined});
    yield(result->bits);
  }

  void run_memory(const op& at, std::string_view name, const numbers& inputs) {
    if (name == "alloc" || name == "alloca") return allocate(at, inputs, name == "alloca");
    if (name == "cast" || name == "memory_space_cast" || name == "assume_alignment")
      return bind(at, at.results, inputs);
    if (name != "load" && name != "store" && name != "dealloc" && name != "dim" && name != "copy")
      return make_view(at, name, inputs);
    const std::size_t first = name == "store" || name == "copy" ? 1 : 0;
    cell* const target = well_formed(at, inputs.size() > first) ? live_cell(at, inputs[first]) : nullptr;
    if (target == nullptr) return;
    const layout& where = layout_of(inputs[first]);
    const std::span<const std::int64_t> indices = std::span{inputs}.subspan(first + 1);

    if (name == "dealloc") {
      if (target->on_stack) return stop(outcome::trapped, at, "deallocation of a stack cell");
      release(*target);
    } else if (name == "dim") {
      const auto axis = position(at, {0, {{std::ssize(where.axes), 1}}}, indices);
      if (axis) bind(at, at.results, numbers{where.axes[*axis].size});
    } else if (name == "copy") {
      copy(at, inputs[0], *target, where);
    } else if (const auto element = position(at, where, indices);
               element && is_inside(at, *target, *element)) {
      if (name == "store") return store(*target, *element, inputs[0]);
      bind(at, at.results, numbers{target->elements[*element]});
    }
  }

  /// It touches no memory, so the cell may be dead.
  void make_view(const op& at, std::string_view name, const numbers& inputs) {
    const auto read = name == "subview"            ? &view_reader::subview
                      : name == "reinterpret_cast" ? &view_reader::reinterpret
                      : name == "expand_shape"     ? &view_reader::expand
                      : name == "collapse_shape"   ? &view_reader::collapse
                      : name == "transpose"        ? &view_reader::transpose
                                                   : nullptr;
    if (read == nullptr) return unsupported(at);
    if (!well_formed(at, !inputs.empty() && at.results.size() == 1) || !is_allocated(at, inputs[0])) return;
    const memref& source = memrefs_[static_cast<std::size_t>(inputs[0])];
    view_reader reader{*program_, at, source.where, std::span{inputs}.subspan(1)};
    std::optional<layout> made = (reader.*read)();
    if (!made) return reject(at, "is malformed");
    if (std::ranges::any_of(made->axes, [](const layout::axis& each) { return each.size < 0; }))
      return stop(outcome::trapped, at, "a view of a negative size");
    bind(at, at.results, numbers{std::ssize(memrefs_)});
    memrefs_.push_back({source.cell, std::move(*made)});
  }

  void copy(const op& at, std::int64_t from, cell& target, const layout& where) {
    const cell* const source = live_cell(at, from);
    if (source == nullptr) return;
    const layout& origin = layout_of(from);
    if (!std::ranges::equal(origin.axes, where.axes, {}, &layout::axis::size, &layout::axis::size))
      return stop(outcome::trapped, at, "copy between unequal shapes");
    const std::size_t count = where.element_count();
    if (!spend(at, count)) return;
    for (std::size_t i = 0; i < count; ++i) {
      if (!is_inside(at, *source, origin.position(i)) || !is_inside(at, target, where.position(i))) return;
      store(target, where.position(i), source->elements[origin.position(i)]);
    }
  }

  /// Adds its second operand to each element of its first, and gives that.
  void add_in_place(const op& at, const numbers& inputs) {
    cell* const target = well_formed(at, inputs.size() == 2) ? live_cell(at, inputs[0]) : nullptr;
    if (target == nullptr) return;
    const layout& where = layout_of(inputs[0]);
    const std::size_t count = where.element_count();
    if (!spend(at, count)) return;
    for (std::size_t i = 0; i < count; ++i) {
      const std::size_t element = where.position(i);
      if (!is_inside(at, *target, element)) return;
      const auto sum =
          static_cast<std::uint64_t>(target->elements[element]) + static_cast<std::uint64_t>(inputs[1]);
      store(*target, element, as_integer(at.operands[1], static_cast<std::int64_t>(sum)).canonical());
    }
    bind(at, at.results, std::span{inputs}.first(1));
  }

  /// A new cell holds zeros.
  void allocate(const op& at, const numbers& sizes, bool on_stack) {
    if (!well_formed(at, at.results.size() == 1 && is_memref(at.results[0]))) return;
    std::string_view type = type_of(at.results[0]).substr(std::string_view{"memref<"}.size());
    numbers extents;
    std::size_t given = 0;
    std::int64_t count = 1;
    while (!type.empty() && type.find_first_of("?0123456789") == 0) {
      const std::string_view word = type.substr(0, type.find('x'));
      type.remove_prefix(std::min(word.size() + 1, type.size()));
      const numbers extent =
          word == "?" && given < sizes.size() ? numbers{sizes[given++]} : literal_integers(word);
      if (!well_formed(at, extent.size() == 1)) return;
      if (extent[0] < 0) return stop(outcome::trapped, at, "allocation of a negative size");
      count = std::min(count, max_live_elements + 1) * std::min(extent[0], max_live_elements + 1);
      extents.push_back(extent[0]);
    }
    if (count > max_live_elements - live_elements_) {
      return stop(outcome::out_of_steps, at,
                  "more than " + std::to_string(max_live_elements) + " live elements");
    }
    if (!spend(at, static_cast<std::size_t>(count / elements_zeroed_in_a_step))) return;
    live_elements_ += count;
    if (on_stack) frames_.back().stack_cells.push_back(cells_.size());
    bind(at, at.results, numbers{std::ssize(memrefs_)});
    memrefs_.push_back({cells_.size(), {}});
    memrefs_.back().where.append(extents, 1);
    cells_.push_back({.elements = numbers(static_cast<std::size_t>(count)), .on_stack = on_stack});
  }

  void release(cell& dying) {
    dying.alive = false;
    live_elements_ -= std::ssize(std::exchange(dying.elements, {}));
  }

  bool is_allocated(const op& at, std::int64_t number) {
    const bool known = number >= 0 && number < std::ssize(memrefs_);
    if (!known) reject(at, "uses a memref that the program did not allocate");
    return known;
  }

  [[nodiscard]] const layout& layout_of(std::int64_t number) const {
    return memrefs_[static_cast<std::size_t>(number)].where;
  }

  cell* live_cell(const op& at, std::int64_t number) {
    if (!is_allocated(at, number)) return nullptr;
    cell& found = cells_[memrefs_[static_cast<std::size_t>(number)].cell];
    if (found.alive) return &found;
    stop(outcome::trapped, at,
         found.on_stack ? "use of a stack cell after its scope" : "use of a freed cell");
    return nullptr;
  }

  std::optional<std::size_t> position(const op& at, const layout& where,
                                      std::span<const std::int64_t> indices) {
    if (!well_formed(at, indices.size() == where.axes.size())) return std::nullopt;
    std::size_t total = where.offset;
    for (const auto [index, axis] : ranges::views::zip(indices, where.axes)) {
      if (index < 0 || index >= axis.size) {
        stop(outcome::trapped, at, "index " + std::to_string(index) + " is out of bounds");
        return std::nullopt;
      }
      total += static_cast<std::size_t>(index) * axis.stride;
    }
    return total;
  }

  bool is_inside(const op& at, const cell& target, std::size_t element) {
    if (element >= target.elements.size()) stop(outcome::trapped, at, "a view reaches outside its cell");
    return element < target.elements.size();
  }

  std::int64_t label(cell& seen) {
    if (!seen.label) seen.label = labels_++;
    return *seen.label;
  }

  void store(cell& target, std::size_t element, std::int64_t number) {
    target.elements[element] = number;
    run_.effects.push_back(
        {event_kind::store, "store", {label(target), static_cast<std::int64_t>(element), number}});
  }

  std::size_t max_steps_;
  std::vector<cell> cells_;
  std::vector<memref> memrefs_;
  std::int64_t live_elements_ = 0;
  std::int64_t labels_ = 0;
  std::uint64_t opaque_events_ = 0;
};

}  // namespace regraft::reference::detail
