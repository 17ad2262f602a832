#include "support/shorthand.hpp"

#include <algorithm>
#include <map>
#include <sstream>
#include <utility>
#include <vector>

#include "support/snippets.hpp"

namespace regraft::test {
namespace {

using words = std::vector<std::string>;

std::string type_of(const std::string& value) {
  if (value[1] == 'p' || value[1] == 'q') return "i1";
  return value[1] == 'm' ? "memref<i32>" : "i32";
}

template <class Show>
std::string listed(const words& items, Show show) {
  std::string text;
  for (const std::string& item : items) text.append(text.empty() ? "" : ", ").append(show(item));
  return text;
}

std::string listed(const words& items) {
  return listed(items, [](const std::string& item) { return item; });
}

std::string label(const std::string& name, const words& arguments) {
  return name + "(" + listed(arguments, [](const std::string& v) { return v + ": " + type_of(v); }) + "):\n";
}

struct statement {
  words results;
  std::string name;
  words operands;
  words successors;
  std::string number;

  explicit statement(const std::string& text) {
    std::istringstream input{text};
    for (std::string word; input >> word;) {
      if (word[0] == '%') {
        (name.empty() ? results : operands).push_back(word);
      } else if (word[0] == '^') {
        successors.push_back(word);
      } else if (word != "=") {
        (name.empty() ? name : number) = word;
      }
    }
  }

  [[nodiscard]] std::string head() const {
    static const std::map<std::string, std::string> names{{"const", "arith.constant"},
                                                          {"alloc", "memref.alloc"},
                                                          {"load", "memref.load"},
                                                          {"store", "memref.store"},
                                                          {"print", "test.print"},
                                                          {"assert", "cf.assert"},
                                                          {"br", "cf.br"},
                                                          {"cond_br", "cf.cond_br"},
                                                          {"return", "func.return"},
                                                          {"if", "scf.if"},
                                                          {"for", "scf.for"},
                                                          {"once", "scf.for"},
                                                          {"while", "scf.while"},
                                                          {"yield", "scf.yield"},
                                                          {"condition", "scf.condition"},
                                                          {"scope", "scf.execute_region"}};
    const auto known = names.find(name);
    std::string text = results.empty() ? "\"" : listed(results) + " = \"";
    if (name.find('.') == std::string::npos && known == names.end()) text += "arith.";
    text.append(known == names.end() ? name : known->second).append("\"(" + listed(operands) + ")");
    if (!successors.empty()) text += "[" + listed(successors) + "]";
    if (name == "const") text += " <{value = " + number + " : " + type_of(results.front()) + "}>";
    if (name == "assert") text += " <{msg = \"failed\"}>";
    if (name == "cond_br") text += " <{operandSegmentSizes = array<i32: 1, 0, 0>}>";
    if (name == "alloc") text += " <{operandSegmentSizes = array<i32: 0, 0>}>";
    return text;
  }

  [[nodiscard]] std::string tail() const {
    return " : (" + listed(operands, type_of) + ") -> (" + listed(results, type_of) + ")\n";
  }
};

class expander {
 public:
  void plain(const statement& next) {
    if (next.name.empty() && next.successors.empty()) return;
    finish_closed();
    text_ += next.name.empty() ? label(next.successors.front(), next.results) : next.head() + next.tail();
    ended_ = next.name == "yield" || next.name == "return" || next.name == "condition" || next.name == "br" ||
             next.name == "cond_br";
  }

  void open(statement next) {
    ended_ = false;
    if (next.name == "else" || next.name == "do") {
      open_.back().has_second_region = true;
      closed_ = false;
      text_ += ", {\n";
      return;
    }
    finish_closed();
    std::string entry;
    if (next.name == "for" || next.name == "once") {
      entry = label("^bb0", next.operands);
      next.operands = {"%zero", next.name == "for" ? "%n" : "%one", "%one"};
    }
    text_.append(next.head()).append(" ({\n").append(entry);
    open_.push_back({std::move(next)});
  }

  void close() {
    finish_closed();
    if (!ended_ && open_.back().holder.name.find('.') == std::string::npos) plain(statement{"yield"});
    text_ += "}";
    closed_ = true;
  }

  std::string finish() {
    finish_closed();
    if (!ended_) plain(statement{"return"});
    return std::move(text_);
  }

 private:
  struct open_op {
    statement holder;
    bool has_second_region = false;
  };

  // An op ends only once it is clear that no further region follows.
  void finish_closed() {
    if (!std::exchange(closed_, false)) return;
    const open_op& last = open_.back();
    text_.append(last.holder.name == "if" && !last.has_second_region ? ", {})" : ")")
        .append(last.holder.tail());
    open_.pop_back();
    ended_ = false;
  }

  std::string text_ = label("^bb0", {"%x", "%y", "%n", "%k", "%p", "%q"});
  std::vector<open_op> open_;
  bool closed_ = false;
  bool ended_ = false;
};

}  // namespace

std::string expand(std::string_view body) {
  expander writer;
  for (const char* const line :
       {"%zero = const 0", "%one = const 1", "%pfalse = const 0", "print %zero %one %pfalse"}) {
    writer.plain(statement{line});
  }
  while (!body.empty()) {
    const auto end = std::min(body.find_first_of("\n;{}:"), body.size());
    const char mark = end < body.size() ? body[end] : ';';
    const statement next{std::string{body.substr(0, end)}};
    body.remove_prefix(std::min(end + 1, body.size()));
    if (mark == '{') {
      writer.open(next);
    } else {
      writer.plain(next);
      if (mark == '}') writer.close();
    }
  }
  return function("f", "(i32, i32, i32, i32, i1, i1) -> ()", writer.finish());
}

}  // namespace regraft::test
