// The MLIR adapter's own promises: the concepts, the laws, rewriters, hooks and scopes.

#include <map>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <llvm/Support/FormatVariadic.h>
#include <mlir/Transforms/GreedyPatternRewriteDriver.h>

#include <regraft/testing/conformance.hpp>
#include <regraft/transform/hoist.hpp>
#include <regraft/transform/outline.hpp>
#include <regraft/transform/prune.hpp>
#include <regraft/transform/sink_constants.hpp>

#include "program.hpp"
#include "support/function_hashes.hpp"

namespace {

using regraft::mlir_adapter;
using regraft::test::mlir_program;

static_assert(regraft::navigable_ir<mlir_adapter> && regraft::outlinable_ir<mlir_adapter> &&
              regraft::wrappable_ir<mlir_adapter> && regraft::isolatable_ir<mlir_adapter>);
static_assert(regraft::flow_ir<mlir_adapter> && regraft::signature_ir<mlir_adapter> &&
              regraft::mergeable_ir<mlir_adapter> && regraft::attribute_ir<mlir_adapter>);
static_assert(regraft::detail::has_move_block<mlir_adapter>);
// Blocks end in terminators, and the host keeps its own order of ops.
static_assert(!regraft::detail::has_outputs<mlir_adapter> && !regraft::detail::has_set_ops<mlir_adapter>);

constexpr std::string_view sample = R"(
  func.func @f(%x: i32, %go: i1, %n: index, %cell: memref<i32>) -> i32 {
    %two = arith.constant 2 : i32
    %r:2 = scf.for %i = %n to %n step %n iter_args(%sum = %x, %dead = %x) -> (i32, i32) {
      %square = arith.muli %x, %two : i32
      %next = arith.addi %sum, %square : i32
      memref.store %next, %cell[] : memref<i32>
      scf.yield %next, %next : i32, i32
    }
    %s = scf.execute_region -> i32 {
      cf.cond_br %go, ^left, ^right(%two : i32)
    ^left:
      scf.yield %r#0 : i32
    ^right(%v: i32):
      scf.yield %v : i32
    }
    "t.cluster"() ({
      "t.use"(%s) : (i32) -> ()
      "t.end"() : () -> ()
    }) : () -> ()
    return %s : i32
  })";

TEST_CASE("the MLIR adapter keeps the laws, with and without a rewriter") {
  mlir_program program{sample};
  mlir::IRRewriter rewriter{&program.context};
  for (const bool through_rewriter : {false, true}) {
    auto ir = through_rewriter ? mlir_adapter{program.module, rewriter} : mlir_adapter{program.module};
    const auto report = regraft::testing::check_adapter(ir, {.wrapper_kind = "scf.execute_region"});
    CHECK(report.message() == "");
    CHECK(report.has_checked(regraft::testing::law::function_fits));
  }
}

/// Follows the IR by notifications alone.
struct mirror final : mlir::RewriterBase::Listener {
  struct entry {
    mlir::Block* block;
    std::vector<mlir::Value> operands;
    bool operator==(const entry&) const = default;
  };
  std::map<mlir::Operation*, entry> ops;

  explicit mirror(mlir::Operation* top) {
    top->walk([&](mlir::Operation* op) { notifyOperationModified(op); });
  }
  void notifyOperationInserted(mlir::Operation* op, mlir::OpBuilder::InsertPoint /*from*/) override {
    ops.try_emplace(op, entry{nullptr, {op->operand_begin(), op->operand_end()}}).first->second.block =
        op->getBlock();
  }
  void notifyOperationModified(mlir::Operation* op) override {
    ops.try_emplace(op, entry{op->getBlock(), {}})
        .first->second.operands.assign(op->operand_begin(), op->operand_end());
  }
  void notifyOperationErased(mlir::Operation* op) override { CHECK(ops.erase(op) == 1); }
};

TEST_CASE("a listener hears of every op that is made, moved, changed or erased") {
  mlir_program program{sample};
  mirror heard{program.module};
  mlir::IRRewriter rewriter{&program.context, &heard};
  mlir_adapter ir{program.module, rewriter};
  auto step = [&, before = program.text()]() mutable {
    CHECK(std::exchange(before, program.text()) != program.text());
    CHECK(mlir::succeeded(mlir::verify(program.module)));
    CHECK((heard.ops == mirror{program.module}.ops));
  };
  regraft::sink_constants(ir, program.body());
  step();
  regraft::hoist(ir, program.body());
  step();
  regraft::prune(ir);
  step();
  regraft::outline_region(ir, &program.op("scf.execute_region")->getRegion(0));
  step();
  regraft::outline_op(ir, program.op("scf.for"));
  step();
}

