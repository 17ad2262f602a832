// The grammar of ops, blocks and regions, and the scopes of their names.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <utility>
#include <vector>

#include <regraft/reference/detail/scanner.hpp>
#include <regraft/reference/detail/text.hpp>
#include <regraft/reference/diagnostic.hpp>
#include <regraft/reference/ir.hpp>

namespace regraft::reference::detail {

/// Keeps the ops whose regions are still open on a stack of its own, so nesting costs no call stack.
class parser {
 public:
  parser(std::string_view text, module& program, std::size_t max_depth, std::size_t max_bracket_depth)
      : in_(text, program, max_bracket_depth), program_(&program), max_depth_(max_depth) {}

  std::optional<diagnostic> run() {
    op* const wrapper = program_->create_op("builtin.module");
    placeholder_ = program_->add_result(program_->create_op("placeholder"), "none");
    open_.emplace_back().subject = wrapper;
    open_region();
    block* const top = current_block();
    while (!in_.at_end()) read_item();
    if (open_.size() > 1) {
      in_.fail_at(open_.back().offset, "a region of this op has no closing '}'");
    }
    close_region();
    check_values_are_defined();
    in_.check_location_aliases();

    const bool is_module =
        top->first != nullptr && top->first == top->last && top->first->name == "builtin.module";
    program_->root = is_module ? top->first : wrapper;
    module::detach(program_->root);
    return in_.error();
  }

 private:
  /// `%name:number` among results, or `%name#number` among operands.
  struct value_name {
    std::string_view name;
    std::size_t number = 0;
    std::size_t offset = 0;
  };

  struct early_use {
    value_name used;
    use site;
    std::string_view type;
  };

  /// The values of one name: `count` in a row of an op's results, or one argument.
  struct definition {
    value* first = nullptr;
    std::size_t count = 0;
  };

  struct label {
    block* target = nullptr;
    std::size_t offset = 0;
  };

  /// An op that has been read up to its regions, and the names of the region being read.
  struct open_op {
    op* subject = nullptr;
    std::size_t offset = 0;
    std::vector<value_name> results;
    std::vector<value_name> operands;
    std::size_t outer_names = 0;
    std::unordered_map<std::string_view, label> labels;
  };

  void read_item() {
    const char next = in_.peek();
    if (open_.size() > 1) {
      if (in_.accept("}")) return continue_after_region();
      if (next == '^') return read_block_header();
    } else {
      if (next == '#' || next == '!') return read_alias(next);
      if (in_.looking_at("{-#")) return program_->resources.push_back(in_.resource_section());
    }
    begin_op();
  }

  void read_alias(char sigil) {
    const std::size_t offset = in_.offset();
    const std::string_view name = in_.sigil_name(sigil, "an alias");
    if (name.find('.') != std::string_view::npos)
      in_.fail_at(offset, "the name of an alias cannot hold a '.'");
    in_.expect("=", "after the name of an alias");
    const std::string_view text = sigil == '!' ? in_.type() : in_.attribute_value();
    if (!in_.failed() && !program_->add_alias(name, program_->resolve(text))) {
      in_.fail_at(offset, "the alias " + quoted(name) + " is defined twice");
    }
  }

  value_name read_value_name(std::string_view separator, std::size_t usual) {
    value_name read{.name = {}, .number = usual, .offset = in_.offset()};
    read.name = in_.sigil_name('%', "a value such as '%0'");
    if (!separator.empty() && in_.accept(separator)) read.number = in_.count();
    return read;
  }

  std::string_view read_op_name() {
    const std::size_t offset = in_.offset();
    if (in_.peek() == '"') {
      const std::string_view name = unquote(in_.string_literal());
      if (name.empty()) in_.fail_at(offset, "the name of an op cannot be empty");
      return name;
    }
    if (const std::string_view word = in_.peek_word(); !word.empty()) {
      in_.fail_at(offset, quoted(word) +
                              " is not in generic syntax, where an op's name is in quotes; convert the file "
                              "with `mlir-opt --mlir-print-op-generic`");
    }
    in_.fail_expecting("an op");
    return {};
  }

