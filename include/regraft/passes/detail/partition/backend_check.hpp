// Finds what is wrong or doubtful in a description of back ends.
#pragma once

#include <algorithm>
#include <cctype>
#include <functional>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>

#include <regraft/ir/walk.hpp>
#include <regraft/passes/backends.hpp>
#include <regraft/passes/detail/partition/op_facts.hpp>
#include <regraft/passes/detail/partition/rule_matcher.hpp>

namespace regraft::passes::detail {

inline constexpr std::string_view host_name = "host";

/// A group's key must identify its back end. The tools' JSON reader reports a bad name earlier, with its
/// place in the file.
inline std::optional<std::string> find_bad_name(const backend_set& described) {
  std::set<std::string_view> taken{host_name, ""};
  for (const backend& each : described.backends) {
    if (!taken.insert(each.name).second)
      return "a back end needs a name of its own, and not " + detail::in_quotes(each.name);
  }
  return std::nullopt;
}

inline std::string in_lower_case(std::string_view text) {
  std::string lower{text};
  for (char& each : lower) each = static_cast<char>(std::tolower(static_cast<unsigned char>(each)));
  return lower;
}

/// For the option `bar-types`, in which a dialect's type has no `!`.
template <host Host>
void warn_of_stray_types(Host& tool, std::string_view listed) {
  while (!listed.empty()) {
    std::string_view item = detail::take_item(listed);
    if (item.starts_with('!')) item = detail::trimmed(item.substr(1));
    const std::string type = std::string{item.find('.') != std::string_view::npos ? "!" : ""}.append(item);
    if (item.empty() || item.ends_with('*') || op_facts<Host>{tool}.is_element_type(type)) continue;
    detail::warn(tool, std::nullopt,
                 "option 'bar-types': " + detail::in_quotes(item) + " is not an element type of this IR");
  }
}

/// Warns of likely typos. A back end lists many ops that one program lacks, so a name gets a warning only if,
/// ignoring case or a missing dialect, it matches an op that the back end does not take.
template <host Host>
void warn_of_slips(Host& tool, const backend_set& described) {
  std::set<std::string, std::less<>> names;
  regraft::walk(tool.ir(), whole_program, [&](op_t<ir_t<Host>> op) {
    if (const std::string_view name = ir_traits<ir_t<Host>>::op_name(tool.ir(), op); !names.contains(name))
      names.emplace(name);
  });
  std::map<std::string, std::string_view> meant;
  for (const std::string_view name : names) {
    meant.emplace(detail::in_lower_case(name), name);
    meant.emplace(detail::in_lower_case(name.substr(name.find_last_of(".:") + 1)), name);
  }
  for (const backend& each : described.backends) {
    rule_matcher<Host> matcher{tool, each.rules};
    std::set<std::string> said;
    const auto warn = [&](const std::string& text) {
      if (said.insert(text).second)
        detail::warn(tool, std::nullopt,
                     "option 'backends': " + detail::in_quotes(each.name) + " lists " + text);
    };
    for (const backend_rule& rule : each.rules) {
      for (const std::string& type : rule.types) {
        if (!op_facts<Host>{tool}.is_element_type(type))
          warn(detail::in_quotes(type) + ", which is not an element type of this IR");
      }
      for (const std::string& item : rule.ops) {
        const auto near = meant.find(detail::in_lower_case(item));
        if (near == meant.end() || names.contains(item) || !matcher.rules_for(near->second).empty()) continue;
        warn(detail::in_quotes(item) + ", which matches no op of the input; did you mean " +
             detail::in_quotes(near->second) + "?");
      }
    }
  }
}

}  // namespace regraft::passes::detail
