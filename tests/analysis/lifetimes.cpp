// The lifetimes of storage, and the memory order and buffer plans that rest on them.
#include <string>
#include <vector>

#include <doctest/doctest.h>

#include <regraft/analysis/plan_buffers.hpp>
#include <regraft/reference/adapter.hpp>
#include <regraft/transform/schedule.hpp>

#include "support/programs.hpp"
#include "support/shorthand.hpp"

namespace regraft::test::storage_lifetime {
namespace {

/// `t.view` is a view, `t.bump` works in place, `t.map` may reuse its operand, and the other `t.` ops are
/// pure.
class viewing_adapter : public reference::adapter {
 public:
  explicit viewing_adapter(reference::module& program) : adapter(program) {
    assume_pure([](std::string_view name, bool /*is_described*/) { return name.starts_with("t."); });
  }

  // NOLINTBEGIN(bugprone-derived-method-shadowing-base-method): the library calls them by name.
  value_storage<value> storage_of(value v) {
    const std::string_view name = v->producer != nullptr ? v->producer->name : "";
    if (name != "t.view" && name != "t.bump") return adapter::storage_of(v);
    return {name == "t.view" ? storage_kind::view : storage_kind::in_place, v->producer->operands[0]};
  }
  storage_use storage_use_of(const use<op, block>& site) {
    return (*site.op)->name == "t.map" ? storage_use::reusable : adapter::storage_use_of(site);
  }
  // NOLINTEND(bugprone-derived-method-shadowing-base-method)
};

/// `t.nN` makes N bytes, an allocation and `t.map` make 8, and nothing else makes any.
std::size_t size_by_name(reference::value* v) {
  const std::string name{v->producer != nullptr ? v->producer->name : ""};
  if (name == "memref.alloc" || name == "t.map") return 8;
  return name.starts_with("t.n") ? std::stoul(name.substr(3)) : 0;
}

struct sample {
  explicit sample(std::string_view body) : program(parsed(expand(body))) {}

  reference::module program;
  viewing_adapter ir{program};
  reference::region* body = body_of(program, "f");

  storage_lifetimes<viewing_adapter> found() { return lifetimes(ir, body, size_by_name); }