struct outline_scopes : mlir::RewritePattern {
  explicit outline_scopes(mlir::MLIRContext* context) : RewritePattern("scf.execute_region", 1, context) {}

  mlir::LogicalResult matchAndRewrite(mlir::Operation* op, mlir::PatternRewriter& rewriter) const override {
    regraft::mlir_adapter ir{op->getParentOfType<mlir::ModuleOp>(), rewriter};
    return mlir::success(
        !regraft::outline_region(ir, &op->getRegion(0), {.clone_constants = true}).functions.empty());
  }
};

TEST_CASE("inside a pattern, the greedy driver goes on with the ops that the adapter made") {
  mlir_program program{R"(
    func.func @f(%x: i32) -> i32 {
      %zero = arith.constant 0 : i32
      %r = scf.execute_region -> i32 {
        %s = scf.execute_region -> i32 {
          %y = arith.muli %x, %x : i32
          %z = arith.addi %y, %zero : i32
          scf.yield %z : i32
        }
        scf.yield %s : i32
      }
      return %r : i32
    })"};
  mlir::RewritePatternSet patterns{&program.context};
  patterns.add<outline_scopes>(&program.context);
  // From the top down, so the addition is folded only after it has moved twice.
  mlir::GreedyRewriteConfig config;
#if LLVM_VERSION_MAJOR >= 21
  config.setUseTopDownTraversal();
#else
  config.useTopDownTraversal = true;
#endif
  CHECK(mlir::succeeded(mlir::applyPatternsGreedily(program.module, std::move(patterns), config)));
  program.check_is(R"(
    func.func @f(%x: i32) -> i32 {
      %r = call @outlined(%x) : (i32) -> i32
      return %r : i32
    }
    func.func private @outlined(%x: i32) -> i32 {
      %s = call @outlined_0(%x) : (i32) -> i32
      return %s : i32
    }
    func.func private @outlined_0(%x: i32) -> i32 {
      %y = arith.muli %x, %x : i32
      return %y : i32
    })");
}

void describe_my_ops(mlir::OperationName name, regraft::mlir_op_facts& facts) {
  if (name.getStringRef() == "my.scale") facts.effects = regraft::op_effects{};
  if (name.getStringRef() == "my.repeat") {
    facts.effects = regraft::op_effects{};
    facts.regions = {.runs = regraft::frequency::repeatedly, .ordered = true, .takes_ops = true};
  }
  if (name.getStringRef() == "func.func") facts.outlines_to = {"my.kernel", "my.done", "my.launch", "kernel"};
}

constexpr std::string_view my_program = R"(
  func.func @f(%x: i32) {
    "my.repeat"() ({
      %y = "my.scale"(%x) : (i32) -> i32
      "my.end"(%y) : (i32) -> ()
    }) : () -> ()
    return
  })";

TEST_CASE("unknown ops stay where they are until a hook describes them") {
  mlir_program program{my_program};
  mlir_adapter plain{program.module};
  regraft::hoist(plain, program.body());
  program.check_is(my_program);

  regraft::mlir_adapter ir{program.module, describe_my_ops};
  regraft::hoist(ir, program.body());
  program.check_is(R"(
    func.func @f(%x: i32) {
      %y = "my.scale"(%x) : (i32) -> i32
      "my.repeat"() ({ "my.end"(%y) : (i32) -> () }) : () -> ()
      return
    })");
}

TEST_CASE("a hook chooses the function, return and call ops") {
  mlir_program program{R"(
    func.func @f(%x: i32) -> i32 {
      %y = arith.muli %x, %x : i32
      return %y : i32
    })"};
  mlir_adapter ir{program.module, describe_my_ops};
  regraft::outline_op(ir, program.op("arith.muli"));
  program.check_is(R"(
    func.func @f(%x: i32) -> i32 {
      %y = "my.launch"(%x) {kernel = @outlined} : (i32) -> i32
      return %y : i32
    }
    "my.kernel"() ({
    ^entry(%x: i32):
      %y = arith.muli %x, %x : i32
      "my.done"(%y) : (i32) -> ()
    }) {function_type = (i32) -> i32, sym_name = "outlined", sym_visibility = "private"} : () -> ())");
}

