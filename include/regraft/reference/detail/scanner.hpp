// Reads the tokens, types and attributes of MLIR text for the reference parser.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <regraft/reference/detail/text.hpp>
#include <regraft/reference/diagnostic.hpp>
#include <regraft/reference/ir.hpp>

namespace regraft::reference::detail {

inline bool is_builtin_type_name(std::string_view word) {
  constexpr std::array<std::string_view, 9> names{"index",  "none",   "bf16",   "tf32",   "tuple",
                                                  "tensor", "memref", "vector", "complex"};
  if (std::ranges::find(names, word) != names.end()) return true;
  if (word.size() > 1 && word[0] == 'f') return is_digit(word[1]);
  if (word.starts_with("si") || word.starts_with("ui")) word.remove_prefix(1);
  return word.size() > 1 && word[0] == 'i' && std::ranges::all_of(word.substr(1), is_digit);
}

/// A cursor that keeps its first error and then stands at the end, so that every loop over it stops.
///
/// Types and attributes get only a rough check of their syntax. They come back interned, without comments and
/// with single spaces, but the body of a dialect's own type or attribute is opaque and stays as written.
class scanner {
 public:
  scanner(std::string_view text, module& program, std::size_t max_bracket_depth)
      : text_(text), program_(&program), max_bracket_depth_(max_bracket_depth) {}

  bool failed() const { return error_.has_value(); }
  const std::optional<diagnostic>& error() const { return error_; }

  void fail_at(std::size_t at, std::string message) {
    if (!error_) error_ = diagnostic{program_->file, locate(at), std::move(message)};
    at_ = text_.size();
  }

  void fail_expecting(std::string_view wanted) {
    const std::size_t at = offset();
    fail_at(at, "expected " + std::string(wanted) + ", but found " + describe(at));
  }

  /// Where the next token starts.
  std::size_t offset() {
    while (at_ < text_.size()) {
      if (is_space(text_[at_])) {
        ++at_;
      } else if (text_[at_] == '/' && text_.substr(at_, 2) == "//") {
        while (at_ < text_.size() && text_[at_] != '\n' && text_[at_] != '\r') ++at_;
      } else {
        break;
      }
    }
    return at_;
  }

  bool at_end() { return offset() == text_.size(); }
  char peek() { return at_end() ? '\0' : text_[at_]; }
  bool looking_at(std::string_view token) { return text_.substr(offset()).starts_with(token); }
  std::string_view peek_word() {
    return is_letter(peek()) ? text_.substr(at_, word_end(text_, at_) - at_) : "";
  }

  bool accept(std::string_view token) {
    if (!looking_at(token)) return false;
    at_ += token.size();
    return true;
  }

  void expect(std::string_view token, std::string_view purpose) {
    if (!accept(token)) fail_expecting('\'' + std::string(token) + "' " + std::string(purpose));
  }

  /// Linear over a whole parse, since offsets are asked for in increasing order, except that of an error.
  position locate(std::size_t at) {
    if (at < located_) {
      located_ = line_start_ = 0;
      line_ = 1;
    }
    for (; located_ < at; ++located_) {
      const char c = text_[located_];
      if (c != '\n' && (c != '\r' || text_.substr(located_, 2) == "\r\n")) continue;
      ++line_;
      line_start_ = located_ + 1;
    }
    return {line_, static_cast<std::uint32_t>(at - line_start_ + 1)};
  }

  /// A name with its leading `sigil`.
  std::string_view sigil_name(char sigil, std::string_view wanted) {
    if (peek() == sigil && sigil_name_end(text_, at_) > at_ + 1) return take(sigil_name_end(text_, at_));
    fail_expecting(wanted);
    return {};
  }

  /// The string literal that comes next, with its quotes.
  std::string_view string_literal() {
    const std::size_t end = string_end(text_, offset());
    if (end != std::string_view::npos) return take(end);
    fail_at(at_, "this string has no closing quote on its line");
    return {};
  }

