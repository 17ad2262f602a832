// Back ends that a compiler describes in code, on an IR of its own.
#include <doctest/doctest.h>

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <regraft/passes/backends.hpp>
#include <regraft/passes/basic_host.hpp>
#include <regraft/passes/pipeline.hpp>
#include <regraft/reference/adapter.hpp>

#include "tutorial/adapter.hpp"

namespace api_0_2::backend_tests {
namespace {

namespace passes = regraft::passes;
namespace supplies = regraft::supplies;
using regraft::attribute_contents;

struct typed_adapter : toy::adapter {
  std::map<block, std::string> marks{};

  static std::optional<std::string> element_type_of(value /*v*/) { return "long"; }
  static bool has_static_shape(value /*v*/) { return true; }
  static bool holds_constant(value /*v*/) { return false; }
  [[nodiscard]] std::optional<attribute_contents> attribute_value(op o, std::string_view name) const {
    if (name != "immediate") return std::nullopt;
    const attribute_contents::item number = std::int64_t{code.instructions[o].immediate};
    return attribute_contents{.items = {number}, .is_list = false};
  }
  [[nodiscard]] std::optional<std::string> backend_of(block body) const {
    return marks.contains(body) ? std::optional{marks.at(body)} : std::nullopt;
  }
  void set_backend(block body, std::string_view name) { marks[body] = name; }
};
static_assert(supplies::element_type_of<typed_adapter> && supplies::holds_constant<typed_adapter> &&
              supplies::attribute_value<typed_adapter> && supplies::backend_of<typed_adapter> &&
              supplies::set_backend<typed_adapter>);

struct my_host : passes::basic_host<typed_adapter> {
  using basic_host::basic_host;
  passes::backend_set mine;

  std::optional<std::string> read_backends(const std::string& /*path*/, passes::backend_set& into) const {
    into = mine;
    return std::nullopt;
  }
};

/// The back end of each new function, or else the error. The program must compute what it did.
std::vector<std::string> partitioned(const passes::backend_set& described) {
  toy::program code = toy::sample();
  typed_adapter ir{{{{{code}}}}};
  my_host host{ir};
  host.mine = described;
  if (!passes::run_pipeline(host, "regraft-partition{backends=mine}")) return {host.messages().back().text};
  for (const long n : {0, 1, 4}) CHECK(toy::evaluate(code, {7, n}) == toy::evaluate(toy::sample(), {7, n}));
  std::vector<std::string> names;
  names.reserve(ir.marks.size());
  for (const auto& [body, name] : ir.marks) names.push_back(name);
  return names;
}

TEST_CASE("0.2: an op goes to the first back end with a rule whose conditions it meets") {
  passes::backend_rule rule{.ops = {"multiply"},
                            .types = {"long"},
                            .constant_inputs = {},
                            .attributes = {{"immediate", {attribute_contents{{0.0}}}}},
                            .static_shapes = true};
  const passes::backend fallback{.name = "dsp", .rules = {{.ops = {"mul*"}}}};
  CHECK(partitioned({.backends = {{"npu", {rule}}, fallback}}).at(0) == "npu");
  rule.types = {"float"};
  CHECK(partitioned({.backends = {{"npu", {rule}}, fallback}}).at(0) == "dsp");
  CHECK(partitioned({.backends = {fallback, fallback}}).at(0) ==
        "option 'backends': a back end needs a name of its own, and not 'dsp'");
}

TEST_CASE("0.2: with costs, a back end gets only what pays") {
  passes::backend_set described{.backends = {{.name = "npu",
                                              .rules = {{.ops = {"multiply"}, .cost = 1}},
                                              .launch_cost = 2,
                                              .byte_cost = 0}},
                                .host_cost = 10};
  CHECK(partitioned(described).at(0) == "npu");
  described.host_rules = {{.ops = {"multiply"}, .cost = 1.5}};
  CHECK(partitioned(described).empty());
}

TEST_CASE("0.2: a list of types is not checked against the names of ops") {
  const std::vector<passes::option> declared{{.name = "types",
                                              .kind = passes::option_kind::list,
                                              .fallback = "",
                                              .help = "",
                                              .subject = passes::option_subject::types}};
  passes::settings options{declared};
  CHECK_FALSE(options.set("types", "f32"));
  CHECK(passes::name_check{options}.warnings().empty());
  CHECK(regraft::reference::adapter::is_element_type("f32"));
  CHECK_FALSE(regraft::reference::adapter::is_element_type("f33"));
}

}  // namespace
}  // namespace api_0_2::backend_tests
