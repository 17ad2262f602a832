// Goes through LLVM's own lists, so that a new version cannot add an attribute, a kind of metadata, an opcode
// or a type that the adapter has not classified. What has no list must get the cautious answer.
#include <set>
#include <string>
#include <vector>

#include <doctest/doctest.h>
#include <llvm/IR/TypedPointerType.h>

#include <regraft/adapters/llvm/adapter.hpp>
#include <regraft/transform/outline.hpp>

#include "program.hpp"

namespace regraft::test::llvm_tests::sweep {
namespace {

namespace rules = regraft::detail::llvm_rules;
using namespace regraft::detail::llvm_ir;

constexpr std::string_view one_load = "define i32 @f(ptr %p) {\n %x = load i32, ptr %p\n ret i32 %x\n}";
constexpr std::string_view one_call = R"(
  declare i32 @g(i32) speculatable nounwind willreturn memory(none)
  define i32 @f(i32 %p) {
    %x = call i32 @g(i32 %p)
    ret i32 %x
  })";

/// The function that `%x` has gone to, or null.
llvm::Function* outline_x(const program& input) {
  llvm_adapter ir{*input.module};
  const auto made = outline_op(ir, input.op("x")).functions;
  return made.empty() ? nullptr : made.front().body;
}

/// One of each kind. A value is the least that makes the attribute exist.
std::vector<llvm::Attribute> enum_attributes(llvm::LLVMContext& context) {
  using llvm::Attribute;
  std::vector<Attribute> all;
  const llvm::ConstantRange range{llvm::APInt{64, 0}, llvm::APInt{64, 4}};
  for (unsigned number = Attribute::None + 1; number < Attribute::EndAttrKinds; ++number) {
    const auto kind = static_cast<Attribute::AttrKind>(number);
    if (Attribute::isTypeAttrKind(kind)) {
      all.push_back(Attribute::get(context, kind, llvm::Type::getInt8Ty(context)));
    } else if (Attribute::isConstantRangeAttrKind(kind)) {
      all.push_back(Attribute::get(context, kind, range));
    } else if (Attribute::isConstantRangeListAttrKind(kind)) {
      all.push_back(Attribute::get(context, kind, llvm::ArrayRef{range}));
    } else {
      all.push_back(Attribute::get(context, kind, Attribute::isIntAttrKind(kind) ? 1 : 0));
    }
  }
  return all;
}

std::vector<llvm::Attribute> function_attributes(llvm::LLVMContext& context) {
  std::vector<llvm::Attribute> all = enum_attributes(context);
  std::erase_if(all,
                [](llvm::Attribute each) { return !llvm::Attribute::canUseAsFnAttr(each.getKindAsEnum()); });
  // NOLINTBEGIN(cppcoreguidelines-macro-usage)
#define GET_ATTR_NAMES
#define ATTRIBUTE_ENUM(kind, name)
#define ATTRIBUTE_ALL(kind, name) all.push_back(llvm::Attribute::get(context, #name));
#include <llvm/IR/Attributes.inc>
  // NOLINTEND(cppcoreguidelines-macro-usage)
  return all;
}

TEST_CASE("sweep: each function attribute is classified, and a new function has just the inherited ones") {
  const program input{one_load};
  const auto all = function_attributes(input.module->getContext());
  REQUIRE(llvm::any_of(all, [](llvm::Attribute each) { return name_of(each) == "denormal-fp-math"; }));
  for (const llvm::Attribute each : all) {
    const std::string name = name_of(each).str();
    INFO(name);
    CHECK(rules::role_of(name) != rules::attribute_role::unknown);
    input.f()->setAttributes(llvm::AttributeList{}.addFnAttribute(input.f()->getContext(), each));
    const llvm::Function* made = outline_x(input);
    REQUIRE((made == nullptr) == rules::forbids_outlining(name));
    if (made == nullptr) continue;
    CHECK(llvm::is_contained(made->getAttributes().getFnAttrs(), each) == rules::is_inherited(name));
  }
}

TEST_CASE("sweep: each attribute of a parameter or a result is classified") {
  llvm::LLVMContext context;
  for (const llvm::Attribute each : enum_attributes(context)) {
    INFO(name_of(each).str());
    const auto kind = each.getKindAsEnum();
    const bool fits_value =
        llvm::Attribute::canUseAsParamAttr(kind) || llvm::Attribute::canUseAsRetAttr(kind);
    CHECK((role_of_value_attribute(each) != value_attribute_role::unknown) == fits_value);
  }
}

TEST_CASE("sweep: an unknown attribute keeps code, calls, twins and signatures as they are") {
  const program input{one_call};
  llvm::LLVMContext& context = input.module->getContext();
  const llvm::Attribute unknown = llvm::Attribute::get(context, "made-up");
  auto& call = llvm::cast<llvm::CallInst>(*input.op("x"));
  REQUIRE((llvm_adapter::can_outline(&call) && is_speculatable(effects_of(call))));
  REQUIRE(
      (llvm_adapter::can_call_from(call.getParent()) && llvm_adapter::can_edit_signature(input.f(), {}, {})));
  for (const unsigned index : {unsigned{llvm::AttributeList::FunctionIndex}, 0U, 1U}) {
    const auto list = llvm::AttributeList{}.addAttributeAtIndex(context, index, unknown);
    call.setAttributes(list);
    CHECK_FALSE(llvm_adapter::can_outline(&call));
    CHECK(effects_of(call).may_trap);
    input.f()->setAttributes(list);
    CHECK_FALSE(llvm_adapter::can_edit_signature(input.f(), {}, {}));
  }
  input.f()->addFnAttr(unknown);
  CHECK_FALSE(llvm_adapter::can_call_from(call.getParent()));
  CHECK(rules::forbids_merging("made-up"));
}

/// The names of the kinds that `%x` still has after `move`, if it had all that LLVM lists and one more.
template <std::invocable<const program&> Move>
std::set<std::string> metadata_after(Move move) {
  const program input{one_load};
  llvm::LLVMContext& context = input.module->getContext();
  llvm::Instruction* load = input.op("x");
  for (const char* name : {"made.up", "alloc_token", "callee_type"}) context.getMDKindID(name);
  llvm::SmallVector<llvm::StringRef> names;
  context.getMDKindNames(names);
  for (const llvm::StringRef name : names) {
    if (name == "dbg") continue;
    load->setMetadata(name, name == "DIAssignID"
                                ? static_cast<llvm::MDNode*>(llvm::DIAssignID::getDistinct(context))
                                : llvm::MDNode::get(context, {}));
  }
  move(input);
  std::set<std::string> kept;
  for (const llvm::StringRef name : names) {
    if (load->getMetadata(name) != nullptr) kept.emplace(name);
  }
  return kept;
}

TEST_CASE("sweep: each fixed kind of metadata is classified") {
  llvm::LLVMContext context;
  llvm::SmallVector<llvm::StringRef> names;
  context.getMDKindNames(names);
  REQUIRE(names.size() > llvm::LLVMContext::MD_noalias);
  for (unsigned kind = 0; kind < names.size(); ++kind) {
    INFO(names[kind].str());
    CHECK(role_of_metadata(context, kind) != metadata_role::unknown);
  }
}

TEST_CASE("sweep: only listed metadata passes a guard, or goes to another function") {
  const auto past_guard =
      metadata_after([](const program& input) { llvm_adapter::speculate(input.op("x")); });
  std::set<std::string> expected{"align", "annotation", "nonnull", "range"};
  // An older LLVM drops a profile of its own accord.
  if (LLVM_VERSION_MAJOR >= 22) expected.emplace("prof");
  CHECK(past_guard == expected);
  CHECK(metadata_after(outline_x) == std::set<std::string>{"align",
                                                           "alloc_token",
                                                           "annotation",
                                                           "callee_type",
                                                           "callees",
                                                           "dereferenceable",
                                                           "dereferenceable_or_null",
                                                           "fpmath",
                                                           "invariant.group",
                                                           "invariant.load",
                                                           "llvm.preserve.access.index",
                                                           "mmra",
                                                           "noalias.addrspace",
                                                           "nonnull",
                                                           "nontemporal",
                                                           "nosanitize",
                                                           "noundef",
                                                           "pcsections",
                                                           "prof",
                                                           "range",
                                                           "tbaa",
                                                           "tbaa.struct",
                                                           "unpredictable"});
}

TEST_CASE("sweep: each opcode is classified, but for the two that passes keep for themselves") {
  using op = llvm::Instruction;
  for (unsigned opcode = op::TermOpsBegin; opcode <= op::OtherOpsEnd; ++opcode) {
    INFO(std::string{op::getOpcodeName(opcode)});
    const bool exists = opcode != op::UserOp1 && opcode != op::UserOp2 && opcode != op::OtherOpsEnd;
    CHECK((role_of_opcode(opcode) != opcode_role::unknown) == exists);
    CHECK((role_of_opcode(opcode) == opcode_role::division) == op::isIntDivRem(opcode));
    if (op::isTerminator(opcode)) CHECK(role_of_opcode(opcode) == opcode_role::control);
  }
}

TEST_CASE("sweep: each kind of type crosses a boundary only in the ways listed") {
  const program input{one_load};
  llvm::LLVMContext& context = input.module->getContext();
  using llvm::Type;
  Type* word = Type::getInt32Ty(context);
  Type* scalable = llvm::ScalableVectorType::get(word, 4);
  std::set<unsigned> seen;
  const auto expect = [&](bool in, bool out, std::initializer_list<Type*> types) {
    for (const Type* type : types) {
      INFO(static_cast<unsigned>(type->getTypeID()));
      seen.insert(type->getTypeID());
      CHECK(can_pass_type(*type, crossing::in, *input.f()) == in);
      CHECK(can_pass_type(*type, crossing::out, *input.f()) == out);
    }
  };
  expect(
      true, true,
      {word, Type::getHalfTy(context), Type::getBFloatTy(context), Type::getFloatTy(context),
       Type::getDoubleTy(context), Type::getX86_FP80Ty(context), Type::getFP128Ty(context),
       Type::getPPC_FP128Ty(context), llvm::PointerType::get(context, 0), llvm::StructType::get(word, word),
       llvm::ArrayType::get(word, 2), llvm::FixedVectorType::get(word, 4)});
  expect(true, false, {scalable, llvm::TargetExtType::get(context, "aarch64.svcount")});
  expect(false, false,
         {Type::getVoidTy(context), Type::getLabelTy(context), Type::getMetadataTy(context),
          Type::getX86_AMXTy(context), Type::getTokenTy(context), llvm::FunctionType::get(word, false),
          llvm::TypedPointerType::get(word, 0), llvm::TargetExtType::get(context, "made.up"),
          llvm::StructType::get(scalable, scalable), llvm::StructType::create(context, "opaque")});
  // LLVM does not count them. One that it adds after this is refused, like those just above.
  CHECK(seen.size() == Type::TargetExtTyID + 1);
}

TEST_CASE("sweep: a call with any operand bundle stays in its function") {
  const program input{one_call};
  llvm::SmallVector<llvm::StringRef> tags;
  input.module->getContext().getOperandBundleTags(tags);
  REQUIRE(tags.size() > llvm::LLVMContext::OB_convergencectrl);
  tags.push_back("made-up");
  auto* plain = llvm::cast<llvm::CallInst>(input.op("x"));
  REQUIRE_FALSE(llvm_adapter::is_frame_bound(plain));
  for (const llvm::StringRef tag : tags) {
    INFO(tag.str());
    const llvm::OperandBundleDef bundle{tag.str(), std::vector<llvm::Value*>{}};
    CHECK(llvm_adapter::is_frame_bound(llvm::CallInst::Create(plain, bundle, plain->getIterator())));
  }
}

TEST_CASE(
    "sweep: each pure intrinsic of no target is portable or known not to be, and no portable one is unique") {
  llvm::LLVMContext context;
  std::string pure_but_bound;
  for (llvm::Intrinsic::ID id = 1; id < llvm::Intrinsic::num_intrinsics; ++id) {
    const llvm::StringRef name = llvm::Intrinsic::getBaseName(id);
#if LLVM_VERSION_MAJOR >= 21
    const llvm::AttributeSet declared = llvm::Intrinsic::getFnAttributes(context, id);
#else
    const llvm::AttributeSet declared = llvm::Intrinsic::getAttributes(context, id).getFnAttrs();
#endif
    if (rules::is_portable_intrinsic(name)) {
      INFO(name.str());
      CHECK(llvm::none_of(declared,
                          [](llvm::Attribute each) { return rules::makes_call_unique(name_of(each)); }));
    } else if (!llvm::Intrinsic::isTargetIntrinsic(id) &&
               declared.hasAttribute(llvm::Attribute::Speculatable) &&
               declared.getMemoryEffects().doesNotAccessMemory()) {
      pure_but_bound.append(name.drop_front(5)).append(" ");
    }
  }
  CHECK(pure_but_bound ==
        "dbg.assign dbg.declare dbg.label dbg.value objectsize preserve.static.offset "
        "public.type.test type.test ");
  CHECK_FALSE(rules::is_portable_intrinsic("llvm.made.up"));
  CHECK_FALSE(rules::is_portable_intrinsic("llvm.absolutely"));
}

TEST_CASE("sweep: each architecture has calls, or is known to lack them") {
  std::string without_calls;
  for (unsigned number = 0; number <= llvm::Triple::LastArchType; ++number) {
    llvm::Triple target;
    target.setArch(static_cast<llvm::Triple::ArchType>(number));
    if (!rules::calls_on(target).has_calls) without_calls.append(target.getArchName()).append(" ");
  }
  // LLVM has no code generator for most of these. The others are for graphics.
  CHECK(without_calls ==
        "dxilv1.0 r600 tce tcele amdil amdil64 hsail hsail64 spirv kalimba shave "
        "renderscript32 renderscript64 ");
  CHECK_FALSE(rules::can_call_under(llvm::CallingConv::MaxID));
  CHECK_FALSE(rules::has_free_signature(llvm::CallingConv::MaxID));
}

}  // namespace
}  // namespace regraft::test::llvm_tests::sweep