  /// For each buffer, the ops of its first and last steps, and its marks.
  std::string spans() {
    const auto all = found();
    const auto name_at = [&](std::uint32_t step) {
      const std::string_view name = all.steps[step]->name;
      return std::string{name.substr(name.find('.') + 1)};
    };
    std::string text;
    for (const auto& each : all.buffers) {
      text.append(text.empty() ? "" : ", ")
          .append(name_at(each.first))
          .append("-")
          .append(name_at(each.last));
      text.append(each.inherits ? " inherits" : "").append(each.escapes ? " escapes" : "");
      text.append(each.several_alive ? " multiple" : "");
    }
    return text;
  }
};

std::string spans_of(std::string_view body) { return sample{body}.spans(); }

TEST_CASE("views and in-place results keep their buffer alive, and are none themselves") {
  CHECK(spans_of("%a = t.n5 %x; %v = t.view %a; %w = t.bump %v; %b = t.n7 %x; t.use %w; t.last %b") ==
        "n5-use, n7-last");
  CHECK(sample{"%a = t.n5 %x; %v = t.view %a; %b = t.n7 %x; t.use %v"}.found().peak == 12);
}

TEST_CASE("a result takes over its operand's memory only at the last use, and at the same size") {
  sample reusing{"%a = t.n8 %x; %b = t.map %a; %c = t.map %b; t.use %c"};
  CHECK(reusing.spans() == "n8-map, map-map inherits, map-use inherits");
  CHECK(reusing.found().peak == 8);
  CHECK(plan_buffers(reusing.ir, reusing.body, size_by_name).arenas.front().size == 8);
  CHECK(spans_of("%a = t.n8 %x; %v = t.view %a; %b = t.map %a; t.use %v") == "n8-use, map-map");
  CHECK(spans_of("%a = t.n9 %x; %b = t.map %a") == "n9-map, map-map");

  const auto apart = plan_buffers(reusing.ir, reusing.body, size_by_name, {}, [](reference::value* v) {
    return buffer_requirements{.space = v->producer->name == "t.n8" ? 1U : 0U};
  });
  CHECK(apart.arenas == std::vector<arena>{{0, 8, 8}, {1, 8, 8}});
}

TEST_CASE(
    "a release ends an allocation, and without one its last access does, unless it may have been kept") {
  CHECK(spans_of("%m = alloc; store %x %m; t.idle; memref.dealloc %m; t.after") == "alloc-dealloc");
  CHECK(spans_of("%m = alloc; store %x %m; t.after") == "alloc-store");
  CHECK(spans_of("%m = alloc; any.keep %m; t.after") == "alloc-return escapes");
  CHECK(spans_of("%m = alloc; any.keep %m; memref.dealloc %m; t.after") == "alloc-dealloc");
  CHECK(spans_of("%m = alloc; any.keep %m; if %p { memref.dealloc %m }; t.after") == "alloc-return escapes");
  CHECK(spans_of("%m = alloc; any.task { store %x %m }; t.after") == "alloc-return escapes");
}

TEST_CASE("buffers in regions count, and a use in a region lasts for the whole op") {
  sample nested{"%a = t.n5 %x; for %i { t.use %a; %b = t.n7 %i; t.last %b }; %c = t.n9 %x"};
  CHECK(nested.spans() == "n5-yield, n9-n9, n7-last");
  CHECK(nested.found().peak == 12);
  CHECK(sample{"if %p { %a = t.n5 %x } else { %b = t.n7 %x }"}.found().peak == 7);
}

TEST_CASE("a buffer that several trips or tasks may hold at once gets no offset") {
  CHECK(spans_of("for %i { %m = alloc; any.keep %m; memref.dealloc %m }") == "alloc-dealloc");
  CHECK(spans_of("any.task { %m = alloc; store %x %m }") == "alloc-store multiple");
  sample kept{"%mm = alloc; store %x %mm; for %i { %m = alloc; any.keep %m }"};
  CHECK(kept.spans() == "alloc-store, for-return escapes multiple");
  const auto plan = plan_buffers(kept.ir, kept.body, size_by_name);
  CHECK(plan.offsets == std::vector<std::optional<std::uint64_t>>{0, std::nullopt});
  CHECK(plan.refusals == std::vector{refusal<reference::op*>{refusal_kind::several_alive,
                                                             op_named(kept.program, "memref.alloc", 1)}});
}

TEST_CASE("across branches a buffer lives on every path to its uses, and for the whole of a cycle") {
  CHECK(spans_of("%a = t.n5 %x; br ^first\n^last:; t.use %a; %c = t.n9 %x; return\n^first:; %b = t.n7 %x; br "
                 "^last") == "n5-use, n7-n7, n9-n9");
  CHECK(sample{"%a = t.n5 %x; br ^first\n^last:; t.use %a; return\n^first:; %b = t.n7 %x; br ^last"}
            .found()
            .peak == 12);
  CHECK(
      spans_of(
          "%a = t.n5 %x; br ^head\n^head:; t.use %a; %b = t.n7 %x; cond_br %p ^head ^out\n^out:; t.after") ==
      "n5-cond_br, n7-n7");
  CHECK(
      spans_of("br ^head\n^head:; t.first; %m = alloc; any.keep %m; cond_br %p ^head ^out\n^out:; t.after") ==
      "first-return escapes multiple");
}

std::size_t peak_when_scheduled(std::string_view body, const memory_goal& goal = {}) {
  sample given{body};
  schedule(given.ir, given.body, low_memory_order{size_by_name, goal});
  return given.found().peak;
}

TEST_CASE("the memory order sees through views, counts regions, and leaves a small gain alone") {
  const std::string_view viewed =
      "%a = t.n50 %x; %v = t.view %a; %b = t.n50 %x; %w = t.view %b; %s = t.n1 %v; %t = t.n1 %w; t.use %s %t";
  CHECK(sample{viewed}.found().peak == 101);
  CHECK(peak_when_scheduled(viewed) == 52);
  CHECK(peak_when_scheduled(viewed, {.min_gain = 49}) == 52);
  CHECK(peak_when_scheduled(viewed, {.min_gain = 50}) == 101);

  const std::string_view nested =
      "%a = t.n50 %x; %r = scope { %b = t.n60 %x; %c = t.n1 %b; yield %x }; t.use %a %r";
  CHECK(sample{nested}.found().peak == 111);
  CHECK(peak_when_scheduled(nested) == 61);
}

TEST_CASE("judged by its arena, an order must gain more than alignment takes back") {
  const std::string_view small = "%a = t.n50 %x; %b = t.n50 %x; %s = t.n1 %a; %t = t.n1 %b; t.use %s %t";
  CHECK(peak_when_scheduled(small, {.arena = arena_options{.alignment = 8}}) == 52);
  CHECK(peak_when_scheduled(small, {.arena = arena_options{.alignment = 64}}) == 101);
}

}  // namespace
}  // namespace regraft::test::storage_lifetime
