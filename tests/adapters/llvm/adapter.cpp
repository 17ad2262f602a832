// The LLVM adapter as a library user sees it. The files in cases/ test it through the passes.
#include <algorithm>
#include <array>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include <doctest/doctest.h>
#include <llvm/Bitcode/BitcodeReader.h>
#include <llvm/Bitcode/BitcodeWriter.h>
#include <llvm/IR/Verifier.h>

#include <regraft/adapters/llvm/adapter.hpp>
#include <regraft/ir/attributes.hpp>
#include <regraft/testing/conformance.hpp>
#include <regraft/transform/cse.hpp>
#include <regraft/transform/hoist.hpp>
#include <regraft/transform/move_before.hpp>
#include <regraft/transform/prune.hpp>

#include "program.hpp"
#include "support/function_hashes.hpp"

namespace {

using regraft::llvm_adapter;
using regraft::test::llvm_tests::basic_aliases;
using regraft::test::llvm_tests::program;
using site = regraft::use_t<llvm_adapter>;
using slot = regraft::slot_t<llvm_adapter>;
using values = std::vector<llvm::Value*>;

static_assert(regraft::navigable_ir<llvm_adapter>);
static_assert(regraft::outlinable_ir<llvm_adapter>);
static_assert(regraft::flow_ir<llvm_adapter>);
static_assert(regraft::signature_ir<llvm_adapter>);
static_assert(regraft::mergeable_ir<llvm_adapter>);
// An instruction has neither regions nor named attributes.
static_assert(!regraft::wrappable_ir<llvm_adapter>);
static_assert(!regraft::isolatable_ir<llvm_adapter>);
static_assert(!regraft::attribute_ir<llvm_adapter>);

constexpr std::string_view sample = R"(
  declare i32 @personality(...)
  declare i32 @throws(i32)
  define i32 @f(i32 %x, ptr %p, ptr %callee) personality ptr @personality {
  entry:
    %cell = alloca i32
    %a = add i32 %x, 1
    %b = mul i32 %a, %a
    %direct = call i32 @throws(i32 %b)
    store i32 %direct, ptr %cell
    switch i32 %a, label %calls [ i32 1, label %join
                                  i32 2, label %join ]
  calls:
    %k = phi i32 [ %b, %entry ]
    %r = invoke i32 %callee(i32 %k) to label %join unwind label %failed
  join:
    %m = phi i32 [ %a, %entry ], [ %a, %entry ], [ %r, %calls ]
    %n = phi i32 [ 7, %entry ], [ 7, %entry ], [ %k, %calls ]
    %v = load i32, ptr %p
    %less = icmp slt i32 %m, %v
    %chosen = select i1 %less, i32 %m, i32 %n
    ret i32 %chosen
  failed:
    %pad = landingpad { ptr, i32 } cleanup
    resume { ptr, i32 } %pad
  })";

}  // namespace

TEST_CASE("the LLVM adapter keeps the laws of the conformance kit") {
  const program input{sample};
  llvm_adapter ir{*input.module};
  const auto report = regraft::testing::check_adapter(ir);
  CHECK(report.message() == "");
  using enum regraft::testing::law;
  for (const auto law : {uses_agree, cursor_agrees, move_moves, set_use_sets, erase_erases, function_fits}) {
    CHECK(report.has_checked(law));
  }
  CHECK(input.faults() == "");
}

TEST_CASE(
    "a phi is an argument, and its input is one output of the predecessor however many edges carry it") {
  const program input{sample};
  using regraft::to_vector;
  llvm_adapter ir{*input.module};
  llvm::BasicBlock* entry = input.block("entry");
  CHECK(to_vector<llvm::Value*>(llvm_adapter::arguments(input.block("join"))) ==
        values{input.value("m"), input.value("n")});
  CHECK(llvm_adapter::first_op(input.block("join")) == input.op("v"));
  CHECK(!llvm_adapter::defining_op(input.value("m")));
  CHECK(ir.outputs(entry).size() == 3);
  const auto uses = to_vector<site>(ir.uses(input.value("a")));
  CHECK(uses.size() == 4);
  CHECK(llvm::count(uses, site::output(entry, 1)) == 1);

  ir.set_output(entry, 1, input.value("b"));
  CHECK(input.text().find("%m = phi i32 [ %b, %entry ], [ %b, %entry ], [ %r, %calls ]") !=
        std::string::npos);
}

