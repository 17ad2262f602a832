// The boilerplate of MLIR's generic syntax, so that a test's text shows only what matters.
#pragma once

#include <string>
#include <string_view>

namespace regraft::test {

/// A `func.func` of a type such as `(i32) -> i32`. An empty body makes a declaration.
inline std::string function(std::string_view name, std::string_view type, std::string_view body,
                            bool is_private = false) {
  std::string text = "\"func.func\"() <{function_type = ";
  text.append(type).append(", sym_name = \"").append(name);
  text.append(is_private ? "\", sym_visibility = \"private\"}> ({" : "\"}> ({");
  return text.append(body).append("\n}) : () -> ()\n");
}

/// `@f(%c: i1, %x: X, %n: index)` with this body, and then a return.
inline std::string procedure(std::string_view body, std::string_view x_type = "i32") {
  const std::string type = std::string{"(i1, "}.append(x_type).append(", index) -> ()");
  std::string text = std::string{"\n^entry(%c: i1, %x: "}.append(x_type).append(", %n: index):");
  return function("f", type, text.append(body).append(R"("func.return"() : () -> ())"));
}

inline std::string private_function(std::string_view name, std::string_view type,
                                    std::string_view body = "") {
  return function(name, type, body, true);
}

}  // namespace regraft::test
