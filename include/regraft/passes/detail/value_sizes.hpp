// The sizes of values as a pass sees them, and the options that give bytes or dimensions.
#pragma once

#include <algorithm>
#include <bit>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <limits>
#include <memory>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <regraft/ir/handle_map.hpp>
#include <regraft/ir/sizes.hpp>
#include <regraft/ir/walk.hpp>
#include <regraft/passes/detail/reporting.hpp>

namespace regraft::passes::detail {

inline constexpr option dim_option{.name = "dim",
                                   .kind = option_kind::list,
                                   .fallback = "",
                                   .help = "Extents of dynamic dimensions: NAME=N for one, N for all others",
                                   .subject = option_subject::dimensions};

inline constexpr option alignment_option{"alignment", option_kind::number, "64",
                                         "Of every buffer in an arena, in bytes: a power of two"};

/// Empty, after an error, if it is no power of two.
template <host Host>
std::optional<std::uint64_t> checked_alignment(Host& tool, const settings& options) {
  const std::optional<std::uint64_t> alignment = options.number(alignment_option.name);
  if (!alignment || std::has_single_bit(*alignment)) return alignment.value_or(1);
  tool.error(std::nullopt, "option 'alignment' takes a power of two, not " + std::to_string(*alignment));
  return std::nullopt;
}

inline std::size_t bytes_of(const settings& options, std::string_view name) {
  return static_cast<std::size_t>(std::min<std::uint64_t>(options.number(name).value_or(0), unlimited));
}

template <class Host>
concept host_knows_sizes = requires(Host& tool, value_t<ir_t<Host>> value, const dimension_values& bound) {
  { tool.size_in_bytes(value, bound) } -> std::convertible_to<std::optional<std::uint64_t>>;
};

template <class Host>
concept host_has_size_of = requires(Host& tool, value_t<ir_t<Host>> value) { tool.size_of(value); };

template <class Host>
concept has_sizes = host_knows_sizes<Host> || host_has_size_of<Host> || supplies::size_in_bytes<ir_t<Host>>;

enum class sized_values : bool { results, results_and_arguments };

/// The size of every result in the program, with a guess for each that is unknown. Moves leave it valid.
template <host Host>
class value_sizes {
  using ir_type = ir_t<Host>;
  using value = value_t<ir_type>;
  using name_set = std::set<std::string, std::less<>>;

 public:
  /// Warns of each name in `dim` that no dimension has.
  value_sizes(Host& tool, const settings& options, sized_values which = sized_values::results)
      : tool_(tool), bound_(options.dimensions(dim_option.name)) {
    const auto asked = std::make_shared<name_set>();  // The host may keep a copy of the bindings.
    dimension_values observed = bound_;
    observed.observe([asked](std::string_view name) { asked->emplace(name); });
    read_sizes(observed, which);
    names_ = *asked;
    warn_of_stray_names();
    guess_the_rest();
  }

  [[nodiscard]] std::size_t operator()(value v) const {
    const entry* const found = sizes_.find(v);
    const std::uint64_t bytes = found != nullptr ? found->bytes : 0;
    return static_cast<std::size_t>(std::min<std::uint64_t>(bytes, std::numeric_limits<std::size_t>::max()));
  }

  [[nodiscard]] bool is_guessed(value v) const {
    const entry* const found = sizes_.find(v);
    return found != nullptr && found->is_guess;
  }

  /// In program order, with any arguments last.
  [[nodiscard]] std::span<const value> guessed() const { return guessed_; }

  [[nodiscard]] bool has_unbound_dimension() const {
    return std::ranges::any_of(names_, [&](const std::string& name) { return !bound_.find(name); });
  }

