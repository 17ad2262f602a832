// Rules for constraints as data: what each kind of op needs of its operands, found by the op's name.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <unordered_map>

#include <regraft/analysis/constraints.hpp>

namespace regraft {

/// How an op's results relate to its operands and regions, beyond the patterns of its rule.
enum class rule_form : std::uint8_t {
  plain,
  /// The first result's shape is the broadcast of the operands whose shapes it needs.
  broadcast,
  /// Result `i` is operand `i`.
  pairwise,
  /// Destination-passing style: the last operands, one for each result, have the results' shapes.
  destination,
  /// A conditional: one region runs, chosen by the operands that have no value-flow link.
  choice,
  /// A loop whose carried values have value-flow links. The other operands and yields decide how often it
  /// runs.
  loop,
  /// Like ONNX's Loop. It takes a trip count, a condition and carried values. Its body takes the same, and
  /// yields a condition, the carried values, and values that are stacked into the remaining results.
  stacking_loop,
  /// Like ONNX's Scan. Its body runs once for each slice of the operands that it does not carry, and yields
  /// the results.
  slicing_loop,
  /// A select. The first operand picks between the others: element by element, or as a whole if it is a
  /// scalar.
  selection,
};

/// What an op must know of its operands. A *pattern* has a letter for each operand: `-` for nothing, or `r`,
/// `s` or `v` for its rank, shape or value. The last letter serves all further operands. An empty pattern
/// means that no knowledge of the operands is enough, as for the value of a random number.
///
/// The patterns are not copied, so use string literals. `shape` must ask for at least as much as `rank`, and
/// `value` for at least as much as `shape`.
struct constraint_rule {
  /// What must be known of the operands to know the results' ranks, shapes and values.
  std::string_view rank = "v";
  std::string_view shape = "v";
  std::string_view value = "v";
  rule_form form = rule_form::plain;
  /// A back end can constant-fold the op, so it may be used to compute sizes.
  bool folds = false;
  /// The results' shapes depend on the contents of the data, and not just on operands that give sizes.
  bool data_dependent = false;
  /// The `value` pattern holds only for an op whose effects read nothing.
  bool may_read_state = false;
};

/// The rules that most ops have.
namespace common_rules {

/// Its operands have one shape, or are broadcast to one.
inline constexpr constraint_rule elementwise{
    .rank = "r", .shape = "s", .form = rule_form::broadcast, .folds = true};
/// It has the shape of its first operand, and is too costly to fold: a normalisation, a scatter.
inline constexpr constraint_rule like_first{.rank = "r-", .shape = "s-", .form = rule_form::broadcast};
/// It moves elements, and its shape follows from its operands' shapes: a transpose, a gather.
inline constexpr constraint_rule rearranging{.rank = "r", .shape = "s", .folds = true};
/// Its shape follows from its operands' shapes, and it is too costly to fold: a convolution.
inline constexpr constraint_rule from_shapes{.rank = "r", .shape = "s"};
/// It keeps the rank of its first operand, and the others give sizes: a slice.
inline constexpr constraint_rule resizing{.rank = "r-", .shape = "sv", .folds = true};
/// Its shape is fixed by its type or its attributes.
inline constexpr constraint_rule fixed_shape{.rank = "-", .shape = "-", .folds = true};
/// It gives the extents of its first operand.
inline constexpr constraint_rule shape_query{.rank = "-", .shape = "r-", .value = "s-", .folds = true};
/// It gives one number from the shape of its first operand. Any other operand picks the dimension.
inline constexpr constraint_rule size_query{.rank = "-", .shape = "-", .value = "sv", .folds = true};

}  // namespace common_rules

/// Finds a rule by an op's name, in constant time. The headers in <regraft/rules/> fill one in.
class constraint_table {
 public:
  /// Sets the rule of the op named `prefix` + word, for each space-separated word of `names`, and replaces
  /// any earlier rule. The word `*` stands for every op of a dialect, such as `arith.`, that has no rule by
  /// name.
  constraint_table& add(std::string_view prefix, std::string_view names, const constraint_rule& rule) {
    while (!names.empty()) {
      const std::string_view name = names.substr(0, names.find(' '));
      if (name == "*") {
        dialects_[std::string{prefix}] = rule;
      } else if (!name.empty()) {
        ops_[std::string{prefix}.append(name)] = rule;
      }
      names.remove_prefix(std::min(name.size() + 1, names.size()));
    }
    return *this;
  }

  /// The rule of the op with this name, or null if there is none.
  [[nodiscard]] const constraint_rule* find(std::string_view name) const {
    if (const auto found = ops_.find(name); found != ops_.end()) return &found->second;
    const auto found = dialects_.find(name.substr(0, name.find('.') + 1));
    return found != dialects_.end() ? &found->second : nullptr;
  }

 private:
  struct name_hash : std::hash<std::string_view> {
    using is_transparent = void;
  };
  using rules_by_name = std::unordered_map<std::string, constraint_rule, name_hash, std::equal_to<>>;

  rules_by_name ops_;
  rules_by_name dialects_;
};

namespace detail {

/// The pattern must not be empty. A letter that is none of the four asks for the value, which is safe.
constexpr constraint need_in(std::string_view pattern, std::size_t operand) {
  const std::size_t level = std::string_view{"-rs"}.find(pattern[std::min(operand, pattern.size() - 1)]);
  return level != std::string_view::npos ? static_cast<constraint>(level) : constraint::value;
}

}  // namespace detail
}  // namespace regraft
