// The passes, as a compiler with an IR of its own runs them.
#include <doctest/doctest.h>

#include <algorithm>
#include <concepts>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <regraft/passes/basic_host.hpp>
#include <regraft/passes/pipeline.hpp>

#include "tutorial/adapter.hpp"

namespace api_0_2::pass_tests {
namespace {

namespace passes = regraft::passes;

using toy_host = passes::basic_host<toy::adapter>;
static_assert(passes::host<toy_host>);
static_assert(std::same_as<toy_host::ir_type, regraft::indexed<toy::adapter>>);

/// The sample program, with a host that keeps its messages.
struct sample {
  toy::program code = toy::sample();
  toy::adapter ir{{{{code}}}};
  toy_host host{ir};

  [[nodiscard]] bool is_unchanged() const { return toy::to_string(code) == toy::to_string(toy::sample()); }

  /// The one message of a pipeline that must fail before any edit.
  std::string error_of(std::string_view pipeline) {
    const auto earlier = host.messages().size();
    CHECK_FALSE(passes::run_pipeline(host, pipeline));
    CHECK(is_unchanged());
    REQUIRE(host.messages().size() == earlier + 1);
    CHECK(host.messages().back().level == passes::severity::error);
    return host.messages().back().text;
  }
};

TEST_CASE("0.2: a pipeline runs on a bare adapter, and the program computes the same") {
  toy::program code = toy::sample();
  toy::adapter ir{{{{code}}}};
  std::vector<std::string> log;

  regraft::passes::basic_host host{ir, [&](const auto& message) { log.push_back(message.text); }};
  const bool succeeded = run_pipeline(host, "regraft-hoist{explain},regraft-partition{ops=multiply,repeat}");

  CHECK(succeeded);
  CHECK(std::ranges::count(log, "hoisted 'multiply'") == 1);
  CHECK(host.messages().empty());
  CHECK(code.functions.size() > 1);
  for (const long n : {0, 1, 4}) CHECK(toy::evaluate(code, {7, n}) == toy::evaluate(toy::sample(), {7, n}));
}

TEST_CASE_FIXTURE(sample, "0.2: a pipeline runs on a navigable adapter as it is") {
  passes::basic_host direct{host.ir()};
  CHECK(&direct.ir() == &host.ir());
  CHECK(passes::run_pipeline(direct, "regraft-outline{ops=choose}"));
  CHECK(code.functions.size() == 2);
}

TEST_CASE_FIXTURE(sample, "0.2: a host without a handler keeps its messages") {
  CHECK(passes::run_pipeline(host, "regraft-outline{ops=chose},regraft-hoist{explain}"));
  REQUIRE(host.messages().size() >= 2);
  const passes::message<int>& doubt = host.messages()[0];
  CHECK(doubt.level == passes::severity::warning);
  CHECK(doubt.text == "option 'ops': 'chose' matches no op of the input; did you mean 'choose'?");
  const toy_host::message_type& hoisted = host.messages()[1];
  CHECK(hoisted.level == passes::severity::remark);
  REQUIRE(hoisted.op);
  CHECK(std::ranges::count(code.bodies[code.functions[0]].instructions, *hoisted.op) == 1);
  CHECK(ir.op_name(*hoisted.op) == "multiply");
}

TEST_CASE_FIXTURE(sample, "0.2: a fault in the text stops a pipeline before its first pass") {
  CHECK(
      error_of("regraft-hoist,regraft-snik").starts_with("unknown pass 'regraft-snik'; there are regraft-"));
  CHECK(error_of("regraft-deduplicate").starts_with("unknown pass"));  // The adapter is not mergeable.
  CHECK(error_of("regraft-hoist,regraft-sink{colne}") == "regraft-sink: unknown option 'colne'");
  CHECK(error_of("regraft-sink{max-copies=x}") ==
        "regraft-sink: option 'max-copies' takes a whole number, not 'x'");
  CHECK(error_of("regraft-sink{clone").starts_with("expected '}'"));
  CHECK(host.error_count() == 5);
  CHECK(passes::run_pipeline(host, "regraft-hoist"));
  CHECK_FALSE(is_unchanged());
}

TEST_CASE_FIXTURE(sample, "0.2: what a host cannot do is an error, and later passes do not run") {
  CHECK(error_of("regraft-hoist{dry-run}") == "regraft-hoist: unknown option 'dry-run'");
  CHECK(error_of("regraft-partition{dot=-},regraft-hoist") == "option 'dot': this tool writes no files");
  CHECK(error_of("regraft-partition{json=-}") == "option 'json': this tool writes no JSON");
  CHECK(error_of("regraft-schedule{order=memory},regraft-hoist").starts_with("the memory order needs"));
}

struct own_adapter : toy::mover {};
[[maybe_unused]] void hoist(regraft::indexed<own_adapter>& /*ir*/) { FAIL("this is not the library's"); }

TEST_CASE("0.2: a pass does not take a compiler's own function for the transform of that name") {
  toy::program code = toy::sample();
  own_adapter ir{{{code}}};
  passes::basic_host host{ir};
  CHECK(passes::run_pipeline(host, "regraft-hoist"));
  CHECK(toy::to_string(code) != toy::to_string(toy::sample()));
}

struct host_with_files : toy_host {
  using toy_host::toy_host;
  std::map<std::string, std::string> files;