  /// Nothing is allocated by such a count, so the limit only keeps sums of them from wrapping.
  std::size_t count() {
    std::size_t end = offset();
    while (end < text_.size() && is_digit(text_[end])) ++end;
    const auto number = integer_of(text_.substr(at_, end - at_));
    if (end == at_) {
      fail_expecting("a number");
    } else if (!number || *number > INT32_MAX) {
      fail_at(at_, describe(at_) + " is more than the limit of " + std::to_string(INT32_MAX) + " values");
    } else {
      at_ = end;
      return static_cast<std::size_t>(*number);
    }
    return 0;
  }

  std::string_view type() {
    buffer_.clear();
    copy_type();
    return program_->intern(buffer_);
  }

  std::string_view attribute_value() {
    buffer_.clear();
    copy_attribute();
    return program_->intern(buffer_);
  }

  /// The inside of a trailing `loc(...)`, if one comes next. Only here may an alias precede its definition.
  std::string_view optional_location() {
    if (peek_word() != "loc") return {};
    accept("loc");
    if (peek() != '(') fail_expecting("'(' after 'loc'");
    buffer_.clear();
    in_location_ = true;
    copy_brackets(false);
    in_location_ = false;
    return program_->intern(trim(between(buffer_, '(', ')').value_or("")));
  }

  /// A whole `{-# ... #-}` section.
  std::string_view resource_section() {
    const std::size_t start = offset();
    buffer_.clear();
    while (at_ < text_.size() && text_.substr(at_, 3) != "#-}") {
      if (text_[at_] == '"') {
        buffer_ += string_literal();
      } else {
        copy_opaque_character();
      }
    }
    if (!accept("#-}")) fail_at(start, "this resource section has no closing '#-}'");
    return program_->intern(buffer_ + "#-}");
  }

  void check_location_aliases() {
    for (const std::size_t at : late_aliases_) check_alias(at);
  }

 private:
  std::string_view take(std::size_t end) {
    const std::size_t start = std::exchange(at_, end);
    return text_.substr(start, end - start);
  }

  std::string describe(std::size_t at) const {
    if (at == text_.size()) return "the end of the input";
    const std::size_t end = std::max(word_end(text_, is_word_character(text_[at]) ? at : at + 1), at + 1);
    const std::string_view token = text_.substr(at, std::min<std::size_t>(end - at, 40));
    return '\'' + (token.starts_with('"') ? std::string(token) : escape(token)) + '\'';
  }

  void check_alias(std::size_t at) {
    const std::string_view name = text_.substr(at, sigil_name_end(text_, at) - at);
    if (program_->resolve(name) == name) fail_at(at, "the alias " + quoted(name) + " is not defined");
  }

  /// Copies `#name` or `!name`, and says whether a dialect's body follows.
  bool copy_sigil_name() {
    const std::size_t start = at_;
    const std::string_view name = take(sigil_name_end(text_, at_));
    buffer_ += name;
    if (text_.substr(at_, 1) == "<") return true;
    if (name.find('.') != std::string_view::npos) return false;
    if (in_location_) {
      late_aliases_.push_back(start);
    } else {
      check_alias(start);
    }
    return false;
  }

  /// Every kind of line end becomes a line feed.
  void copy_opaque_character() {
    if (text_.substr(at_, 2) != "\r\n") buffer_ += text_[at_] == '\r' ? '\n' : text_[at_];
    ++at_;
  }

  /// Copies from the opening bracket that comes next to its partner.
  void copy_brackets(bool opaque) {
    const std::size_t start = offset();
    bracket_stack brackets;
    std::size_t opaque_depth = opaque ? 1 : SIZE_MAX;
    while (at_ < text_.size()) {
      const bool is_opaque = brackets.depth() >= opaque_depth;
      const char c = text_[at_];
      if (c == '"') {
        buffer_ += string_literal();
      } else if (const std::size_t before = at_; !is_opaque && offset() != before) {
        buffer_ += ' ';
      } else if (!is_opaque && (c == '#' || c == '!')) {
        if (copy_sigil_name()) opaque_depth = brackets.depth() + 1;
      } else if (!brackets.step(text_, at_)) {
        fail_expecting(std::string{'\'', brackets.expected(), '\''});
      } else if (brackets.depth() > max_bracket_depth_) {
        fail_at(at_, "brackets are nested deeper than the limit of " + std::to_string(max_bracket_depth_));
      } else {
        copy_opaque_character();
        if (brackets.empty()) return;
        if (brackets.depth() < opaque_depth) opaque_depth = SIZE_MAX;
      }
    }
    if (!failed()) fail_at(start, "this " + describe(start).substr(0, 2) + "' is never closed");
  }