  void begin_op() {
    open_op read;
    if (in_.peek() == '%') {
      do {
        read.results.push_back(read_value_name(":", 1));
      } while (in_.accept(","));
      in_.expect("=", "after an op's results");
    }
    read.offset = in_.offset();
    read.subject = program_->create_op(read_op_name());
    if (in_.failed()) return;
    read.subject->source = in_.locate(read.offset);
    module::move(read.subject, current_block());

    in_.expect("(", "before an op's operands");
    if (!in_.accept(")")) {
      do {
        read.operands.push_back(read_value_name("#", 0));
      } while (in_.accept(","));
      in_.expect(")", "after an op's operands");
    }
    if (in_.accept("[")) {
      do {
        module::add_successor(read.subject, read_label());
      } while (in_.accept(","));
      in_.expect("]", "after an op's successors");
    }
    if (in_.accept("<")) read_properties(*read.subject);
    if (!in_.accept("(")) return finish_op(read);

    if (open_.size() > max_depth_) {
      in_.fail_at(read.offset, "regions are nested deeper than the limit of " + std::to_string(max_depth_));
    }
    open_.push_back(std::move(read));
    in_.expect("{", "to open a region");
    open_region();
  }

  /// An unregistered op may have any attribute as its properties; that is kept as one entry with no name.
  void read_properties(op& subject) {
    if (in_.peek() != '{') {
      subject.properties.push_back({{}, in_.attribute_value()});
    } else if (read_dictionary(subject.properties); subject.properties.empty()) {
      subject.properties.push_back({{}, "{}"});
    }
    in_.expect(">", "after an op's properties");
  }

  void read_dictionary(std::vector<attribute>& entries) {
    const std::size_t offset = in_.offset();
    in_.expect("{", "to open a dictionary");
    if (in_.accept("}")) return;
    do {
      std::string_view name = in_.peek_word();
      if (!name.empty()) {
        in_.accept(name);
      } else if (in_.peek() == '"' && !in_.looking_at("\"\"")) {
        name = unquote(in_.string_literal());
      } else {
        in_.fail_expecting("an attribute's name");
      }
      const std::string_view text = in_.accept("=") ? in_.attribute_value() : "";
      entries.push_back({program_->intern(name), text == "unit" ? "" : text});
    } while (in_.accept(","));
    in_.expect("}", "or ',' after an attribute");
    if (const auto name = repeated_name(entries))
      in_.fail_at(offset, "the key " + quoted(*name) + " is given twice");
  }

  void open_region() {
    program_->add_region(open_.back().subject);
    open_.back().outer_names = names_in_scope_.size();
  }

  void close_region() {
    open_op& owner = open_.back();
    for (; names_in_scope_.size() > owner.outer_names; names_in_scope_.pop_back()) {
      definitions_.erase(names_in_scope_.back());
    }
    std::pair<std::size_t, std::string_view> first{SIZE_MAX, {}};
    for (const auto& [name, entry] : std::exchange(owner.labels, {})) {
      if (entry.target->parent == nullptr) first = std::min(first, {entry.offset, name});
    }
    if (!first.second.empty())
      in_.fail_at(first.first, "the block " + quoted(first.second) + " is not defined in this region");
  }

  void continue_after_region() {
    close_region();
    if (in_.accept(",")) {
      in_.expect("{", "to open a region");
      return open_region();
    }
    in_.expect(")", "or ',' after a region");
    const open_op finished = std::move(open_.back());
    open_.pop_back();
    finish_op(finished);
  }

  block* current_block() {
    region* const current = open_.back().subject->regions.back();
    return current->blocks.empty() ? program_->add_block(current) : current->blocks.back();
  }

  block* read_label() {
    const std::size_t offset = in_.offset();
    label& entry = open_.back().labels[in_.sigil_name('^', "a block such as '^bb1'")];
    if (entry.target == nullptr) entry = {program_->create_block(), offset};
    return entry.target;
  }

  void read_block_header() {
    const std::size_t offset = in_.offset();
    block* const defined = read_label();
    if (defined->parent != nullptr) return in_.fail_at(offset, "a block of this name is defined already");
    module::append_block(open_.back().subject->regions.back(), defined);
    if (in_.accept("(") && !in_.accept(")")) {
      do {
        const value_name name = read_value_name("", 1);
        in_.expect(":", "before an argument's type");
        value* const argument = program_->add_argument(defined, in_.type());
        argument->location = in_.optional_location();
        define(name, argument);
      } while (in_.accept(","));
      in_.expect(")", "after a block's arguments");
    }
    in_.expect(":", "after a block's name and arguments");
  }

  static std::vector<std::string_view> read_type_list(scanner& in) {
    std::vector<std::string_view> types;
    in.expect("(", "to open the op's function type");
    if (in.accept(")")) return types;
    do {
      types.push_back(in.type());
    } while (in.accept(","));
    in.expect(")", "or ',' after a type");
    return types;
  }