  std::optional<std::string> write_file(const std::string& path, std::string_view bytes) {
    files[path] = bytes;
    return std::nullopt;
  }
};

TEST_CASE("0.2: a derived host adds an optional member") {
  toy::program code = toy::sample();
  toy::adapter ir{{{{code}}}};
  host_with_files host{ir};
  CHECK(passes::run_pipeline(host, "regraft-partition{ops=add dot=plan.dot}"));
  CHECK(host.files["plan.dot"].starts_with("digraph"));
}

TEST_CASE_FIXTURE(sample, "0.2: a pass manager registers the passes by name") {
  std::map<std::string_view, passes::pass<toy_host>> registry;
  for (const auto& pass : passes::all_passes<toy_host>()) registry.emplace(pass.name, pass);

  const auto& outline = registry.at("regraft-outline");
  passes::settings options{outline.options};
  if (const auto cause = options.set("ops", "choose")) host.error(std::nullopt, *cause);
  outline.run(host, options);

  CHECK(host.error_count() == 0);
  CHECK(code.functions.size() == 2);
}

void echo(toy_host& host, const passes::settings& options) {
  const passes::name_list listed = options.list("ops");
  CHECK((!listed.empty() && listed.matches("add") && !listed.matches("print")));
  CHECK((options.flag("loud") && options.given("loud") && !options.is_reporting()));
  CHECK(options.number("times") == 2);
  CHECK((options.text("undeclared").empty() && !options.given("undeclared")));
  host.remark(std::nullopt, options.text("key"));
}

TEST_CASE_FIXTURE(sample, "0.2: a pass of one's own joins a list, and its names are checked apart") {
  using enum passes::option_kind;
  const passes::option key{
      .name = "key", .kind = text, .fallback = "", .help = "", .subject = passes::option_subject::attribute};
  const passes::pass<toy_host>::function body = echo;
  const passes::pass_list<toy_host> known{
      {"echo",
       "Repeats its key",
       {key, {"ops", list, "", ""}, {"loud", flag, "false", ""}, {"times", number, "2", ""}},
       body}};

  const passes::pipeline<toy_host> parsed = passes::parse_pipeline("echo{ops=a* loud key=stage}", known);
  REQUIRE_FALSE(parsed.error);
  const passes::pipeline<toy_host>::step& only = parsed.steps.at(0);
  CHECK(only.definition.summary == "Repeats its key");
  passes::name_check names{only.options};
  names.read(host.ir());
  CHECK(names.warnings() ==
        std::vector<std::string>{"option 'key': no op of the input has an attribute 'stage'"});
  only.definition.transform(host, only.options);
  REQUIRE(host.messages().size() == 1);
  CHECK(host.messages()[0].text == "stage");
}

}  // namespace
}  // namespace api_0_2::pass_tests
