// Finds the names of ops, functions and attributes in a pass's options that match nothing in the input.
#pragma once

#include <algorithm>
#include <cctype>
#include <cstddef>
#include <functional>
#include <mutex>
#include <numeric>
#include <set>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <regraft/ir/attributes.hpp>
#include <regraft/ir/walk.hpp>
#include <regraft/passes/detail/purity.hpp>
#include <regraft/passes/settings.hpp>

namespace regraft::passes {

namespace detail {

/// The fewest letters to add, drop, change or swap with a neighbour, ignoring case.
inline std::size_t edit_distance(std::string_view a, std::string_view b) {
  const auto same = [&](std::size_t i, std::size_t j) {
    return std::tolower(static_cast<unsigned char>(a[i - 1])) ==
           std::tolower(static_cast<unsigned char>(b[j - 1]));
  };
  // Between the first `i` letters of one and the first `j` of the other.
  std::vector<std::vector<std::size_t>> cost(a.size() + 1, std::vector<std::size_t>(b.size() + 1));
  std::iota(cost[0].begin(), cost[0].end(), 0);
  for (std::size_t i = 1; i <= a.size(); ++i) {
    cost[i][0] = i;
    for (std::size_t j = 1; j <= b.size(); ++j) {
      cost[i][j] =
          std::min({cost[i - 1][j - 1] + (same(i, j) ? 0 : 1), cost[i - 1][j] + 1, cost[i][j - 1] + 1});
      if (i > 1 && j > 1 && same(i, j - 1) && same(i - 1, j))
        cost[i][j] = std::min(cost[i][j], cost[i - 2][j - 2] + 1);
    }
  }
  return cost.back().back();
}

template <readable_ir Ir>
bool has_attribute(Ir& ir, op_t<Ir> op, const std::string& name) {
  if constexpr (attribute_ir<Ir>) {
    for (const auto& each : ir.attribute_names(op)) {
      if (each == name) return true;
    }
    return false;
  } else {
    return ir_traits<Ir>::attribute_text(ir, op, name) || ir_traits<Ir>::printed_attribute(ir, op, name);
  }
}

}  // namespace detail

/// Warns of names in a pass's options that match nothing. A pass may see its input in parts: function by
/// function, or between the dividers of a split file. A name gets a warning only if no part has it.
class name_check {
 public:
  explicit name_check(const settings& options)
      : lists_(options.given_lists()),
        attributes_(options.given_attributes()),
        function_options_(options.lists_of_functions()) {}

  /// Takes in one part. Several threads may call this at once.
  template <readable_ir Ir>
  void read(Ir& ir) {
    if (lists_.empty() && attributes_.empty()) return;
    name_set found;
    name_set claimable;
    name_set carried;
    regraft::walk(ir, whole_program, [&](op_t<Ir> op) {
      const std::string_view name = ir_traits<Ir>::op_name(ir, op);
      if (!found.contains(name)) found.emplace(name);
      if (const auto other = ir_traits<Ir>::purity_name(ir, op); !claimable.contains(other))
        claimable.emplace(other);
      for (const auto& wanted : attributes_) {
        if (!carried.contains(wanted.second) && detail::has_attribute(ir, op, wanted.second))
          carried.insert(wanted.second);
      }
    });
    name_set functions;
    if (!function_options_.empty()) {
      regraft::walk_regions(ir, whole_program, [&](region_t<Ir> body) {
        if (ir_traits<Ir>::region_info(ir, body).is_function)
          functions.insert(ir_traits<Ir>::function_name(ir, body));
      });
    }
    const std::scoped_lock lock{mutex_};
    function_names_.merge(functions);
    names_.merge(found);
    purity_names_.merge(claimable);
    carried_.merge(carried);
  }

  /// A message for each listed name that no part matches.
  [[nodiscard]] std::vector<std::string> warnings() const {
    std::vector<std::string> texts;
    for (const auto& [option, list] : lists_) {
      const bool lists_functions = std::ranges::count(function_options_, option) != 0;
      const name_set& of_ops = option == detail::pure_option.name ? purity_names_ : names_;
      const name_set& names = lists_functions ? function_names_ : of_ops;
      name_set reported;
      for (const name_list::item& item : list.items_) {
        if (has_match(item, names) || !reported.insert(item.spelling()).second) continue;
        std::string text = about(option)
                               .append("'")
                               .append(item.spelling())
                               .append(lists_functions ? "' matches no function of the input"
                                                       : "' matches no op of the input");
        if (const std::string near = nearest(item, names); !near.empty())
          text.append("; did you mean '").append(near).append("'?");
        texts.push_back(std::move(text));
      }
    }
    for (const auto& [option, name] : attributes_) {
      if (!carried_.contains(name))
        texts.push_back(
            about(option).append("no op of the input has an attribute '").append(name).append("'"));
    }
    return texts;
  }

 private:
  using name_set = std::set<std::string, std::less<>>;

  static std::string about(const std::string& option) { return "option '" + option + "': "; }

  [[nodiscard]] static bool has_match(const name_list::item& item, const name_set& names) {
    const auto first = names.lower_bound(item.text);
    return (item.is_prefix && item.text.empty()) || (first != names.end() && item.fits(*first));
  }

  /// A spelling of the item that would match, if it has only a typo or lacks its dialect. Otherwise empty.
  [[nodiscard]] static std::string nearest(const name_list::item& item, const name_set& names) {
    constexpr std::size_t longest = 200;  // Bounds the quadratic distance.
    if (item.text.size() > longest) return {};
    std::size_t least = std::min<std::size_t>(item.text.size() / 3, 2) + 1;
    name_list::item best{{}, item.is_prefix, item.excludes};
    const auto offer = [&](std::string_view compared, std::string_view text) {
      if (compared.size() > longest) return;
      if (const std::size_t distance = detail::edit_distance(item.text, compared); distance < least) {
        least = distance;
        best.text = text;
      }
    };
    for (const std::string_view name : names) {
      if (item.is_prefix) {
        const std::size_t dot = item.text.ends_with('.') ? name.find('.') : std::string_view::npos;
        const auto start = name.substr(0, dot != std::string_view::npos ? dot + 1 : item.text.size());
        offer(start, start);
      } else {
        offer(name, name);
        offer(name.substr(name.find_last_of(".:") + 1), name);
      }
    }
    return best.text.empty() ? std::string{} : best.spelling();
  }

  std::vector<std::pair<std::string, name_list>> lists_;
  std::vector<std::pair<std::string, std::string>> attributes_;
  std::vector<std::string> function_options_;  // Those of `lists_` that list functions.
  std::mutex mutex_;
  name_set function_names_;
  name_set names_;         // Of the ops read.
  name_set purity_names_;  // Likewise.
  name_set carried_;       // Those of `attributes_` that one of them has.
};

}  // namespace regraft::passes
