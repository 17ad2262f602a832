// Claims of purity and sizes in bytes, for a compiler with an IR of its own.
#include <doctest/doctest.h>

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <regraft/ir/sizes.hpp>
#include <regraft/passes/basic_host.hpp>
#include <regraft/passes/pipeline.hpp>
#include <regraft/testing/conformance.hpp>

#include "ssa/adapter.hpp"
#include "tutorial/adapter.hpp"

namespace api_0_2::description_tests {
namespace {

namespace passes = regraft::passes;
namespace supplies = regraft::supplies;
using regraft::dimension_values;
using texts = std::vector<std::string>;

/// It does not describe `multiply`, whose result has `rows` elements. All other values have one.
struct vague_adapter : toy::adapter {
  // NOLINTNEXTLINE(bugprone-derived-method-shadowing-base-method): the library calls it by name.
  [[nodiscard]] regraft::op_effects effects(op o) const {
    return kind(o) == toy::opcode::multiply ? regraft::unknown_effects : toy::adapter::effects(o);
  }
  [[nodiscard]] std::optional<std::uint64_t> size_in_bytes(value v,
                                                           const dimension_values& dimensions) const {
    const bool is_product = std::ranges::any_of(code.instructions, [&](const toy::instruction& each) {
      return each.code == toy::opcode::multiply && each.outputs.front() == v;
    });
    const auto count = is_product ? dimensions.find("rows") : 1;
    return count ? regraft::dense_size_in_bytes(64, std::array{*count}) : std::nullopt;
  }
};
static_assert(supplies::size_in_bytes<vague_adapter> && !supplies::is_described<vague_adapter> &&
              !supplies::purity_name<vague_adapter> && !supplies::assume_pure<vague_adapter>);

struct vague_sample {
  toy::program code = toy::sample();
  vague_adapter ir{{{{{code}}}}};
  passes::basic_host<vague_adapter> host{ir};

