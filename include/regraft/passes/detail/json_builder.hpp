// Builds JSON values of numbers, names, lists and objects.
#pragma once

#include <concepts>
#include <cstdint>
#include <optional>
#include <ranges>
#include <string>
#include <string_view>
#include <utility>

#include <regraft/passes/json_value.hpp>

namespace regraft::passes::detail {

template <class Host>
concept writes_json = requires(Host& tool, const json_value& document) {
  { tool.json_text(document) } -> std::convertible_to<std::string>;
};

namespace json {

inline json_value number(std::optional<std::uint64_t> count) {
  return count ? json_value{*count} : json_value{};
}

inline json_value text(std::string_view bytes) { return {std::string{bytes}}; }

inline json_value text_or_null(std::string_view bytes) { return bytes.empty() ? json_value{} : text(bytes); }

template <std::ranges::input_range Items, std::invocable<std::ranges::range_reference_t<Items>> Entry>
json_value list(Items&& items, Entry entry) {
  json_value::list all;
  for (auto&& item : items) all.push_back(entry(item));
  return {std::move(all)};
}

/// A braced list of fields would copy each of them, and some hold the whole program.
class object {
 public:
  object&& with(std::string_view key, json_value field) && {
    fields_.push_back({key, std::move(field)});
    return std::move(*this);
  }
  explicit(false) operator json_value() && { return {std::move(fields_)}; }

 private:
  json_value::object fields_;
};

}  // namespace json
}  // namespace regraft::passes::detail
