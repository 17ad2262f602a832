// Goes through all that this version of MLIR registers, so that a new version cannot add something unnoticed.
#include <string>
#include <string_view>

#include <doctest/doctest.h>
#include <mlir/Dialect/Arith/IR/Arith.h>
#include <mlir/Dialect/Linalg/IR/LinalgInterfaces.h>
#include <mlir/InitAllExtensions.h>

#include "adapters/mlir/program.hpp"

namespace regraft::test {
namespace {

namespace rules = regraft::detail::mlir_rules;
using regraft::detail::has_trait;
using regraft::detail::mlir_op_catalog;
using regraft::detail::mlir_op_kind;

/// The lists serve several versions. Each name must exist in the newest, but for two that were renamed.
bool must_exist(std::string_view name) {
  return LLVM_VERSION_MAJOR >= 22 && name != "mesh" && name != "bufferization.to_memref";
}

struct all_of_mlir {
  all_of_mlir() {
    mlir::DialectRegistry registry;
    mlir::registerAllDialects(registry);
    mlir::registerAllExtensions(registry);
    context.appendDialectRegistry(registry);
    context.loadAllAvailableDialects();
  }

  mlir::MLIRContext context{mlir::MLIRContext::Threading::DISABLED};
  mlir_op_catalog kinds{{}};
};

/// An op as a later MLIR might add it to one of its dialects, with every trait that invites moving it.
template <const std::string_view& Name>
class future_op
    : public mlir::Op<future_op<Name>, mlir::OpTrait::OneOperand, mlir::OpTrait::OneResult,
                      mlir::ConditionallySpeculatable::Trait, mlir::OpTrait::AlwaysSpeculatableImplTrait,
                      mlir::MemoryEffectOpInterface::Trait> {
 public:
  using future_op::Op::Op;
  static llvm::StringRef getOperationName() { return Name; }
  static llvm::ArrayRef<llvm::StringRef> getAttributeNames() { return {}; }
  static void getEffects(llvm::SmallVectorImpl<mlir::MemoryEffects::EffectInstance>& /*effects*/) {}
  static mlir::TypeID resolveTypeID() {
    static const mlir::SelfOwningTypeID identity;
    return identity;
  }
};

constexpr std::string_view future_upstream_name = "arith.future";
constexpr std::string_view future_downstream_name = "npu.future";

class npu_dialect : public mlir::Dialect {
 public:
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(npu_dialect)
  explicit npu_dialect(mlir::MLIRContext* context)
      : Dialect(getDialectNamespace(), context, mlir::TypeID::get<npu_dialect>()) {
    addOperations<future_op<future_downstream_name>>();
  }
  static llvm::StringRef getDialectNamespace() { return "npu"; }
};

TEST_CASE("every dialect of MLIR is classified, and every classified one exists") {
  all_of_mlir host;
  for (const mlir::Dialect* dialect : host.context.getLoadedDialects()) {
    CAPTURE(dialect->getNamespace().str());
    // MLIR 20 has it. Since then it is another project's, and its ops are taken at their word.
    CHECK(rules::is_upstream(dialect->getNamespace()) != (dialect->getNamespace() == "polynomial"));
  }
  for (const std::string_view list : {rules::executable_dialects, rules::declarative_dialects}) {
    for (const std::string_view name : rules::words_of(list)) {
      CAPTURE(std::string{name});
      if (must_exist(name)) CHECK(host.context.getLoadedDialect(name) != nullptr);
    }
  }
}

TEST_CASE("every op of MLIR is on the allow-list, or gets the cautious answers") {
  all_of_mlir host;
  REQUIRE(host.context.getRegisteredOperations().size() > 1500);
  for (const mlir::RegisteredOperationName name : host.context.getRegisteredOperations()) {
    CAPTURE(name.getStringRef().str());
    const mlir_op_kind& kind = host.kinds[name];
    if (rules::find_known_op(kind.name) != nullptr || kind.name.starts_with("polynomial.")) continue;
    CHECK(kind.needs_constants != rules::has_word(rules::launches, kind.name));
    CHECK((kind.regions.runs == frequency::unknown));
    // The few unlisted ops whose regions were read up on.
    if (!kind.is_any(
            {"builtin.module", "func.func", "llvm.func", "shape.assuming", "sparse_tensor.iterate"})) {
      CHECK(kind.forbids_calls);
      CHECK(!kind.trusts_control_flow);
    }
    if (!has_trait<mlir::OpTrait::ConstantLike>(name) && !has_trait<mlir::OpTrait::IsTerminator>(name)) {
      CHECK(kind.is_unlisted);
      CHECK((kind.effects ? kind.effects->may_trap : kind.traps == rules::trap_rule::always));
    }
  }
}

TEST_CASE("every op on the allow-list exists once, and is what its rule takes it for") {
  using enum rules::trap_rule;
  all_of_mlir host;
  for (const rules::known_ops& row : rules::known_op_rows) {
    for (const std::string_view word : rules::words_of(row.names)) {
      const std::string text = std::string{row.dialect}.append(".").append(word);
      CAPTURE(text);
      const auto name = mlir::RegisteredOperationName::lookup(text, &host.context);
      if (!name && !must_exist(text)) continue;
      REQUIRE(name.has_value());
      CHECK(rules::find_known_op(text) == &row);
      if (row.traps == never || row.traps == elementwise) {
        // MLIR 20 does not yet say so of this op, which only adds offsets.
        const bool is_undeclared = LLVM_VERSION_MAJOR < 21 && text == "xegpu.update_nd_offset";
        CHECK(has_trait<mlir::OpTrait::AlwaysSpeculatableImplTrait>(*name) != is_undeclared);
        CHECK(has_trait<mlir::OpTrait::ZeroRegions>(*name));
      }
      if (row.traps == counted_loop) CHECK(name->hasInterface<mlir::LoopLikeOpInterface>());
      // Only for these does the verifier compare the sizes of the operands.
      if (row.dialect == "linalg" && !has_trait<mlir::OpTrait::ZeroRegions>(*name))
        CHECK(name->hasInterface<mlir::linalg::LinalgOp>());
    }
  }
  for (const std::string_view name : rules::words_of(rules::poison_free_ops)) {
    CAPTURE(std::string{name});
    CHECK(rules::find_known_op(name) != nullptr);
  }
}

TEST_CASE("every passable type exists") {
  all_of_mlir host;
  for (const std::string_view name : rules::words_of(rules::passable_types)) {
    CAPTURE(std::string{name});
    if (must_exist(name)) CHECK(mlir::AbstractType::lookup(name, &host.context).has_value());
  }
}

TEST_CASE("every attribute of an llvm.func is classified") {
  all_of_mlir host;
  const auto declared = mlir::OperationName{"llvm.func", &host.context}.getAttributeNames();
  REQUIRE(declared.size() > 40);
  for (const mlir::StringAttr name : declared) {
    CAPTURE(name.str());
    CHECK(regraft::detail::is_known_function_attribute(name));
  }
}

TEST_CASE("every attribute of a memory access in the llvm dialect holds in any function, or is dropped") {
  constexpr std::string_view of_the_access_itself =
      "CConv TailCallKind alignment always_inline arg_attrs bin_op branch_weights callee convergent "
      "dereferenceable "
      "failure_ordering fastmathFlags inline_hint invariant invariantGroup isVolatile len memory_effects "
      "no_inline no_unwind nontemporal op_bundle_sizes op_bundle_tags operandSegmentSizes ordering res_attrs "
      "success_ordering syncscope tbaa var_callee_type volatile_ weak will_return";
  all_of_mlir host;
  int accesses = 0;
  for (const mlir::RegisteredOperationName name : host.context.getRegisteredOperationsByDialect("llvm")) {
    const auto declared = name.getAttributeNames();
    if (!llvm::is_contained(declared, mlir::StringAttr::get(&host.context, "tbaa"))) continue;
    ++accesses;
    for (const mlir::StringAttr attribute : declared) {
      CAPTURE(attribute.str());
      CHECK((rules::has_word(of_the_access_itself, attribute.getValue()) ||
             rules::has_word(rules::function_scoped_attributes, attribute.getValue())));
    }
  }
  CHECK(accesses >= 10);
}

TEST_CASE("a new upstream op is not taken at its word, and another project's op is") {
  mlir_program program{R"(func.func @f() -> i32 {
    %c = arith.constant 1 : i32
    return %c : i32
  })"};
  mlir::RegisteredOperationName::insert<future_op<future_upstream_name>>(
      *program.context.getLoadedDialect<mlir::arith::ArithDialect>());
  program.context.loadDialect<npu_dialect>();
  mlir::Operation* const constant = program.op("arith.constant");
  mlir::OpBuilder builder{program.op("func.return")};
  const auto add = [&](std::string_view name) {
    return builder.create(constant->getLoc(), builder.getStringAttr(name), constant->getResults(),
                          constant->getResultTypes());
  };
  mlir::Operation* const upstream = add(future_upstream_name);
  mlir::Operation* const downstream = add(future_downstream_name);

  mlir_adapter ir{program.module};
  CHECK(ir.effects(upstream) == op_effects{.reads = all_resources, .may_trap = true});
  CHECK(!ir.accepts_passed(upstream, 0, crossing::in));
  CHECK(ir.effects(downstream) == op_effects{});
  CHECK(ir.accepts_passed(downstream, 0, crossing::in));
}

}  // namespace
}  // namespace regraft::test
