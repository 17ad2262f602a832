// Op names as a user lists them.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <regraft/passes/detail/option_text.hpp>

namespace regraft::passes {

/// `scf.for,arith.*,!arith.divsi`. A final `*` stands for any ending, and `!` leaves ops out.
///
/// The order does not matter: if several items match a name, the most specific one decides, and `!` wins a
/// tie. A list that only leaves ops out takes all others.
class name_list {
 public:
  explicit name_list(std::string_view text) {
    while (!text.empty()) add(detail::take_item(text));
  }

  [[nodiscard]] bool empty() const { return items_.empty(); }

  [[nodiscard]] bool matches(std::string_view name) const {
    const item* const decisive = most_exact(name);
    return decisive != nullptr ? !decisive->excludes : only_excludes();
  }

  /// Whether an item without `*` matches the name, and is not overruled by a `!`.
  [[nodiscard]] bool matches_exactly(std::string_view name) const {
    const item* const decisive = most_exact(name);
    return decisive != nullptr && !decisive->excludes && !decisive->is_prefix;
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

  [[nodiscard]] const item* most_exact(std::string_view name) const {
    const item* found = nullptr;
    for (const item& each : items_) {
      if (each.fits(name) && (found == nullptr || rank(each) > rank(*found))) found = &each;
    }
    return found;
  }

  static std::pair<std::size_t, bool> rank(const item& each) {
    return {each.text.size() + (each.is_prefix ? 0 : 1), each.excludes};
  }

  void add(std::string_view text) {
    if (text.empty()) return;
    const bool excludes = text.starts_with('!');
    if (excludes) text = detail::trimmed(text.substr(1));
    const bool is_prefix = text.ends_with('*');
    if (is_prefix) text.remove_suffix(1);
    items_.push_back({std::string{text}, is_prefix, excludes});
    includes_any_ = includes_any_ || !excludes;
  }

  std::vector<item> items_;
  bool includes_any_ = false;
};

}  // namespace regraft::passes