TEST_CASE("an adapter on one function makes no function beside it") {
  mlir_program program{sample};
  mlir_adapter ir{program.op("func.func")};
  const auto report = regraft::outline_op(ir, program.op("scf.for"));
  REQUIRE(report.refusals.size() == 1);
  CHECK(report.refusals[0].kind == regraft::refusal_kind::cannot_call);
  program.check_is(sample);
}

TEST_CASE("after refresh, an adapter avoids the names that others have added") {
  mlir_program program{sample};
  mlir_adapter ir{program.module};
  mlir_adapter other{program.module};
  regraft::outline_op(ir, program.op("arith.muli"));
  regraft::outline_op(other, program.op("arith.addi"));
  ir.refresh();
  const auto report = regraft::outline_op(ir, program.op("memref.store"));
  REQUIRE(report.functions.size() == 1);
  CHECK(ir.attribute_text(report.functions[0].body->getParentOp(), "sym_name") == "outlined_1");
  CHECK(mlir::succeeded(mlir::verify(program.module)));
}

TEST_CASE("traits are read whichever compiler built MLIR") {
  mlir_program program{sample};
  mlir_adapter ir{program.module};
  CHECK(ir.is_constant(program.op("arith.constant")));
  CHECK(ir.is_yield(program.op("scf.yield")));
  CHECK(ir.region_info(&program.op("func.func")->getRegion(0)).isolated);
  CHECK_FALSE(ir.is_terminator(program.op("arith.muli")));
}

TEST_CASE("every result of an op leads back to it, however many it has") {
  mlir_program program{R"(%r:9 = "t.many"() : () -> (i1, i1, i1, i1, i1, i1, i1, i1, i1))"};
  mlir::Operation* const many = program.op("t.many");
  for (const mlir::Value result : many->getResults()) CHECK(mlir_adapter::defining_op(result) == many);
}

/// Twelve scopes in a nested module. Each uses an argument of a type of its own.
std::string deep_scopes() {
  std::string parameters;
  std::string opened;
  std::string closed;
  for (int bits = 1; bits <= 12; ++bits) {
    const std::string type = "i" + std::to_string(bits);
    parameters += llvm::formatv("{1}%{0}: {0}", type, bits == 1 ? "" : ", ").str();
    opened += llvm::formatv("scf.execute_region {{ \"t.use\"(%{0}) : ({0}) -> ()\n", type).str();
    closed += "scf.yield }\n";
  }
  return "module { module { func.func @f(" + parameters + ") {" + opened + closed + "return } } }";
}

TEST_CASE("a deep nest is outlined once, and alike with and without a rewriter") {
  mlir_program spliced{deep_scopes()};
  mlir_program heard{deep_scopes()};
  mlir::IRRewriter rewriter{&heard.context};
  const auto outline_scopes = [](mlir_adapter ir) {
    const auto is_scope = [&](mlir::Operation* op) { return ir.op_name(op) == "scf.execute_region"; };
    return regraft::outline_regions_if(ir, regraft::whole_program, is_scope, {.keep_op = true})
        .functions.size();
  };
  CHECK(outline_scopes(mlir_adapter{spliced.module}) == 12);
  CHECK(outline_scopes(mlir_adapter{heard.module, rewriter}) == 12);
  spliced.check_is(heard.text());
}