TEST_CASE("many phis with many inputs keep their outputs straight, before and after some are erased") {
  // Each of 20 blocks has two edges to `join`. Its 20 phis list them in orders of their own.
  constexpr int count = 20;
  std::string text;
  llvm::raw_string_ostream out{text};
  out << "declare void @keep(i32)\ndefine void @f(i32 %x) {\n";
  for (int b = 0; b < count; ++b) {
    out << "b" << b << ":\n%v" << b << " = add i32 %x, " << b << "\nswitch i32 %x, label %b" << b + 1
        << " [i32 0, label %join i32 1, label %join]\n";
  }
  out << "b" << count << ":\nret void\njoin:\n";
  for (int phi = 0; phi < count; ++phi) {
    out << "%p" << phi << " = phi i32 ";
    for (int i = 0; i < 2 * count; ++i) {
      const int b = (i + phi) % count;
      out << (i == 0 ? "[%v" : ", [%v") << std::min(b, phi) << ", %b" << b << "]";
    }
    out << "\n";
  }
  out << "call void @keep(i32 %p3)\ncall void @keep(i32 %p19)\nret void\n}";
  const program input{text};
  llvm_adapter ir{*input.module};
  llvm::BasicBlock* last = input.block("b19");
  const auto uses_of = [&](const char* name) { return regraft::to_vector<site>(ir.uses(input.value(name))); };

  CHECK(ir.outputs(last).size() == count);
  CHECK(ir.outputs(last)[7] == input.value("v7"));
  CHECK(uses_of("v19") == std::vector{site::output(last, 19)});

  CHECK(regraft::prune(ir).erased.block_arguments == count - 2);
  CHECK(regraft::to_vector<llvm::Value*>(ir.outputs(last)) == values{input.value("v3"), input.value("v19")});
  CHECK(uses_of("v19") == std::vector{site::output(last, 1)});

  ir.set_output(last, 1, input.value("v18"));
  CHECK(input.value("v19")->use_empty());
  CHECK(uses_of("v18").size() == 2);
  CHECK(input.faults() == "");
  CHECK(regraft::testing::check_adapter(ir).message() == "");
}

TEST_CASE("successors and a direct callee are not operands, but an indirect callee is") {
  const program input{sample};
  const auto operands = [](llvm::Instruction* op) {
    return regraft::to_vector<llvm::Value*>(llvm_adapter::operands(op));
  };
  CHECK(operands(input.op("direct")) == values{input.value("b")});
  CHECK(operands(input.op("r")) == values{input.value("k"), input.value("callee")});
  CHECK(operands(input.block("entry")->getTerminator()) == values{input.value("a")});
  llvm_adapter{*input.module}.set_operand(input.op("r"), 1, input.value("p"));
  CHECK(llvm::cast<llvm::CallBase>(input.op("r"))->getCalledOperand() == input.value("p"));
}

TEST_CASE("a read leaves a loop that writes elsewhere only when there is alias analysis") {
  constexpr std::string_view before = R"(
    define void @f(ptr noalias %in, ptr noalias %out) {
    entry:
      br label %loop
    loop:
      %v = load i32, ptr %in
      store i32 %v, ptr %out
      br label %loop
    })";
  const program input{before};
  llvm_adapter blind{*input.module};
  const auto report = regraft::hoist(blind, input.f());
  REQUIRE(report.refusals.size() == 1);
  CHECK(report.refusals[0].witness == input.op("v")->getNextNode());
  input.check_is(before);

  basic_aliases aliases{*input.f()};
  llvm_adapter ir{*input.module, aliases.source()};
  regraft::hoist(ir, input.f());
  input.check_is(R"(
    define void @f(ptr noalias %in, ptr noalias %out) {
    entry:
      %v = load i32, ptr %in
      br label %loop
    loop:
      store i32 %v, ptr %out
      br label %loop
    })");
}

TEST_CASE("a cell that an edit lets escape is no longer safe from calls") {
  const program input{R"(
    declare i32 @keeps(ptr)
    declare i32 @writes() nounwind willreturn
    define i32 @f() {
      %cell = alloca i32
      %kept = call i32 @keeps(ptr null)
      %written = call i32 @writes()
      %v = load i32, ptr %cell
      ret i32 %v
    })"};
  basic_aliases aliases{*input.f()};
  llvm_adapter ir{*input.module, aliases.source()};
  CHECK(!ir.conflicts(input.op("v"), input.op("written")));
  ir.set_operand(input.op("kept"), 0, input.value("cell"));
  CHECK(ir.conflicts(input.op("v"), input.op("written")));
}