  static function_type read_function_type(scanner& in) {
    function_type type{read_type_list(in), {}};
    in.expect("->", "before an op's result types");
    type.results = in.peek() == '(' ? read_type_list(in) : std::vector{in.type()};
    return type;
  }

  /// An alias was checked for its outline only, so it is read again. Each use of it makes all its results
  /// anew, which without a limit would let a small file fill the memory.
  function_type read_op_type() {
    constexpr std::size_t most_aliased_bytes = std::size_t{1} << 24U;
    if (in_.peek() != '!') return read_function_type(in_);
    const std::size_t offset = in_.offset();
    const std::string_view text = program_->resolve(in_.type());
    aliased_bytes_ += text.size();
    if (aliased_bytes_ > most_aliased_bytes) {
      in_.fail_at(offset, "aliases that are ops' types expand to more than the limit of " +
                              std::to_string(most_aliased_bytes) + " bytes");
      return {};
    }
    scanner aliased{text, *program_, SIZE_MAX};
    function_type type = read_function_type(aliased);
    if (!aliased.at_end() || aliased.failed())
      in_.fail_at(offset, "the type of an op must be a function type, not " + quoted(text));
    return type;
  }

  void finish_op(const open_op& read) {
    op* const subject = read.subject;
    if (in_.peek() == '{') read_dictionary(subject->attributes);
    in_.expect(":", "before an op's type");
    const function_type type = read_op_type();
    subject->location = in_.optional_location();

    std::size_t named = 0;
    for (const value_name& group : read.results) {
      if (group.number == 0) in_.fail_at(group.offset, "a result name must stand for at least one value");
      named += group.number;
    }
    check_count(read, "operand", read.operands.size(), type.inputs.size());
    if (named != 0) check_count(read, "result", named, type.results.size());
    if (in_.failed()) return;

    for (std::uint32_t i = 0; i < read.operands.size(); ++i)
      add_operand({read.operands[i], {subject, i}, type.inputs[i]});
    for (const std::string_view result : type.results) program_->add_result(subject, result);
    std::size_t first = 0;
    for (const value_name& group : read.results)
      define(group, subject->results[std::exchange(first, first + group.number)]);
  }

  void check_count(const open_op& read, const std::string& what, std::size_t names, std::size_t types) {
    if (names == types) return;
    in_.fail_at(read.offset, "the op has " + std::to_string(names) + ' ' + what + "(s) but " +
                                 std::to_string(types) + ' ' + what + " type(s)");
  }

  void add_operand(const early_use& operand) {
    const auto known = definitions_.find(operand.used.name);
    if (known == definitions_.end()) early_uses_[operand.used.name].push_back(operand);
    module::add_operand(operand.site.user,
                        known != definitions_.end() ? pick(known->second, operand) : placeholder_);
  }

  value* pick(const definition& values, const early_use& operand) {
    const auto& [name, number, offset] = operand.used;
    if (number >= values.count) {
      in_.fail_at(offset, quoted(name) + " has no value #" + std::to_string(number));
      return placeholder_;
    }
    value* const picked =
        number == 0 ? values.first : values.first->producer->results[values.first->index + number];
    if (!same_text(*program_, picked->type, operand.type)) {
      in_.fail_at(offset, quoted(name) + " is used as " + quoted(operand.type) + " but has the type " +
                              quoted(picked->type));
    }
    return picked;
  }

  void define(const value_name& name, value* first) {
    const definition values{first, name.number};
    if (!definitions_.emplace(name.name, values).second) {
      return in_.fail_at(name.offset, "the value " + quoted(name.name) + " is defined twice");
    }
    names_in_scope_.push_back(name.name);
    if (const auto waiting = early_uses_.extract(name.name)) {
      for (const early_use& operand : waiting.mapped()) {
        module::set_operand(operand.site.user, operand.site.index, pick(values, operand));
      }
    }
  }

  void check_values_are_defined() {
    std::pair<std::size_t, std::string_view> first{SIZE_MAX, {}};
    for (const auto& [name, uses] : early_uses_) first = std::min(first, {uses.front().used.offset, name});
    if (!early_uses_.empty())
      in_.fail_at(first.first, "the value " + quoted(first.second) + " is not defined");
  }

  scanner in_;
  module* program_;
  std::size_t max_depth_;
  std::size_t aliased_bytes_ = 0;
  std::vector<open_op> open_;
  std::unordered_map<std::string_view, definition> definitions_;
  std::vector<std::string_view> names_in_scope_;
  std::unordered_map<std::string_view, std::vector<early_use>> early_uses_;
  value* placeholder_ = nullptr;  // Stands in for each operand that is used before its definition.
};

}  // namespace regraft::reference::detail
