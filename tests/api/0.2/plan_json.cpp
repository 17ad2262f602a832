// The option `json` on a host of one's own.
#include <doctest/doctest.h>

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <variant>

#include <regraft/passes/basic_host.hpp>
#include <regraft/passes/json_value.hpp>
#include <regraft/passes/pipeline.hpp>

#include "tutorial/adapter.hpp"

namespace api_0_2::json_tests {
namespace {

using regraft::passes::json_value;

struct json_host : regraft::passes::basic_host<toy::adapter> {
  using basic_host::basic_host;
  json_value given;
  std::string written;

  std::string json_text(const json_value& document) {
    given = document;
    return "the text";
  }

  static std::string value_name(regraft::value_t<ir_type> /*value*/) { return "v"; }

  std::optional<std::string> write_file(const std::string& path, std::string_view bytes) {
    written.append(path).append(": ").append(bytes);
    return std::nullopt;
  }
};

const json_value& field(const json_value& of, std::string_view key) {
  const auto& fields = std::get<json_value::object>(of.content);
  const auto found = std::ranges::find(fields, key, &json_value::field::key);
  REQUIRE((found != fields.end()));
  return found->value;
}

const json_value::list& items(const json_value& of) { return std::get<json_value::list>(of.content); }

std::uint64_t number(const json_value& of) { return std::get<std::uint64_t>(of.content); }

TEST_CASE("0.2: a host that spells JSON gets the option json") {
  toy::program code = toy::sample();
  toy::adapter ir{{{{code}}}};
  json_host host{ir};
  REQUIRE(regraft::passes::run_pipeline(host, "regraft-partition{ops=multiply json=plan.json}"));
  CHECK(host.written == "plan.json: the text");

  const json_value& plan = host.given;
  CHECK(number(field(plan, "version")) == 1);
  const json_value::list& groups = items(field(plan, "groups"));
  REQUIRE(groups.size() == code.functions.size() - 1);
  CHECK(std::holds_alternative<std::monostate>(field(groups.at(0), "backend").content));
  const json_value& member = items(field(plan, "ops")).at(number(items(field(groups.at(0), "ops")).at(0)));
  CHECK(std::get<std::string>(field(member, "name").content) == "multiply");
  CHECK(std::get<std::string>(items(field(member, "results")).at(0).content) == "v");
  CHECK_FALSE(std::get<bool>(field(items(field(plan, "values")).back(), "weight").content));
}

}  // namespace
}  // namespace api_0_2::json_tests