  texts run(std::string_view pipeline) {
    const auto earlier = host.messages().size();
    passes::run_pipeline(host, pipeline);
    for (const long n : {0, 3}) CHECK(toy::evaluate(code, {7, n}) == toy::evaluate(toy::sample(), {7, n}));
    texts said;
    for (auto i = earlier; i < host.messages().size(); ++i) said.push_back(host.messages()[i].text);
    return said;
  }
};

TEST_CASE_FIXTURE(vague_sample, "0.2: explain names the op that nothing describes, and pure= frees it") {
  CHECK(run("regraft-hoist{explain}") ==
        texts{"not hoisted further: this op is held only because nothing describes 'multiply'; if it has no "
              "effects, add the option pure=multiply"});
  CHECK(toy::to_string(code) == toy::to_string(toy::sample()));
  CHECK(run("regraft-hoist{explain pure=multiply}") == texts{"hoisted 'multiply'"});
}

TEST_CASE_FIXTURE(vague_sample, "0.2: a claim ends with its pass") {
  run("regraft-cse{pure=multiply},regraft-cse{explain},regraft-hoist");
  CHECK(toy::to_string(code) == toy::to_string(toy::sample()));
}

TEST_CASE_FIXTURE(vague_sample, "0.2: a claim ends though its pass throws") {
  const passes::pass<decltype(host)> failing{
      "failing", "", {}, [](auto& /*host*/, const passes::settings&) { throw std::runtime_error{"stop"}; }};
  CHECK_THROWS_AS(passes::run_pipeline(host, "failing{pure=multiply}", {failing}), std::runtime_error);
  run("regraft-hoist");
  CHECK(toy::to_string(code) == toy::to_string(toy::sample()));
}

TEST_CASE_FIXTURE(vague_sample, "0.2: a pass keeps an option of its own that is called pure") {
  const passes::pass<decltype(host)> own{
      "own",
      "",
      {{"pure", passes::option_kind::text, "none", "A mode"}},
      [](auto& tool, const passes::settings& options) {
        const bool is_claimed = tool.ir().effects(1) != regraft::unknown_effects;
        tool.remark(std::nullopt, is_claimed ? "claimed" : options.text("pure"));
      }};
  CHECK(passes::run_pipeline(host, "own,own{pure=multiply}", {own}));
  REQUIRE(host.messages().size() == 2);
  CHECK((host.messages()[0].text == "none" && host.messages()[1].text == "multiply"));
}

TEST_CASE_FIXTURE(vague_sample, "0.2: a host's size_of comes before the sizes of its adapter") {
  struct sizing_host : passes::basic_host<vague_adapter> {
    using basic_host::basic_host;
    static std::size_t size_of(vague_adapter::value /*v*/) { return 0; }
    static int value_name(vague_adapter::value /*v*/) { return 0; }  // Not the member that the passes know.
  } tool{ir};
  CHECK(passes::run_pipeline(tool, "regraft-schedule{order=memory explain}"));
  REQUIRE(tool.messages().size() == 1);
  CHECK(tool.messages().back().text == "peak memory of this function: 0 bytes before, 0 after");
}

TEST_CASE_FIXTURE(vague_sample, "0.2: a pattern claims no op that is described") {
  run("regraft-schedule{order=random seed=1 pure=*},regraft-prune{pure=*}");
  CHECK(run("regraft-hoist{explain pure=*}") == texts{"hoisted 'multiply'"});
  CHECK(run("regraft-hoist{pure=multiplie}") ==
        texts{"option 'pure': 'multiplie' matches no op of the input; did you mean 'multiply'?"});

  const passes::name_list names{"a.*,a.b,!a.c"};
  CHECK((names.matches_exactly("a.b") && !names.matches_exactly("a.c") && !names.matches_exactly("a.d")));
}

TEST_CASE_FIXTURE(vague_sample, "0.2: a view keeps the claim for an adapter that cannot") {
  using traits = regraft::ir_traits<regraft::indexed<vague_adapter>>;
  constexpr int square = 1;
  const regraft::purity_claim claim = [](std::string_view name, bool is_described) {
    return name == "multiply" && !is_described;
  };
  CHECK_FALSE(regraft::ir_traits<vague_adapter>::assume_pure(ir, claim));
  CHECK(traits::assume_pure(host.ir(), claim));
  CHECK(host.ir().effects(square) == regraft::op_effects{});
  CHECK((!traits::is_described(host.ir(), square) && traits::purity_name(host.ir(), square) == "multiply"));
  traits::assume_pure(host.ir(), {});
  CHECK(host.ir().effects(square) == regraft::unknown_effects);
}

TEST_CASE("0.2: pure= is an error where nothing can honour it") {
  ssa::program code;
  ssa::navigator ir{{code}};
  passes::basic_host host{ir};
  const passes::pass<decltype(host)> idle{
      "idle", "", {}, [](auto& /*host*/, const passes::settings&) { FAIL("the pass ran"); }};
  CHECK_FALSE(passes::run_pipeline(host, "idle{pure=*}", {idle}));
  CHECK(host.messages().back().text.starts_with("option 'pure' needs an adapter that supplies assume_pure"));
}

TEST_CASE_FIXTURE(vague_sample, "0.2: a peak says how many sizes are unknown, until dim= binds them") {
  CHECK(
      run("regraft-schedule{explain}").back() ==
      "peak memory of this function: 544 bytes before, 544 after; these are guesses: the size of 2 values is "
      "unknown; bind dimensions with dim=rows=N");
  const texts exact{"peak memory of this function: 832 bytes before, 832 after"};
  CHECK(run("regraft-schedule{explain dim=rows=100}") == exact);
  CHECK(run("regraft-schedule{explain dim=100}") == exact);
  CHECK(run("regraft-schedule{explain dim=*=5 dim=rows=100}") == exact);
  CHECK(run("regraft-schedule{order=memory}") == texts{"the memory order rests on guesses: the size of 2 "
                                                       "values is unknown; bind dimensions with dim=rows=N"});
  CHECK(run("regraft-schedule{order=memory dim=?=4}").empty());
}

TEST_CASE_FIXTURE(vague_sample, "0.2: a bad dim= is an error, and a stray name a warning") {
  for (const std::string bad : {"rows", "rows=", "=4", "rows=-1", "rows=1.5", "99999999999999999999"}) {
    CHECK(
        run("regraft-schedule{dim=" + bad + "}") ==
        texts{"regraft-schedule: option 'dim' takes NAME=N or N, with a whole number N, not '" + bad + "'"});
  }
  CHECK(run("regraft-schedule{dim=rows=1 dim=rows=2}") ==
        texts{"regraft-schedule: option 'dim' binds 'rows' to both 1 and 2"});
  CHECK(run("regraft-schedule{dim=row=1}") ==
        texts{"option 'dim': the input has no dimension 'row'; it has 'rows'"});
  CHECK(host.messages().back().level == passes::severity::warning);
}

TEST_CASE("0.2: a pass of one's own reads dimensions") {
  const std::array declared{passes::option{.name = "dim",
                                           .kind = passes::option_kind::list,
                                           .fallback = "",
                                           .help = "",
                                           .subject = passes::option_subject::dimensions}};
  passes::settings options{declared};
  REQUIRE_FALSE(options.set("dim", "seq=64, 2"));
  dimension_values bound = options.dimensions("dim");
  texts asked;
  bound.observe([&](std::string_view name) { asked.emplace_back(name); });
  CHECK((bound.find("seq") == 64 && bound.find("batch") == 2 && bound.bindings().size() == 2));
  CHECK(asked == texts{"seq", "batch"});

  dimension_values named;
  named.bind("seq", 64);
  CHECK((!named.find("") && named != bound));
}

TEST_CASE("0.2: a number of bytes may have a unit") {
  const std::array declared{passes::option{.name = "size",
                                           .kind = passes::option_kind::number,
                                           .fallback = "",
                                           .help = "",
                                           .subject = passes::option_subject::bytes}};
  const auto read = [&](std::string_view text) {
    passes::settings options{declared};
    return options.set("size", text) ? std::nullopt : options.number("size");
  };
  CHECK((read("0") == 0 && read("4096") == 4096 && read("2KB") == 2000 && read("2KiB") == 2048));
  CHECK((read("8GB") == 8'000'000'000 && read("3MiB") == 3 << 20 && read("1TiB") == 1ULL << 40U));
  for (const char* bad : {"", "B", "iB", "GB", "8B", "8iB", "8G", "8gb", "1.5GB", "-1KB", "16777216TiB"})
    CHECK_FALSE(read(bad));
}

TEST_CASE("0.2: packed elements round up, and a size that overflows is unknown") {
  using extents = std::vector<std::uint64_t>;
  constexpr std::uint64_t huge = std::uint64_t{1} << 40U;
  CHECK(regraft::dense_size_in_bytes(32, {}) == 4);
  CHECK(regraft::dense_size_in_bytes(4, extents{7, 3}) == 11);
  CHECK(regraft::dense_size_in_bytes(8, extents{huge, huge, 0}) == 0);
  CHECK_FALSE(regraft::dense_size_in_bytes(8, extents{huge, huge}));
}

enum class flaw : std::uint8_t { none, guesses, ignores_claims, claims_all, never_ends };

struct claiming_adapter : toy::reader {
  flaw fault = flaw::none;
  regraft::purity_claim claim{};

  [[nodiscard]] bool is_described(op o) const { return code.instructions[o].code != toy::opcode::multiply; }
  void assume_pure(regraft::purity_claim given) {
    if (given ? fault != flaw::ignores_claims : fault != flaw::never_ends) claim = std::move(given);
  }
  [[nodiscard]] regraft::op_effects effects(op o) const {
    if (claim && (fault == flaw::claims_all || claim({}, is_described(o)))) return {};
    return is_described(o) ? regraft::op_effects{.reads = 1} : regraft::unknown_effects;
  }
  [[nodiscard]] std::optional<std::uint64_t> size_in_bytes(value v,
                                                           const dimension_values& dimensions) const {
    if (v == 0) return 8;
    return fault == flaw::guesses ? dimensions.find("").value_or(2) : dimensions.find("");
  }
};

TEST_CASE("0.2: the kit catches a guessed size, and a claim that takes too little, too much or too long") {
  using enum regraft::testing::law;
  const auto check = [](flaw fault) {
    toy::program code = toy::sample();
    claiming_adapter ir{{code}, fault};
    return regraft::testing::check_adapter(ir);
  };
  const auto sound = check(flaw::none);
  CHECK(sound.message() == "");
  CHECK((sound.has_checked(sizes_are_known) && sound.has_checked(claims_hold)));
  CHECK(check(flaw::guesses).message().starts_with("`size_in_bytes` breaks the law"));
  CHECK(check(flaw::ignores_claims).message().ends_with("a claimed op may still write or exit"));
  CHECK(check(flaw::claims_all).message().ends_with("was not claimed have changed"));
  CHECK(check(flaw::never_ends).message().ends_with("outlasts the empty one that follows it"));
}

}  // namespace
}  // namespace api_0_2::description_tests