  void copy_named_type() {
    if (peek() == '!') {
      if (copy_sigil_name()) copy_brackets(true);
    } else if (const std::string_view word = peek_word(); is_builtin_type_name(word)) {
      buffer_ += take(at_ + word.size());
      if (peek() == '<') copy_brackets(false);
    } else {
      fail_expecting("a type");
    }
  }

  void copy_type() {
    if (peek() == '(') {
      copy_brackets(false);
      expect("->", "in a function type");
      buffer_ += " -> ";
      if (peek() == '(') {
        copy_brackets(false);
        return;
      }
    }
    copy_named_type();
  }

  void copy_symbol_reference() {
    for (bool more = true; more && !failed();) {
      expect("@", "to start a symbol's name");
      buffer_ += '@';
      if (peek() == '"') {
        buffer_ += string_literal();
      } else if (const std::string_view word = peek_word(); !word.empty()) {
        buffer_ += take(at_ + word.size());
      } else {
        fail_expecting("a symbol's name");
      }
      more = accept("::");
      if (more) buffer_ += "::";
    }
  }

  void copy_number() {
    if (accept("-")) buffer_ += '-';
    if (!is_digit(peek())) fail_expecting("a number");
    buffer_ += take(word_end(text_, at_));
    const bool open_exponent =
        buffer_.find('.') != std::string::npos && (buffer_.back() == 'e' || buffer_.back() == 'E');
    if (open_exponent && at_ < text_.size() && (text_[at_] == '+' || text_[at_] == '-')) {
      buffer_ += take(word_end(text_, at_ + 1));
    }
  }

  /// `true`, `dense<...>`, `loc(...)`, `distinct[0]<...>`, a builtin type and their like.
  void copy_keyword_attribute() {
    const std::string_view word = peek_word();
    const std::size_t start = at_;
    buffer_ += take(at_ + word.size());
    if ((word == "loc" && peek() == '(') || (word == "distinct" && peek() == '[')) copy_brackets(false);
    if (peek() == '<') {
      copy_brackets(false);
    } else if (buffer_ == word && word != "true" && word != "false" && word != "unit" &&
               !is_builtin_type_name(word)) {
      fail_at(start, "expected an attribute's value, but found " + describe(start));
    }
  }

  void copy_attribute() {
    const char c = peek();
    if (c == '"') {
      buffer_ += string_literal();
    } else if (c == '[' || c == '{') {
      copy_brackets(false);
    } else if (c == '(' || c == '!') {
      copy_type();
    } else if (c == '#') {
      if (copy_sigil_name()) copy_brackets(true);
    } else if (c == '@') {
      copy_symbol_reference();
    } else if (c == '-' || is_digit(c)) {
      copy_number();
    } else if (is_letter(c)) {
      copy_keyword_attribute();
    } else {
      fail_expecting("an attribute's value");
    }
    if (!accept(":")) return;
    buffer_ += " : ";
    copy_type();
  }

  std::string_view text_;
  module* program_;
  std::size_t max_bracket_depth_;
  std::size_t at_ = 0;
  std::optional<diagnostic> error_;
  std::string buffer_;
  bool in_location_ = false;
  std::vector<std::size_t> late_aliases_;
  std::size_t located_ = 0;
  std::size_t line_start_ = 0;
  std::uint32_t line_ = 1;
};

}  // namespace regraft::reference::detail