TEST_CASE("only what is defined for every input moves above a call that may not return") {
  const program input{R"(
    declare i32 @checks(i32) memory(none)
    define void @f(i32 %x, ptr dereferenceable(4) align 4 %p) {
      %check = call i32 @checks(i32 %x)
      %wrapping = add nsw i32 %x, 1
      %readable = load i32, ptr %p
      %quotient = udiv i32 1, %x
      %promised = load i32, ptr %p, !noundef !{}
      ret void
    })"};
  llvm_adapter ir{*input.module};
  for (const char* name : {"wrapping", "readable", "quotient", "promised"}) {
    regraft::move_before(ir, input.op(name), input.op("check"));
  }
  input.check_is(R"(
    declare i32 @checks(i32) memory(none)
    define void @f(i32 %x, ptr dereferenceable(4) align 4 %p) {
      %wrapping = add nsw i32 %x, 1
      %readable = load i32, ptr %p
      %check = call i32 @checks(i32 %x)
      %quotient = udiv i32 1, %x
      %promised = load i32, ptr %p, !noundef !{}
      ret void
    })");
}

TEST_CASE("a signature, its returns and its calls can be edited in any order") {
  const program input{R"(
    define internal void @g(i8 zeroext %a, i32 %unused, ptr nonnull %p) {
      store i8 %a, ptr %p
      ret void
    }
    define void @f(ptr %p, i64 %extra) {
      tail call void @g(i8 zeroext 1, i32 2, ptr nonnull %p)
      ret void
    })"};
  llvm_adapter ir{*input.module};
  llvm::Function* g = input.module->getFunction("g");
  llvm::Instruction* call = &input.f()->front().front();
  const std::array parameters{slot::kept(2), slot::added(input.value("extra")), slot::kept(0)};
  const std::array results{slot::added(g->getArg(0))};
  const std::array two_results{results[0], results[0]};
  CHECK(!ir.can_edit_signature(g, parameters, two_results));
  REQUIRE(ir.can_edit_signature(g, parameters, results));

  const auto edit_call = [&] {
    const std::array same_type{slot::added(call->getOperand(0))};
    ir.edit_operands(ir.edit_results(call, same_type), parameters);
  };
  const auto edit_function = [&] {
    ir.edit_operands(g->front().getTerminator(), results);
    ir.edit_signature(g, parameters, results);
  };
  SUBCASE("the call first") {
    edit_call();
    edit_function();
  }
  SUBCASE("the function first") {
    edit_function();
    edit_call();
  }
  input.check_is(R"(
    define internal i8 @g(ptr nonnull %p, i64 %0, i8 zeroext %a) {
      store i8 %a, ptr %p
      ret i8 %a
    }
    define void @f(ptr %p, i64 %extra) {
      %1 = call i8 @g(ptr nonnull %p, i64 %extra, i8 zeroext 1)
      ret void
    })");
}

TEST_CASE("a signature that gains an entry loses what may no longer be true of the others") {
  const program input{R"(
    define internal void @f(ptr noalias nonnull nocapture %p) nounwind memory(readwrite, argmem: none) {
      ret void
    })"};
  llvm_adapter ir{*input.module};
  const std::array parameters{slot::kept(0), slot::added(input.value("p"))};
  const std::array results{slot::added(input.value("p"))};
  REQUIRE(ir.can_edit_signature(input.f(), parameters, results));
  ir.edit_operands(input.f()->front().getTerminator(), results);
  ir.edit_signature(input.f(), parameters, results);
  input.check_is("define internal ptr @f(ptr nonnull %p, ptr %0) nounwind { ret ptr %p }");
}

TEST_CASE("a signature gains no parameter that its target cannot pass") {
  const program input{R"(
    target triple = "bpfel"
    define internal void @f(i64 %x) {
      %wide = zext i64 %x to i128
      ret void
    })"};
  const slot narrow = slot::added(input.value("x"));
  CHECK(llvm_adapter::can_edit_signature(input.f(), std::vector(5, narrow), {}));
  CHECK_FALSE(llvm_adapter::can_edit_signature(input.f(), std::vector(6, narrow), {}));
  CHECK_FALSE(llvm_adapter::can_edit_signature(input.f(), std::array{slot::added(input.value("wide"))}, {}));
}

