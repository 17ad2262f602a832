// Writes ops in MLIR's generic syntax for the program generator, naming values and blocks as it goes.
#pragma once

#include <cstddef>
#include <functional>
#include <string>
#include <utility>
#include <vector>

namespace regraft::test {

struct typed_name {
  std::string name;
  std::string type;
};
using typed_names = std::vector<typed_name>;
using type_list = std::vector<std::string>;

struct op_text {
  std::string name{};
  typed_names operands{};
  type_list results{};
  std::string properties{};
  std::vector<std::function<void()>> regions{};  ///< Each writes the contents of one region.
  std::vector<std::string> successors{};
  std::string attributes{};
};

class program_writer {
 public:
  typed_names write(const op_text& op) {
    typed_names results = fresh_values(op.results);
    text_.append(indent_, ' ');
    if (!results.empty()) text_ += joined(results, &typed_name::name) + " = ";
    text_ += '"' + op.name + "\"(" + joined(op.operands, &typed_name::name) + ')';
    if (!op.successors.empty()) text_ += '[' + joined(op.successors) + ']';
    if (!op.properties.empty()) text_ += " <{" + op.properties + "}>";
    for (const auto& region : op.regions) {
      text_ += &region == &op.regions.front() ? " ({\n" : ", {\n";
      indent_ += 2;
      region();
      indent_ -= 2;
      text_.append(indent_, ' ');
      text_ += &region == &op.regions.back() ? "})" : "}";
    }
    if (!op.attributes.empty()) text_ += " {" + op.attributes + '}';
    text_ += " : (" + joined(op.operands, &typed_name::type) + ") -> (" + joined(op.results) + ")\n";
    return results;
  }

  std::string fresh_label() { return "^b" + std::to_string(next_name_++); }

  /// The name of the next value but `skipped`.
  [[nodiscard]] std::string coming_value(int skipped) const {
    return "%v" + std::to_string(next_name_ + skipped);
  }

  typed_names start_block(const std::string& label, const type_list& types) {
    typed_names arguments = fresh_values(types);
    text_.append(indent_ - 2, ' ');
    const auto declaration = [](const typed_name& value) { return value.name + ": " + value.type; };
    text_ += label + (types.empty() ? "" : '(' + joined(arguments, declaration) + ')') + ":\n";
    return arguments;
  }

  static std::string function_type(const type_list& parameters, const type_list& results) {
    return '(' + joined(parameters) + ") -> (" + joined(results) + ')';
  }

  std::string take() { return std::move(text_); }

 private:
  template <class Items, class Projection = std::identity>
  static std::string joined(const Items& items, Projection projection = {}) {
    std::string text;
    for (const auto& item : items) {
      if (!text.empty()) text += ", ";
      text += std::invoke(projection, item);
    }
    return text;
  }

  typed_names fresh_values(const type_list& types) {
    typed_names values;
    for (const auto& type : types) values.push_back({"%v" + std::to_string(next_name_++), type});
    return values;
  }

  std::string text_;
  std::size_t indent_ = 0;
  int next_name_ = 0;
};

}  // namespace regraft::test
