// The options of a pass: what it declares, and the checked values that it runs with.
#pragma once

#include <algorithm>
#include <charconv>
#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <system_error>
#include <vector>

namespace regraft::passes {

enum class option_kind : std::uint8_t { flag, number, text, list };

struct option {
  std::string_view name;
  option_kind kind;
  std::string_view fallback;  ///< The value when the option is not given.
  std::string_view help;
};

/// Op names as a user lists them: `scf.for,arith.*`.
class name_list {
 public:
  explicit name_list(std::string_view text) {
    while (!text.empty()) {
      const auto comma = std::min(text.find(','), text.size());
      const auto item = text.substr(0, comma);
      const auto first = item.find_first_not_of(' ');
      if (first != std::string_view::npos)
        names_.emplace_back(item.substr(first, item.find_last_not_of(' ') - first + 1));
      text.remove_prefix(std::min(comma + 1, text.size()));
    }
  }

  [[nodiscard]] bool empty() const { return names_.empty(); }

  [[nodiscard]] bool matches(std::string_view name) const {
    return std::any_of(names_.begin(), names_.end(), [&](std::string_view wanted) {
      return wanted.ends_with('*') ? name.starts_with(wanted.substr(0, wanted.size() - 1)) : name == wanted;
    });
  }

 private:
  std::vector<std::string> names_;
};

/// The values of one pass's options. The getters take declared names only.
class settings {
 public:
  explicit settings(std::span<const option> declared) {
    for (const option& each : declared)
      values_[std::string{each.name}] = {each.kind, std::string{each.fallback}};
  }

  /// Gives the cause if the name is unknown or the value does not suit it. A flag with no value is true.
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
    } else if (slot.kind == option_kind::number && !parse_number(text)) {
      const bool too_large = !text.empty() && text.find_first_not_of("0123456789") == std::string_view::npos;
      return "option " + quoted + " takes a whole number" +
             (too_large ? " up to " + std::to_string(UINT64_MAX) : "") + instead;
    }
    slot.text = text;
    slot.given = true;
    return std::nullopt;
  }

  [[nodiscard]] bool given(std::string_view name) const { return values_.find(name)->second.given; }
  [[nodiscard]] const std::string& text(std::string_view name) const {
    return values_.find(name)->second.text;
  }
  [[nodiscard]] bool flag(std::string_view name) const { return text(name) == "true"; }
  [[nodiscard]] name_list list(std::string_view name) const { return name_list{text(name)}; }
  /// Empty if the option was not given and has no fallback.
  [[nodiscard]] std::optional<std::uint64_t> number(std::string_view name) const {
    return parse_number(text(name));
  }

 private:
  struct entry {
    option_kind kind{};
    std::string text;
    bool given = false;
  };

  static std::optional<std::uint64_t> parse_number(std::string_view text) {
    std::uint64_t number = 0;
    const auto [stop, error] = std::from_chars(text.data(), text.data() + text.size(), number);
    return error == std::errc{} && stop == text.data() + text.size() ? std::optional{number} : std::nullopt;
  }

  std::map<std::string, entry, std::less<>> values_;
};

}  // namespace regraft::passes
