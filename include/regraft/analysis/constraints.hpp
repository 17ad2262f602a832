// The ready-made lattice of what must be known about a value at compile time.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <regraft/analysis/propagate.hpp>
#include <regraft/ir/detail/exits.hpp>

namespace regraft {

/// What must be known of a value at compile time. Each level includes the ones before it.
enum class constraint : std::uint8_t { none, rank, shape, value };

constexpr std::string_view to_string(constraint level) {
  constexpr std::array<std::string_view, 4> names{"none", "rank", "shape", "value"};
  return names[static_cast<std::size_t>(level)];
}

/// Reads `rank`, `shape` or `value`.
constexpr std::optional<constraint> parse_constraint(std::string_view name) {
  for (const constraint level : {constraint::rank, constraint::shape, constraint::value}) {
    if (name == to_string(level)) return level;
  }
  return std::nullopt;
}

/// The lattice has no top, because no knowledge of its operands determines the results of an unknown op.
struct constraint_lattice {
  using fact = constraint;
  static constraint join(constraint a, constraint b) { return std::max(a, b); }
};

namespace detail {

template <readable_ir Ir>
bool type_meets(Ir& ir, value_t<Ir> value, constraint level) {
  return level == constraint::none || (level == constraint::rank && ir_traits<Ir>::has_rank(ir, value)) ||
         (level == constraint::shape && ir_traits<Ir>::has_static_shape(ir, value));
}

}  // namespace detail

/// A `constraint_lattice` that drops a constraint which the value's type already meets.
template <readable_ir Ir>
class resolving_constraint_lattice : public constraint_lattice {
 public:
  explicit resolving_constraint_lattice(Ir& ir) : ir_(&ir) {}

  [[nodiscard]] constraint resolve(value_t<Ir> value, constraint level) const {
    return detail::type_meets(*ir_, value, level) ? constraint::none : level;
  }

 private:
  Ir* ir_;
};

template <names_handles Ir>
using constraint_map_t = fact_map_t<Ir, constraint>;

/// An error: the attribute of this result is not `rank`, `shape` or `value`.
struct unknown_constraint {
  std::size_t result = 0;
  std::string text;
};

/// Constrains the values at every return of the function, to the level that `attribute` of each result names.
/// If a level is unknown, it returns that and changes nothing.
template <readable_ir Ir>
[[nodiscard]] std::optional<unknown_constraint> constrain_returns(Ir& ir, region_t<Ir> function,
                                                                  std::string_view attribute,
                                                                  constraint_map_t<Ir>& constraints) {
  using traits = ir_traits<Ir>;
  std::vector<std::pair<value_t<Ir>, constraint>> wanted;
  for (const block_t<Ir> block : traits::blocks(ir, function)) {
    const auto exit = detail::exit_of(ir, block);
    if (!exit || (exit->op && !traits::is_return(ir, *exit->op))) continue;
    std::size_t index = 0;
    for (const value_t<Ir> value : detail::values_at(ir, *exit)) {
      if (auto text = traits::result_attribute_text(ir, function, index, attribute)) {
        const auto level = parse_constraint(*text);
        if (!level) return unknown_constraint{index, std::move(*text)};
        if (!traits::is_ambient(ir, value)) wanted.emplace_back(value, *level);
      }
      ++index;
    }
  }
  for (const auto& [value, level] : wanted) constraints.set(value, std::max(constraints.at(value), level));
  return std::nullopt;
}

}  // namespace regraft