TEST_CASE("a call gains a vector only if both ends pass it in the same registers") {
  const program input{R"(
    define internal void @same() "target-features"="+avx" { ret void }
    define internal void @narrow() { ret void }
    define void @f(<8 x float> %v, i32 %x) "target-features"="+avx" {
      call void @same()
      call void @narrow()
      ret void
    })"};
  llvm::Instruction* same = &input.f()->front().front();
  const std::array vector{slot::added(input.value("v"))};
  CHECK(llvm_adapter::can_edit_operands(same, vector));
  CHECK_FALSE(llvm_adapter::can_edit_operands(same->getNextNode(), vector));
  CHECK(llvm_adapter::can_edit_operands(same->getNextNode(), std::array{slot::added(input.value("x"))}));
}

TEST_CASE("functions that differ in anything that counts have different hashes, and twins have one") {
  const std::string plain = R"((ptr %p, i8) {
      %v = load i32, ptr %p, !range !0
      %w = add i32 %v, 1
      call void @leaf()
      switch i32 %w, label %end [ i32 1, label %end ]
    end:
      ret void
    })";
  const std::vector<std::pair<std::string, std::string>> variations{{"", ""},
                                                                    {"i8", "i9"},
                                                                    {") {", ") nounwind {"},
                                                                    {"!0", "!1"},
                                                                    {"add", "add nsw"},
                                                                    {"@leaf()", "@leaf() cold"},
                                                                    {"i32 1,", "i32 2,"},
                                                                    {") {", ") nomerge {"}};
  std::string text = "define void @leaf() { ret void }\n!0 = !{i32 0, i32 5}\n!1 = !{i32 0, i32 6}\n";
  for (std::size_t i = 0; i < 2 * variations.size(); ++i) {
    const auto& [old, now] = variations[i % variations.size()];
    text += "define internal void @f" + std::to_string(i) +
            std::string{plain}.replace(plain.find(old), old.size(), now) + "\n";
  }
  const program input{text};
  llvm_adapter ir{*input.module};
  CHECK(regraft::test::hash_classes(ir) == "abcdefghabcdefgi");
}

TEST_CASE("a derived adapter's own effects count, though its base has a faster way to give them") {
  struct noisy : llvm_adapter {
    using llvm_adapter::llvm_adapter;
    // NOLINTNEXTLINE(bugprone-derived-method-shadowing-base-method): the library calls it by name.
    regraft::op_effects effects(op o) {
      return o->getOpcode() == llvm::Instruction::Mul ? regraft::unknown_effects : llvm_adapter::effects(o);
    }
  };
  const program input{R"(
    define i32 @f(i32 %x) {
      %a = mul i32 %x, %x
      %b = mul i32 %x, %x
      %r = add i32 %a, %b
      ret i32 %r
    })"};
  noisy derived{*input.module};
  CHECK(regraft::cse(derived).merged_ops == 0);
  llvm_adapter plain{*input.module};
  CHECK(regraft::cse(plain).merged_ops == 1);
}

TEST_CASE("no function is private while some bodies are still unread") {
  const program input{R"(
    define internal void @f(i32 %unused) { ret void }
    define void @caller() {
      call void @f(i32 1)
      ret void
    })"};
  std::string bitcode;
  llvm::raw_string_ostream out{bitcode};
  llvm::WriteBitcodeToFile(*input.module, out);
  llvm::LLVMContext context;
  const auto lazy = llvm::cantFail(llvm::getLazyBitcodeModule({bitcode, "lazy"}, context));
  llvm::Function* f = lazy->getFunction("f");
  llvm::cantFail(f->materialize());
  CHECK(!llvm_adapter{*lazy}.is_private(f));
  llvm::cantFail(lazy->materializeAll());
  CHECK(llvm_adapter{*lazy}.is_private(f));
}

TEST_CASE("an adapter of one function has one root and takes nothing for private") {
  const program input{R"(
    declare void @declared()
    define internal void @f() { ret void }
    define void @g() {
      call void @f()
      ret void
    })"};
  const llvm_adapter whole{*input.module};
  const llvm_adapter part{*input.f()};
  CHECK(regraft::detail::count(whole.roots()) == 2);
  CHECK(whole.is_private(input.f()));
  CHECK(regraft::to_vector<llvm::Function*>(part.roots()) == std::vector{input.f()});
  CHECK(!part.is_private(input.f()));
}
