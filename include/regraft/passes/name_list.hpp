// Op names as a user lists them.
#pragma once

#include <algorithm>
#include <cstddef>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace regraft::passes {

/// `scf.for,arith.*,!arith.divsi`. A final `*` stands for any ending, and `!` leaves ops out.
///
/// The order does not matter: of the items that fit a name the most exact decides, and `!` wins a tie. A list
/// that only leaves ops out takes all others.
class name_list {
 public:
  explicit name_list(std::string_view text) {
    while (!text.empty()) {
      const auto comma = std::min(text.find(','), text.size());
      add(trimmed(text.substr(0, comma)));
      text.remove_prefix(std::min(comma + 1, text.size()));
    }
  }

  [[nodiscard]] bool empty() const { return items_.empty(); }

  [[nodiscard]] bool matches(std::string_view name) const {
    const item* decisive = nullptr;
    for (const item& each : items_) {
      if (each.fits(name) && (decisive == nullptr || rank(each) > rank(*decisive))) decisive = &each;
    }
    return decisive != nullptr ? !decisive->excludes : only_excludes();
  }

 private:
  friend class name_check;
  friend class settings;

  struct item {
    std::string text;  ///< Without `!` and `*`.
    bool is_prefix = false;
    bool excludes = false;

    [[nodiscard]] bool fits(std::string_view name) const {
      return is_prefix ? name.starts_with(text) : name == text;
    }
    [[nodiscard]] std::string spelling() const {
      return std::string{excludes ? "!" : ""}.append(text).append(is_prefix ? "*" : "");
    }
  };

  [[nodiscard]] bool only_excludes() const { return !empty() && !includes_any_; }

  static std::string_view trimmed(std::string_view text) {
    text.remove_prefix(std::min(text.find_first_not_of(' '), text.size()));
    return text.substr(0, text.find_last_not_of(' ') + 1);
  }

  static std::pair<std::size_t, bool> rank(const item& each) {
    return {each.text.size() + (each.is_prefix ? 0 : 1), each.excludes};
  }

  void add(std::string_view text) {
    if (text.empty()) return;
    const bool excludes = text.starts_with('!');
    if (excludes) text = trimmed(text.substr(1));
    const bool is_prefix = text.ends_with('*');
    if (is_prefix) text.remove_suffix(1);
    items_.push_back({std::string{text}, is_prefix, excludes});
    includes_any_ = includes_any_ || !excludes;
  }

  std::vector<item> items_;
  bool includes_any_ = false;
};

}  // namespace regraft::passes