TEST_CASE("functions that differ in a type, a call or a header have different hashes, and twins have one") {
  std::string text = "func.func @leaf() { return }";
  for (const char* name : {"first", "second"}) {
    const auto add = [&](int number, const char* unused, const char* inner, const char* second_result,
                         const char* on_call, const char* on_function) {
      text += llvm::formatv(R"(
        func.func private @{0}{1}(%u: {2}) attributes {{{6}} {{
          call @leaf() {{{5}} : () -> ()
          %r:2 = "t.make"() : () -> (i8, {4})
          return
        ^dead(%d: {3}):
          return
        })",
                            name, number, unused, inner, second_result, on_call, on_function);
    };
    add(0, "i8", "i8", "i8", "", "");
    add(1, "i9", "i8", "i8", "", "");
    add(2, "i8", "i9", "i8", "", "");
    add(3, "i8", "i8", "i9", "", "");
    add(4, "i8", "i8", "i8", "t.note", "");
    add(5, "i8", "i8", "i8", "", "t.note");
    add(6, "i8", "i8", "i8", "", R"(passthrough = ["nomerge"])");
  }
  const mlir_program program{text};
  mlir_adapter ir{program.module};
  CHECK(regraft::test::hash_classes(ir) == "abcdefgabcdefh");
}

TEST_CASE("the vetoes read 32 levels of a nest, and are cautious about what lies deeper") {
  const auto nest = [](int depth, const std::string& inside, const std::string& outside) {
    std::string text = "func.func private @g()\nfunc.func @f(%i: index, %m: memref<?xi32>) {" + outside +
                       R"("t.cluster"() ({)";
    for (int level = 1; level < depth; ++level) text += "scf.execute_region {\n";
    text += inside;
    for (int level = 1; level < depth; ++level) text += "scf.yield }\n";
    return text + R"("t.end"() : () -> () }) : () -> () return })";
  };
  const auto can_isolate = [](const std::string& text) {
    mlir_program program{text};
    program.context.getOrLoadDialect("affine");
    return mlir_adapter{program.module}.can_isolate(program.op("t.cluster"));
  };
  const std::string affine = "%a = affine.load %m[symbol(%i)] : memref<?xi32>\n";
  CHECK(can_isolate(nest(32, "", affine)));
  CHECK_FALSE(can_isolate(nest(32, affine, "")));
  CHECK(can_isolate(nest(40, "", "")));
  CHECK_FALSE(can_isolate(nest(40, affine, "")));

  const auto can_wrap = [](const std::string& text) {
    const mlir_program program{text};
    return mlir_adapter{program.module}.can_wrap(program.op("t.cluster"), "u.launch");
  };
  CHECK(can_wrap(nest(32, "", "")));
  CHECK_FALSE(can_wrap(nest(33, "", "")));
}

TEST_CASE("a token keeps the scopes inside its own in place, and no others") {
  mlir_program program{R"(
    func.func @f(%x: i32) {
      scf.execute_region {
        %token = "t.open"() : () -> !t.token
        scf.execute_region {
          scf.execute_region {
            "t.use"(%token, %x) : (!t.token, i32) -> ()
            scf.yield
          }
          scf.yield
        }
        scf.yield
      }
      return
    })"};
  mlir_adapter ir{program.module};
  const auto is_scope = [&](mlir::Operation* op) { return ir.op_name(op) == "scf.execute_region"; };
  const auto report = regraft::outline_regions_if(ir, program.body(), is_scope);
  REQUIRE(report.refusals.size() == 2);
  for (const auto& refused : report.refusals) {
    CHECK(refused.kind == regraft::refusal_kind::cannot_pass_in);
    CHECK(refused.witness == program.op("t.use"));
  }
  program.check_is(R"(
    func.func @f(%x: i32) {
      call @outlined(%x) : (i32) -> ()
      return
    }
    func.func private @outlined(%x: i32) {
      %token = "t.open"() : () -> !t.token
      scf.execute_region {
        scf.execute_region {
          "t.use"(%token, %x) : (!t.token, i32) -> ()
          scf.yield
        }
        scf.yield
      }
      return
    })");
}

TEST_CASE("fresh cells overlap nothing but their own views") {
  mlir_program program{R"(
    func.func @f(%p: memref<2xi32>, %q: memref<2xi32>, %x: i32, %i: index) {
      %own = memref.alloc() : memref<2xi32>
      %view = memref.cast %own : memref<2xi32> to memref<?xi32>
      memref.store %x, %p[%i] : memref<2xi32>
      memref.store %x, %q[%i] : memref<2xi32>
      memref.store %x, %own[%i] : memref<2xi32>
      memref.store %x, %view[%i] : memref<?xi32>
      return
    })"};
  mlir_adapter ir{program.module};
  const auto conflict = [&](int a, int b) {
    return ir.conflicts(program.op("memref.store", a), program.op("memref.store", b));
  };
  CHECK(conflict(0, 1));
  CHECK(conflict(2, 3));
  CHECK_FALSE(conflict(0, 2));
  CHECK_FALSE(conflict(3, 1));
}

}  // namespace
