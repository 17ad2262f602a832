// The options of a pass: what it declares, and the checked values that it runs with.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <regraft/ir/sizes.hpp>
#include <regraft/passes/detail/option_text.hpp>
#include <regraft/passes/name_list.hpp>

namespace regraft::passes {

enum class option_kind : std::uint8_t { flag, number, text, list };

/// What an option's value names, so that a tool can check it against the input.
enum class option_subject : std::uint8_t {
  ops,         ///< A list names ops. The value of any other kind of option names nothing.
  attribute,   ///< An attribute that some op should have.
  dimensions,  ///< A list of `NAME=N` or `N`.
  types,       ///< A list of element types.
  functions,   ///< A list of functions.
  bytes,       ///< A number, which may end in a unit from `KB` to `TB`, or from `KiB` to `TiB`.
};

struct option {
  std::string_view name;
  option_kind kind;
  std::string_view fallback;  ///< The value when the option is not given.
  std::string_view help;
  option_subject subject = option_subject::ops;
};

/// The values of one pass's options. One that is not declared reads as empty.
class settings {
 public:
  explicit settings(std::span<const option> declared) {
    for (const option& each : declared)
      values_[std::string{each.name}] = {each.kind, each.subject, std::string{each.fallback},
                                         std::string{each.fallback}};
  }

  /// Returns an error message if the name is unknown or the value does not suit it. A flag with no value is
  /// true. The first use of a list replaces its default, and later ones add to it.
  [[nodiscard]] std::optional<std::string> set(std::string_view name, std::string_view text) {
    const auto found = values_.find(name);
    const std::string quoted = std::string{"'"}.append(name).append("'");
    if (found == values_.end()) return "unknown option " + quoted;
    entry& slot = found->second;
    const std::string instead = std::string{", not '"}.append(text).append("'");
    if (slot.kind == option_kind::flag) {
      if (text.empty() || text == "1") text = "true";
      if (text == "0") text = "false";
      if (text != "true" && text != "false") return "option " + quoted + " takes true or false" + instead;
    } else if (slot.subject == option_subject::bytes) {
      if (!detail::parse_bytes(text))
        return "option " + quoted + " takes a whole number of bytes, such as 4096, 8GB or 512MiB" + instead;
    } else if (slot.kind == option_kind::number && !detail::parse_number(text)) {
      const bool too_large = !text.empty() && text.find_first_not_of("0123456789") == std::string_view::npos;
      return "option " + quoted + " takes a whole number" +
             (too_large ? " up to " + std::to_string(UINT64_MAX) : "") + instead;
    }
    std::string whole = slot.kind == option_kind::list && slot.given ? slot.text + ',' : std::string{};
    whole.append(text);
    if (dimension_values checked; slot.subject == option_subject::dimensions) {
      if (const auto cause = detail::read_dimensions(whole, checked))
        return "option " + quoted + " " + *cause;
    }
    slot.text = std::move(whole);
    slot.given = true;
    return std::nullopt;
  }

  [[nodiscard]] bool given(std::string_view name) const { return entry_of(name).given; }
  [[nodiscard]] const std::string& text(std::string_view name) const { return entry_of(name).text; }
  [[nodiscard]] bool flag(std::string_view name) const { return text(name) == "true"; }
  /// If the user gave only exclusions, they are applied to the option's default, if it has one.
  [[nodiscard]] name_list list(std::string_view name) const {
    const entry& slot = entry_of(name);
    const name_list names{slot.text};
    return names.only_excludes() ? name_list{slot.fallback + ',' + slot.text} : names;
  }
  /// Empty if the option was not given and has no fallback.
  [[nodiscard]] std::optional<std::uint64_t> number(std::string_view name) const {
    const entry& slot = entry_of(name);
    return slot.subject == option_subject::bytes ? detail::parse_bytes(slot.text)
                                                 : detail::parse_number(slot.text);
  }
  /// The bindings in an option whose subject is `dimensions`.
  [[nodiscard]] dimension_values dimensions(std::string_view name) const {
    dimension_values bound;
    detail::read_dimensions(text(name), bound);
    return bound;
  }

  /// Whether the pass is to say what it does and what it leaves alone.
  [[nodiscard]] bool is_reporting() const { return flag("explain") || flag("dry-run"); }

 private:
  friend class name_check;

  /// Each list of ops or functions that the user gave, as given, with the name of its option.
  [[nodiscard]] std::vector<std::pair<std::string, name_list>> given_lists() const {
    std::vector<std::pair<std::string, name_list>> lists;
    for (const auto& [name, slot] : values_) {
      if (slot.kind == option_kind::list && slot.given && slot.subject != option_subject::dimensions &&
          slot.subject != option_subject::types)
        lists.emplace_back(name, name_list{slot.text});
    }
    return lists;
  }
  [[nodiscard]] std::vector<std::string> lists_of_functions() const {
    std::vector<std::string> names;
    for (const auto& [name, slot] : values_) {
      if (slot.subject == option_subject::functions && slot.given) names.push_back(name);
    }
    return names;
  }

  /// Each name of an attribute that the user gave, with the name of its option.
  [[nodiscard]] std::vector<std::pair<std::string, std::string>> given_attributes() const {
    std::vector<std::pair<std::string, std::string>> attributes;
    for (const auto& [name, slot] : values_) {
      if (slot.subject == option_subject::attribute && !slot.text.empty())
        attributes.emplace_back(name, slot.text);
    }
    return attributes;
  }

  struct entry {
    option_kind kind{};
    option_subject subject = option_subject::ops;
    std::string fallback;
    std::string text;
    bool given = false;
  };

  [[nodiscard]] const entry& entry_of(std::string_view name) const {
    const auto found = values_.find(name);
    return found != values_.end() ? found->second : undeclared_;
  }

  std::map<std::string, entry, std::less<>> values_;
  entry undeclared_;
};

}  // namespace regraft::passes
