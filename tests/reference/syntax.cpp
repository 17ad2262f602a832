// Reading and writing MLIR's generic syntax.
#include <cstddef>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <doctest/doctest.h>

#include <regraft/reference/detail/shapes.hpp>
#include <regraft/reference/parser.hpp>
#include <regraft/reference/printer.hpp>

namespace syntax_tests {
namespace {

using namespace regraft::reference;

/// The printed program, or the error.
std::string reread(std::string_view text, const parse_limits& limits = {}) {
  const parse_result result = parse(text, "f.mlir", limits);
  return result.program ? print(*result.program) : to_string(result.error);
}

std::string replaced(std::string_view text, char old, std::string_view with) {
  std::string result;
  for (const char c : text) result += c == old ? with : std::string_view(&c, 1);
  return result;
}

constexpr std::string_view whole_syntax = R"(#map = affine_map<(d0)[s0] -> (d0 + s0)>
#set = affine_set<(d0) : (d0 - 1 >= 0, d0 <= 7)>
!cell = memref<4xf32, #map>
#here = loc("a.py":3:1)
"builtin.module"() ({
  "t.graph"() ({
    "t.early"(%0#1) : (!cell) -> ()
    %0:2 = "t.pair"() <{kind = #t.opaque<a  b>, set = #set}> {"odd key" = "}\22>", flag} : () -> (i1, !cell) loc(#here)
    %1 = "t.function"() <{}> {type = (i32) -> (), x = -1.5e-3 : f32, y = @a::@"b c"} : () -> ((i32) -> ())
  }, {
  }, {
  ^bb0:
  }) : () -> ()
  "t.cfg"() <[1, 2]> ({
  ^bb0(%arg0: i32 loc("a.py":1:2)):
    "t.branch"(%arg0)[^bb2, ^bb1] : (i32) -> ()
  ^bb1:
    "t.end"() {data = dense_resource<blob> : tensor<1xi8>, id = distinct[0]<unit>} : () -> ()
  ^bb2(%arg1: i32):
    "t.branch"()[^bb1] : () -> ()
  }) : () -> ()
}) : () -> ()

{-#
  dialect_resources: {builtin: {blob: "0x0100000007"}}
#-}
)";

TEST_CASE("text in the printer's form reads back to itself") { CHECK(reread(whole_syntax) == whole_syntax); }

TEST_CASE("line ends, a byte-order mark and a missing last newline change nothing") {
  CHECK(reread(replaced(whole_syntax, '\n', "\r\n")) == whole_syntax);
  CHECK(reread(replaced(whole_syntax, '\n', "\r")) == whole_syntax);
  CHECK(reread("\xEF\xBB\xBF" + std::string(whole_syntax)) == whole_syntax);
  CHECK(reread(whole_syntax.substr(0, whole_syntax.size() - 1)) == whole_syntax);
}

TEST_CASE("tabs and comments are spaces, inside attributes too") {
  const std::string clean = R"(%x = "t.a"() {list = [1, 2], url = "http://a"} : () -> tensor<2xi8>)";
  CHECK(reread(replaced(clean, ' ', "\t")) == reread(clean));
  CHECK(reread(replaced(clean, ' ', " // it's \"a ] comment\n ") + "// last") == reread(clean));
}

TEST_CASE("several ops at the top get a module, and values get numbers") {
  CHECK(reread(R"(%first, %rest:2 = "t.a"() : () -> (i1, i8, i16)
                  "t.b"(%rest#1, %first) {u = unit} : (i16, i1) -> i32)") == R"("builtin.module"() ({
  %0:3 = "t.a"() : () -> (i1, i8, i16)
  %1 = "t.b"(%0#2, %0#0) {u} : (i16, i1) -> i32
}) : () -> ()
)");
  CHECK(reread("// nothing") == "\"builtin.module\"() ({\n^bb0:\n}) : () -> ()\n");
}

TEST_CASE("a type may be spelled through an alias, or with other spaces") {
  CHECK(parse(R"(!e = i32
                 !t = tuple<!e, !e>
                 !f = () -> !t
                 %0 = "t.a"() : !f
                 "t.b"(%0) : (tuple<i32,i32>) -> ())")
            .program.has_value());
}

TEST_CASE("what is printed reads back, with a dash before a bracket or stray returns in a dialect's text") {
  for (const char* const text :
       {"\"t.a\"() <#t.b- > : () -> ()", "\"t.a\"() {a = #t.b<\r\r\n>} : () -> ()"}) {
    CHECK(reread(text).starts_with("\"builtin.module\""));
    CHECK(reread(reread(text)) == reread(text));
  }
}

TEST_CASE("a location alias may follow its use") {
  CHECK(parse("\"t.a\"() : () -> () loc(#late)\n#late = loc(unknown)").program.has_value());
}

TEST_CASE("an op remembers where its name stood") {
  const parse_result result = parse("// one\r\n\r\n  %0 = \"t.a\"() : () -> i1");
  const op* const read = ops_under(*result.program->root).back();
  CHECK(read->source.line == 3);
  CHECK(read->source.column == 8);
}

TEST_CASE("bad text gets its place and its cause") {
  const std::vector<std::pair<std::string_view, std::string_view>> cases{
      {R"("t.a"(%x) : (i1) -> ())", "1:7: error: the value '%x' is not defined"},
      {R"("t.a"() ({ %x = "t.b"() : () -> i1 }) : () -> ()
"t.c"(%x) : (i1) -> ())",
       "2:7: error: the value '%x' is not defined"},
      {R"(%x = "t.a"() : () -> i1 %x = "t.a"() : () -> i1)", "1:25: error: the value '%x' is defined twice"},
      {R"(%x = "t.a"(%x) : (i8) -> i1)", "1:12: error: '%x' is used as 'i8' but has the type 'i1'"},
      {R"(%x = "t.a"(%x#1) : (i1) -> i1)", "1:12: error: '%x' has no value #1"},
      {R"(%x:2 = "t.a"() : () -> i1)", "1:8: error: the op has 2 result(s) but 1 result type(s)"},
      {R"(%x:4000000000 = "t.a"() : () -> i1)",
       "1:4: error: '4000000000' is more than the limit of 2147483647 values"},
      {R"(%x:2147483647 = "t.a"() : () -> i1)",
       "1:17: error: the op has 2147483647 result(s) but 1 result type(s)"},
      {R"("t.a"(%x#99999999999999999999) : (i1) -> ())",
       "1:10: error: '99999999999999999999' is more than the limit of 2147483647 values"},
      {R"(%x:-1 = "t.a"() : () -> i1)", "1:4: error: expected a number, but found '-1'"},
      {R"("t.a"() : (i1) -> ())", "1:1: error: the op has 0 operand(s) but 1 operand type(s)"},
      {R"("t.a"()[^b] : () -> ())", "1:9: error: the block '^b' is not defined in this region"},
      {R"("t.a"() ({ ^b: ^b: }) : () -> ())", "1:16: error: a block of this name is defined already"},
      {R"("t.a"() {k, k} : () -> ())", "1:9: error: the key 'k' is given twice"},
      {R"("t.a"() {a = 1 b} : () -> ())",
       "1:16: error: expected '}' or ',' after an attribute, but found 'b'"},
      {R"("t.a"() {a = yes} : () -> ())", "1:14: error: expected an attribute's value, but found 'yes'"},
      {R"("t.a"() {a = [1} : () -> ())", "1:16: error: expected ']', but found '}'"},
      {R"("t.a"() {a = "open} : () -> ())", "1:14: error: this string has no closing quote on its line"},
      {R"("t.a"() : () -> int)", "1:17: error: expected a type, but found 'int'"},
      {R"("t.a"() : () -> tensor<2xi8)", "1:23: error: this '<' is never closed"},
      {R"("t.a"() : () -> !t)", "1:17: error: the alias '!t' is not defined"},
      {R"("t.a"() : () -> () loc(#l))", "1:24: error: the alias '#l' is not defined"},
      {R"(!f = () -> (1) "t.a"() : !f)",
       "1:26: error: the type of an op must be a function type, not '() -> (1)'"},
      {R"(!f = () -> (,) "t.a"() : !f)",
       "1:26: error: the type of an op must be a function type, not '() -> (,)'"},
      {R"(#a = [#a])", "1:7: error: the alias '#a' is not defined"},
      {R"(#a = 1 #a = 2)", "1:8: error: the alias '#a' is defined twice"},
      {R"("t.a"() ({)", "1:1: error: a region of this op has no closing '}'"},
      {R"("t.a"())", "1:8: error: expected ':' before an op's type, but found the end of the input"},
      {R"({-# x: {})", "1:1: error: this resource section has no closing '#-}'"},
      {"\x01", "1:1: error: expected an op, but found '\\01'"},
      {"\xFF\xFE\"", "1:1: error: this is UTF-16 text; save it as UTF-8"},
  };
  for (const auto& [text, message] : cases) CHECK(reread(text) == "f.mlir:" + std::string(message));
}

TEST_CASE("custom syntax and bytecode are told how to convert") {
  for (const std::string_view text :
       {"func.func @f() { return }", "%0 = arith.constant 1 : i32", "ML\xEFR"}) {
    CHECK(reread(text).find("`mlir-opt --mlir-print-op-generic`") != std::string::npos);
  }
}

TEST_CASE("a text cut off anywhere is an error or a shorter program") {
  for (std::size_t size = 0; size < whole_syntax.size(); ++size) {
    const parse_result result = parse(whole_syntax.substr(0, size));
    if (result.program) {
      CHECK(reread(print(*result.program)) == print(*result.program));
    } else {
      CHECK(result.error.where.line > 0);
    }
  }
}

TEST_CASE("the limits on size and nesting end in an error that states them") {
  const std::string nested = R"("t.a"() ({ "t.a"() ({}) : () -> () }) : () -> ())";
  CHECK(parse(nested, "f.mlir", {.max_depth = 2}).program.has_value());
  CHECK(reread(nested, {.max_depth = 1}) ==
        "f.mlir:1:12: error: regions are nested deeper than the limit of 1");
  CHECK(reread(nested, {.max_bytes = 9}) ==
        "f.mlir:1:1: error: the input is larger than the limit of 9 bytes");
}

TEST_CASE("brackets may nest 100,000 deep, and more than the limit is an error") {
  const auto nested = [](std::size_t depth) {
    return "\"t.a\"() {a = " + std::string(depth, '[') + std::string(depth, ']') + "} : () -> ()";
  };
  CHECK(reread(nested(100'000)).find(nested(100'000)) != std::string::npos);
  CHECK(reread(nested(1'000'001)) ==
        "f.mlir:1:1000014: error: brackets are nested deeper than the limit of 1000000");
  CHECK(reread(R"("t.a"() : () -> tuple<tuple<i1>>)", {.max_bracket_depth = 1}) ==
        "f.mlir:1:28: error: brackets are nested deeper than the limit of 1");
}

TEST_CASE("a message does not repeat the whole of a huge name") {
  CHECK(reread("\"t.a\"(%" + std::string(100'000, 'x') + ") : (i1) -> ()") ==
        "f.mlir:1:7: error: the value '%" + std::string(199, 'x') + "...' is not defined");
}

TEST_CASE("an alias that is the type of many ops cannot expand without end") {
  std::string text = "!f = () -> !t." + std::string(1U << 20U, 'x');
  for (int i = 0; i < 1000; ++i) text += "\n\"t.a\"() : !f";
  CHECK(reread(text) ==
        "f.mlir:17:11: error: aliases that are ops' types expand to more than the limit of 16777216 bytes");
}

TEST_CASE("aliases that double at each level are not expanded without end") {
  std::string text = "!t0 = i1\n";
  for (int i = 1; i <= 60; ++i) {
    const std::string half = "!t" + std::to_string(i - 1);
    text.append("!t")
        .append(std::to_string(i))
        .append(" = tuple<")
        .append(half)
        .append(", ")
        .append(half)
        .append(">\n");
  }
  CHECK(
      reread(text + R"(%0 = "t.a"(%0) : (!t60) -> i1)").ends_with("is used as '!t60' but has the type 'i1'"));
}

TEST_CASE("sizes come from the text of a type") {
  const module program;
  CHECK(detail::estimated_size(program, "tensor<4x?x3xf32>") == 48);
  CHECK(detail::estimated_size(program, "memref<2xindex, 3>") == 16);
  CHECK(detail::estimated_size(program, "vector<8xbf16>") == 16);
  CHECK(detail::estimated_size(program, "i1") == 1);
}

}  // namespace

}  // namespace syntax_tests
