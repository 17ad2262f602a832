// Reads element types and the values of attributes from MLIR's text, so that both adapters give one answer.
#pragma once

#include <algorithm>
#include <charconv>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <system_error>
#include <type_traits>
#include <utility>

#include <regraft/adapters/detail/mlir_rules/dialects.hpp>
#include <regraft/ir/attribute_contents.hpp>

namespace regraft::detail::mlir_rules {

/// Names the back end of a function or a wrapper.
inline constexpr std::string_view backend_attribute = "regraft.backend";

/// The text has no aliases. Spaces outside strings are dropped, since only one of the printers writes them.
inline std::string without_spaces(std::string_view text) {
  std::string kept;
  bool in_string = false;
  for (const char each : text) {
    if (each == '"') in_string = !in_string;
    if (in_string || each != ' ') kept += each;
  }
  return kept;
}

/// Takes the text up to the first comma or closing bracket that is outside all brackets and strings.
inline std::string_view take_balanced(std::string_view& text) {
  std::size_t end = 0;
  for (std::size_t depth = 0; end < text.size(); ++end) {
    const char each = text[end];
    const bool closes =
        each == ']' || each == ')' || each == '}' || (each == '>' && (end == 0 || text[end - 1] != '-'));
    if (depth == 0 && (closes || each == ',')) break;
    if (each == '"') end = std::min(text.find('"', end + 1), text.size() - 1);
    if (each == '<' || each == '[' || each == '(' || each == '{') ++depth;
    if (closes) --depth;
  }
  const std::string_view taken = text.substr(0, end);
  text.remove_prefix(std::min(end + 1, text.size()));
  return taken;
}

/// What is left of a type without the tensors, memrefs and vectors around it.
inline std::string element_type_in(std::string_view type) {
  const std::string text = without_spaces(type);
  std::string_view rest = text;
  while (rest.starts_with("tensor<") || rest.starts_with("memref<") || rest.starts_with("vector<")) {
    rest.remove_prefix(rest.find('<') + 1);
    rest.remove_prefix(std::min(rest.find_first_not_of("0123456789?*[]x"), rest.size()));
  }
  return std::string{take_balanced(rest)};
}

/// Whether some value may have this element type. A dialect may have any.
inline bool is_element_type(std::string_view name) {
  constexpr std::string_view named =
      "bf16 f16 f32 f64 f80 f128 tf32 f4E2M1FN f6E2M3FN f6E3M2FN f8E3M4 f8E4M3 f8E4M3B11FNUZ f8E4M3FN "
      "f8E4M3FNUZ f8E5M2 f8E5M2FNUZ f8E8M0FNU index none";
  const std::size_t stem = name.find_last_not_of("0123456789") + 1;
  return (stem < name.size() && has_word("i si ui", name.substr(0, stem))) || has_word(named, name) ||
         name.starts_with('!') || name.starts_with('(') || name.starts_with("complex<") ||
         name.starts_with("tuple<");
}

template <class Number>
  requires std::is_arithmetic_v<Number>
std::optional<attribute_contents::item> number_in(std::string_view text) {
  Number number{};
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  if (error != std::errc{} || end != text.data() + text.size()) return std::nullopt;
  return number;
}

/// `text` may name its own type, and otherwise has `type`. What is no number or string stays as it is
/// printed.
inline attribute_contents::item item_in(std::string_view text, std::string_view type) {
  if (text == "true" || text == "unit") return std::int64_t{1};
  if (text == "false") return std::int64_t{0};
  if (text.starts_with('"')) return std::string{text.substr(1, text.rfind('"') - 1)};
  const std::string_view digits = text.substr(0, text.find(':'));
  if (digits.size() < text.size()) type = text.substr(digits.size() + 1);
  auto number = number_in<std::int64_t>(digits);
  if (!number) number = type.empty() || type == "f64" ? number_in<double>(digits) : number_in<float>(digits);
  return number ? std::move(*number) : std::string{text};
}

/// A splat is spelt out if it has one dimension, as the strides of a convolution do, and is otherwise a
/// scalar.
inline attribute_contents splat_contents(attribute_contents::item item, std::string_view type) {
  constexpr std::int64_t longest = 1024;
  type.remove_prefix(type.find('<') + 1);
  const std::size_t end = std::min(type.find('x'), type.size());
  const auto count = number_in<std::int64_t>(type.substr(0, end));
  const bool has_one_dimension = count && type.substr(end).find_first_of("0123456789") != 1;
  if (!has_one_dimension || std::get<std::int64_t>(*count) > longest) return {{std::move(item)}};
  attribute_contents list{.is_list = true};
  list.items.assign(static_cast<std::size_t>(std::max<std::int64_t>(std::get<std::int64_t>(*count), 0)),
                    item);
  return list;
}

/// Lists are `[a, b]`, `array<i64: a, b>` and `dense<[a, b]> : tensor<2xi64>`.
inline attribute_contents contents_in(std::string_view printed) {
  const std::string text = without_spaces(printed);
  std::string_view rest = text;
  std::string type;
  if (rest.starts_with("dense<")) {
    rest.remove_prefix(rest.find('<') + 1);
    const std::string_view elements = take_balanced(rest);
    type = element_type_in(rest.substr(rest.empty() ? 0 : 1));
    if (!elements.empty() && !elements.starts_with('[')) return splat_contents(item_in(elements, type), rest);
    rest = elements.substr(elements.empty() ? 0 : 1);
  } else if (rest.starts_with("array<")) {
    rest.remove_prefix(rest.find('<') + 1);
    type = rest.substr(0, rest.find_first_of(":>"));
    rest.remove_prefix(std::min(type.size() + 1, rest.size()));
  } else if (rest.starts_with('[')) {
    rest.remove_prefix(1);
  } else {
    return {{item_in(rest, {})}};
  }
  attribute_contents list{.is_list = true};
  for (auto next = take_balanced(rest); !next.empty(); next = take_balanced(rest))
    list.items.push_back(item_in(next, type));
  return list;
}

}  // namespace regraft::detail::mlir_rules