  /// A message about these values, which are among the `guessed` ones and at least one. It says how to bind
  /// the dimensions that are still unbound.
  [[nodiscard]] std::string doubt(std::span<const value> values) const {
    std::string subject = std::to_string(values.size()) + (values.size() == 1 ? " value" : " values");
    if constexpr (requires {
                    { tool_.value_name(values.front()) } -> std::convertible_to<std::string_view>;
                  }) {
      subject = detail::in_quotes(tool_.value_name(values.front()));
      if (values.size() > 1)
        subject.append(" and of ").append(std::to_string(values.size() - 1)).append(" more");
    }
    std::vector<std::string> wanted;
    for (const std::string& name : names_) {
      if (!bound_.find(name)) wanted.push_back(name.empty() ? "dim=N" : "dim=" + name + "=N");
    }
    return "the size of " + subject + " is unknown" +
           (wanted.empty() ? "" : "; bind dimensions with " + detail::in_words(wanted));
  }

 private:
  static constexpr std::uint64_t guessed_extent = 64;
  static constexpr std::uint64_t guessed_bytes = 8;

  struct entry {
    std::uint64_t bytes = 0;
    bool is_guess = false;
  };

  std::optional<std::uint64_t> ask(value v, const dimension_values& dimensions) {
    if constexpr (host_knows_sizes<Host>) {
      return tool_.size_in_bytes(v, dimensions);
    } else if constexpr (host_has_size_of<Host>) {
      return tool_.size_of(v);
    } else {
      return ir_traits<ir_type>::size_in_bytes(tool_.ir(), v, dimensions);
    }
  }

  void read_size(value v, const dimension_values& dimensions) {
    const std::optional<std::uint64_t> size = ask(v, dimensions);
    sizes_[v] = {size.value_or(0), !size};
    if (!size) guessed_.push_back(v);
  }

  void read_sizes(const dimension_values& dimensions, sized_values which) {
    ir_type& ir = tool_.ir();
    regraft::walk(ir, whole_program, [&](op_t<ir_type> op) {
      for (const value result : ir.results(op)) {
        if (!ir_traits<ir_type>::is_ambient(ir, result)) read_size(result, dimensions);
      }
    });
    // No peak counts an argument, but a dimension may be named there alone.
    if (which == sized_values::results && bound_.bindings().empty()) return;
    regraft::walk_regions(ir, whole_program, [&](region_t<ir_type> region) {
      for (const block_t<ir_type> block : ir_traits<ir_type>::blocks(ir, region)) {
        for (const value argument : ir.arguments(block)) {
          if (which == sized_values::results) {
            ask(argument, dimensions);
          } else {
            read_size(argument, dimensions);
          }
        }
      }
    });
  }

  void warn_of_stray_names() {
    std::vector<std::string> known;
    for (const std::string& name : names_) {
      if (!name.empty()) known.push_back(detail::in_quotes(name));
    }
    std::string advice = known.empty() ? "" : "; it has " + detail::in_words(known);
    if (names_.contains("")) advice += "; dim=N binds those that have no name";
    for (const auto& [name, extent] : bound_.bindings()) {
      if (name.empty() || names_.contains(name)) continue;
      detail::warn(tool_, std::nullopt,
                   "option 'dim': the input has no dimension " + detail::in_quotes(name) + advice);
    }
  }

  /// One extent for all that are unbound keeps the values that share them in proportion.
  void guess_the_rest() {
    dimension_values assumed = bound_;
    if (!assumed.find({})) assumed.bind({}, guessed_extent);
    for (const value v : guessed_) {
      if constexpr (host_has_size_of<Host>) {
        sizes_[v].bytes = tool_.size_of(v);
      } else {
        std::optional<std::uint64_t> guess = ask(v, assumed);
        if (host_knows_sizes<Host> && !guess)
          guess = ir_traits<ir_type>::size_in_bytes(tool_.ir(), v, assumed);
        sizes_[v].bytes = guess.value_or(guessed_bytes);
      }
    }
  }

  Host& tool_;
  dimension_values bound_;
  name_set names_;  // Of the program's dynamic dimensions.
  map_of<ir_type, value, entry> sizes_;
  std::vector<value> guessed_;
};

}  // namespace regraft::passes::detail
