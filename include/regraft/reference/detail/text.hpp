// Takes apart, compares and builds the MLIR text in which the reference IR keeps types and attributes.
#pragma once

#include <algorithm>
#include <charconv>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <unordered_set>
#include <vector>

#include <regraft/reference/ir.hpp>

namespace regraft::reference::detail {

inline bool is_digit(char c) { return c >= '0' && c <= '9'; }
inline bool is_letter(char c) { return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_'; }
inline bool is_space(char c) { return c == ' ' || c == '\t' || c == '\n' || c == '\r'; }
inline bool is_word_character(char c) { return is_letter(c) || is_digit(c) || c == '$' || c == '.'; }

/// Whether `name` needs no quotes as a key or after `@`.
inline bool is_bare_name(std::string_view name) {
  return !name.empty() && is_letter(name.front()) && std::ranges::all_of(name, is_word_character);
}

inline std::string_view trim(std::string_view text) {
  while (!text.empty() && is_space(text.front())) text.remove_prefix(1);
  while (!text.empty() && is_space(text.back())) text.remove_suffix(1);
  return text;
}

/// The end of the run of word characters that starts at `at`.
inline std::size_t word_end(std::string_view text, std::size_t at) {
  while (at < text.size() && is_word_character(text[at])) ++at;
  return at;
}

/// The end of the name that follows `%`, `^`, `#` or `!` at `at`. Such a name may hold dashes.
inline std::size_t sigil_name_end(std::string_view text, std::size_t at) {
  ++at;
  while (at < text.size() && (is_word_character(text[at]) || (text[at] == '-' && text.substr(at, 2) != "->")))
    ++at;
  return at;
}

/// Just past the string literal that opens at `at`, or `npos` if its line does not close it.
inline std::size_t string_end(std::string_view text, std::size_t at) {
  for (++at; at < text.size() && text[at] != '\n'; ++at) {
    if (text[at] == '"') return at + 1;
    if (text[at] == '\\') ++at;
  }
  return std::string_view::npos;
}

/// Follows the brackets of a text. The signs in `->`, and in an affine set's `>=` and `<=`, are not brackets.
class bracket_stack {
 public:
  bool empty() const { return closers_.empty(); }
  std::size_t depth() const { return closers_.size(); }
  char expected() const { return closers_.back(); }

  /// Takes in the character at `at`. False if it is a closing bracket that does not match.
  bool step(std::string_view text, std::size_t at) {
    const char c = text[at];
    const bool in_parentheses = !empty() && expected() == ')';
    switch (c) {
      case '(':
        closers_ += ')';
        return true;
      case '[':
        closers_ += ']';
        return true;
      case '{':
        closers_ += '}';
        return true;
      case '<':
        if (!in_parentheses || text.substr(at, 2) != "<=") closers_ += '>';
        return true;
      case '>':
        if (in_parentheses || (at > 0 && text[at - 1] == '-')) return true;
        [[fallthrough]];
      case ')':
      case ']':
      case '}':
        if (empty() || expected() != c) return false;
        closers_.pop_back();
        return true;
      default:
        return true;
    }
  }

 private:
  std::string closers_;
};

/// The first `wanted` at or after `at` that is outside all brackets and strings, or `npos`.
inline std::size_t find_outside_brackets(std::string_view text, char wanted, std::size_t at = 0) {
  bracket_stack brackets;
  while (at < text.size()) {
    if (brackets.empty() && text[at] == wanted) return at;
    if (text[at] == '"') {
      at = string_end(text, at);
    } else {
      brackets.step(text, at++);
    }
  }
  return std::string_view::npos;
}

/// The items of `a, b, c`.
inline std::vector<std::string_view> split_list(std::string_view text) {
  std::vector<std::string_view> items;
  if (trim(text).empty()) return items;
  for (std::size_t at = 0; at <= text.size();) {
    const std::size_t end = std::min(find_outside_brackets(text, ',', at), text.size());
    items.push_back(trim(text.substr(at, end - at)));
    at = end + 1;
  }
  return items;
}

inline std::string join_list(std::span<const std::string_view> items) {
  std::string text;
  for (std::size_t i = 0; i < items.size(); ++i) text.append(i == 0 ? "" : ", ").append(items[i]);
  return text;
}

/// What lies between the first and the last character, if those are `open` and `close`.
inline std::optional<std::string_view> between(std::string_view text, char open, char close) {
  if (text.size() < 2 || text.front() != open || text.back() != close) return std::nullopt;
  return text.substr(1, text.size() - 2);
}

/// A string literal without its quotes, its escapes as written. Other text comes back as it is.
inline std::string_view unquote(std::string_view text) { return between(text, '"', '"').value_or(text); }

/// Any bytes, as they are written between the quotes of a string literal.
inline std::string escape(std::string_view bytes) {
  constexpr std::string_view hex = "0123456789ABCDEF";
  std::string text;
  for (const char c : bytes) {
    const auto byte = static_cast<unsigned char>(c);
    if (c == '\\') {
      text += "\\\\";
    } else if (c == '"' || byte < 0x20 || byte > 0x7e) {
      text.append({'\\', hex[byte / 16], hex[byte % 16]});
    } else {
      text += c;
    }
  }
  return text;
}

/// For a message: in single quotes, and cut off before it fills the screen.
inline std::string quoted(std::string_view text) {
  constexpr std::size_t most = 200;
  return std::string("'").append(text.substr(0, most)).append(text.size() > most ? "...'" : "'");
}

/// The bytes that a string literal stands for. Empty for other text.
inline std::optional<std::string> string_contents(std::string_view text) {
  const std::size_t end = text.starts_with('"') ? string_end(text, 0) : std::string_view::npos;
  if (end == std::string_view::npos) return std::nullopt;
  std::string bytes;
  for (std::size_t at = 1; at + 1 < end; ++at) {
    unsigned code = 0;
    if (text[at] != '\\') {
      bytes += text[at];
    } else if (const char* const digits = &text[++at];
               std::from_chars(digits, digits + 2, code, 16).ptr == digits + 2) {
      bytes += static_cast<char>(code);
      ++at;
    } else {
      bytes += text[at] == 'n' ? '\n' : text[at] == 't' ? '\t' : text[at];
    }
  }
  return bytes;
}

/// `name`, in quotes if it needs them as a key or after `@`.
inline std::string spell_name(std::string_view name) {
  return is_bare_name(name) ? std::string(name) : '"' + std::string(name) + '"';
}

/// The items of `[a, b]`.
inline std::optional<std::vector<std::string_view>> array_items(std::string_view text) {
  const auto inside = between(text, '[', ']');
  return inside ? std::optional(split_list(*inside)) : std::nullopt;
}

/// The entries of `{a = 1, b}`.
inline std::vector<attribute> dictionary_entries(std::string_view text) {
  std::vector<attribute> entries;
  for (const std::string_view item : split_list(between(text, '{', '}').value_or(""))) {
    const std::size_t equals = find_outside_brackets(item, '=');
    entries.push_back({unquote(trim(item.substr(0, equals))),
                       equals == std::string_view::npos ? "" : trim(item.substr(equals + 1))});
  }
  return entries;
}

/// A name that `entries` holds twice.
inline std::optional<std::string_view> repeated_name(std::span<const attribute> entries) {
  if (entries.size() < 2) return std::nullopt;
  std::vector<std::string_view> names;
  names.reserve(entries.size());
  for (const attribute& entry : entries) names.push_back(entry.name);
  std::ranges::sort(names);
  const auto twice = std::ranges::adjacent_find(names);
  return twice != names.end() ? std::optional(*twice) : std::nullopt;
}

/// The number in `7` or `7 : i32`.
inline std::optional<std::int64_t> integer_of(std::string_view text) {
  text = trim(text.substr(0, text.find(':')));
  std::int64_t number = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  return error == std::errc{} && end == text.data() + text.size() ? std::optional(number) : std::nullopt;
}

/// The numbers of `array<i32: 1, 2>`.
inline std::optional<std::vector<std::int64_t>> integer_array(std::string_view text) {
  if (!text.starts_with("array") || !text.ends_with('>')) return std::nullopt;
  std::vector<std::int64_t> numbers;
  const std::size_t colon = text.find(':');
  if (colon == std::string_view::npos) return numbers;
  for (const std::string_view item : split_list(text.substr(colon + 1, text.size() - colon - 2))) {
    const auto number = integer_of(item);
    if (!number) return std::nullopt;
    numbers.push_back(*number);
  }
  return numbers;
}

inline std::string spell_integer_array(std::span<const std::int64_t> numbers) {
  std::string text = "array<i32";
  for (std::size_t i = 0; i < numbers.size(); ++i)
    text.append(i == 0 ? ": " : ", ").append(std::to_string(numbers[i]));
  return text + '>';
}

struct function_type {
  std::vector<std::string_view> inputs;
  std::vector<std::string_view> results;
};

/// The two sides of `(a, b) -> c`.
inline std::optional<function_type> split_function_type(std::string_view text) {
  const std::size_t arrow = find_outside_brackets(text, '-');
  if (arrow == std::string_view::npos || text.substr(arrow, 2) != "->") return std::nullopt;
  const auto inputs = between(trim(text.substr(0, arrow)), '(', ')');
  if (!inputs) return std::nullopt;
  const std::string_view results = trim(text.substr(arrow + 2));
  return function_type{split_list(*inputs), split_list(between(results, '(', ')').value_or(results))};
}

inline std::string spell_function_type(const function_type& type) {
  const bool bare = type.results.size() == 1 && !type.results.front().starts_with('(');
  return '(' + join_list(type.inputs) + ") -> " +
         (bare ? join_list(type.results) : '(' + join_list(type.results) + ')');
}

inline std::vector<std::string_view> types_of(std::span<value* const> values) {
  std::vector<std::string_view> types;
  types.reserve(values.size());
  for (const value* const each : values) types.push_back(each->type);
  return types;
}

/// The resolved text of an op's property or attribute, or nothing if it has none of that name.
inline std::string_view attribute_text(const module& program, const op& owner, std::string_view name) {
  const attribute* const found = name.empty() ? nullptr : find_attribute(owner, name);
  return found != nullptr ? program.resolve(found->value) : std::string_view{};
}

/// `text` with aliases expanded and without spaces outside strings, so that equal meanings compare equal.
///
/// Aliases can double a text at each level, so after a megabyte of expansion the rest stay as they are.
inline std::string canonical(const module& program, std::string_view text) {
  std::size_t budget = std::size_t{1} << 20U;
  std::string result;
  std::vector<std::string_view> pending{text};
  while (!pending.empty()) {
    std::string_view& rest = pending.back();
    if (rest.empty()) {
      pending.pop_back();
      continue;
    }
    const bool named = rest.front() == '#' || rest.front() == '!';
    const std::size_t length = named                 ? sigil_name_end(rest, 0)
                               : rest.front() == '"' ? string_end(rest, 0)
                                                     : 1;
    const std::string_view token = rest.substr(0, length);
    rest.remove_prefix(token.size());
    const std::string_view meaning = named && !rest.starts_with('<') ? program.resolve(token) : token;
    if (meaning != token && meaning.size() < budget) {
      budget -= meaning.size() + 1;
      pending.push_back(meaning);
    } else if (!is_space(token.front())) {
      result += token;
    } else if (!result.empty() && is_digit(result.back()) && !rest.empty() && is_digit(rest.front())) {
      result += ' ';
    }
  }
  return result;
}

inline bool same_text(const module& program, std::string_view a, std::string_view b) {
  return a == b || canonical(program, a) == canonical(program, b);
}

/// A reference such as `@outer::@inner`: its names without quotes, and its place in the text it came from.
struct symbol_reference {
  std::vector<std::string_view> path;
  std::string_view spelling;
};

/// The reference whose `@` is at `at`.
inline symbol_reference read_symbol_reference(std::string_view text, std::size_t at) {
  symbol_reference found;
  for (std::size_t next = at;;) {
    ++next;
    const std::size_t end =
        std::min(text.substr(next, 1) == "\"" ? string_end(text, next) : word_end(text, next), text.size());
    found.path.push_back(unquote(text.substr(next, end - next)));
    found.spelling = text.substr(at, end - at);
    if (text.substr(end, 3) != "::@") return found;
    next = end + 2;
  }
}

/// Every symbol reference in `text` and in the aliases that it names.
inline std::vector<symbol_reference> symbol_references(const module& program, std::string_view text) {
  std::vector<symbol_reference> found;
  if (text.find_first_of(program.aliases().empty() ? "@" : "@#!") == std::string_view::npos) return found;
  std::unordered_set<std::string_view> seen;
  std::vector<std::string_view> texts{text};
  for (std::size_t i = 0; i < texts.size(); ++i) {
    const std::string_view current = texts[i];
    for (std::size_t at = 0; at < current.size();) {
      if (current[at] == '"') {
        at = string_end(current, at);
      } else if (current[at] == '@') {
        found.push_back(read_symbol_reference(current, at));
        at += found.back().spelling.size();
      } else if (current[at] == '#' || current[at] == '!') {
        const std::string_view name = current.substr(at, sigil_name_end(current, at) - at);
        const std::string_view meaning = program.resolve(name);
        if (meaning != name && seen.insert(name).second) texts.push_back(meaning);
        at += name.size();
      } else {
        ++at;
      }
    }
  }
  return found;
}

}  // namespace regraft::reference::detail
