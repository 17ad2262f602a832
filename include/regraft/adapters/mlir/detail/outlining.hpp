// The layer of the MLIR adapter that makes functions, calls and wrappers.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include <mlir/Dialect/Func/IR/FuncOps.h>
#include <mlir/Dialect/LLVMIR/LLVMAttrs.h>
#include <mlir/Dialect/LLVMIR/LLVMTypes.h>
#include <mlir/IR/Builders.h>

#include <regraft/adapters/mlir/detail/edits.hpp>
#include <regraft/adapters/mlir/detail/vector_calls.hpp>

namespace regraft::detail {

/// Ops are made with `Operation::create`: builders cost as much again as all the rest of outlining.
class mlir_outlining : public mlir_edits {
  using edge_type = boundary<op, value>;

 public:
  using mlir_edits::mlir_edits;

  new_function<op, block, region> create_function(const edge_type& edge) {
    const block site = edge.anchor->getBlock();
    const mlir_surroundings here = around(site);
    const recipe& plan = recipe_for(here.holder);
    auto& symbol = symbols_.claim_name(here.table, edge.name.empty() ? "outlined" : edge.name);
    const mlir::StringAttr name = symbol.first;
    types_.clear();
    places_.clear();
    for (const value input : edge.inputs) {
      types_.push_back(input.getType());
      places_.push_back(location_of(input));
    }
    const op function = plan.is_llvm ? define_llvm_function(edge, name) : define_function(edge, name);
    if (!has_no_settings(here.holder)) inherit_settings(function, here.holder, edge);
    symbol.second = function;

    auto* const entry = new mlir::Block;
    function->getRegion(0).push_back(entry);
    entry->addArguments(types_, places_);

    position<op, block> where{&here.table->getRegion(0).front(), std::nullopt};
    if (kind_of(here.table).needs_terminator) where.before = &where.block->back();
    move(function, where);
    if (may_have_llvm_ops_) new_body_ = &function->getRegion(0);
    newest_ = {function, name};
    return {&function->getRegion(0), function, where};
  }

  std::vector<op> set_returns(block b, std::span<const value> values) {
    const op function = b->getParentOp();
    const recipe& plan = recipe_of(function);
    const mlir::Location where = function->getLoc();
    if (!plan.is_llvm || values.size() < 2) return {make(where, plan.return_op, {}, as_range(values))};

    const mlir::Type packed = llvm_result_type(values);
    std::vector<op> ops{make(where, named("llvm.mlir.poison"), packed, {})};
    for (const value v : values) {
      const auto field = field_position(ops.size() - 1);
      ops.push_back(make(where, named("llvm.insertvalue"), packed, {ops.back()->getResult(0), v}, field));
    }
    ops.push_back(make(where, plan.return_op, {}, ops.back()->getResult(0)));
    return ops;
  }

  new_call<op, value> create_call(region body, const edge_type& edge) {
    const op function = body->getParentOp();
    const recipe& plan = recipe_of(function);
    const auto callee =
        mlir::FlatSymbolRefAttr::get(function == newest_.function ? newest_.name : symbol_name(function));
    const mlir::DictionaryAttr inherited =
        edge.replaces_anchor ? inherited_attributes(edge.anchor) : no_attributes_;
    if (plan.is_llvm) return call_llvm_function(function, edge, callee, inherited);

    op call = nullptr;
    const mlir::TypeRange types{as_range(edge.outputs)};
    if (plan.call.getTypeID() == mlir::TypeID::get<mlir::func::CallOp>()) {
      mlir::func::CallOp::Properties properties;
      properties.callee = callee;
      call = mlir::Operation::create(edge.anchor->getLoc(), plan.call, types, as_range(edge.inputs),
                                     inherited, &properties, {}, 0);
    } else {
      mlir::NamedAttrList attributes{inherited};
      attributes.set(plan.callee_attribute, callee);
      call = make(edge.anchor->getLoc(), plan.call, types, as_range(edge.inputs), attributes.getAttrs());
    }
    return {{call}, {call->result_begin(), call->result_end()}};
  }

  op create_wrapper(const edge_type& edge) {
    const op wrapper = make(edge.anchor->getLoc(), named(edge.name), as_range(edge.outputs), {}, {}, 1);
    wrapper->getRegion(0).push_back(new mlir::Block);
    return wrapper;
  }

  std::vector<op> set_yields(block b, std::span<const value> values) {
    const op wrapper = b->getParentOp();
    return {make(wrapper->getLoc(), named(kind_of(wrapper).yield_op), {}, as_range(values))};
  }

 protected:
  std::optional<llvm::DenseSet<mlir::StringAttr>> inlined_callees_;

 private:
  /// `mlir_function_ops` with its names looked up.
  struct recipe {
    const mlir_function_ops* source;
    mlir::OperationName function;
    mlir::OperationName return_op;
    mlir::OperationName call;
    mlir::StringAttr callee_attribute;
    bool is_llvm;
  };

  struct signature {
    mlir::FunctionType type;
    mlir::TypeAttr attribute;
  };

  mlir::OperationName named(llvm::StringRef name) { return {name, scope_->getContext()}; }

  const recipe& recipe_for(op holder) {
    const mlir_function_ops& ops = *kind_of(holder).outlines_to;
    if (!recipe_ || recipe_->source != &ops) {
      recipe_ = {&ops,
                 named(ops.function),
                 named(ops.return_op),
                 named(ops.call),
                 builder_.getStringAttr(ops.callee_attribute),
                 ops.function == "llvm.func"};
    }
    return *recipe_;
  }

  /// A function is nearly always finished before the next is begun. Otherwise it stands for its own kind.
  const recipe& recipe_of(op function) {
    const bool is_current =
        recipe_ && (recipe_->function == function->getName() || !kind_of(function).outlines_to);
    return is_current ? *recipe_ : recipe_for(function);
  }

  op make(mlir::Location where, mlir::OperationName name, mlir::TypeRange types, mlir::ValueRange inputs,
          llvm::ArrayRef<mlir::NamedAttribute> attributes = {}, unsigned region_count = 0) {
    const auto dictionary = attributes.empty() ? no_attributes_ : builder_.getDictionaryAttr(attributes);
    return mlir::Operation::create(where, name, types, inputs, dictionary, nullptr, {}, region_count);
  }

  /// Interning the type and its attribute costs as much as making two ops, and signatures repeat.
  mlir::TypeAttr function_type(llvm::ArrayRef<mlir::Type> inputs, std::span<const value> outputs) {
    llvm::SmallVector<mlir::Type> output_types;
    for (const value output : outputs) output_types.push_back(output.getType());
    const llvm::ArrayRef<mlir::Type> results = output_types;
    std::size_t sum = inputs.size();
    for (const auto list : {inputs, results}) {
      for (const mlir::Type each : list)
        sum = (31 * sum) + llvm::DenseMapInfo<void*>::getHashValue(each.getImpl());
    }
    signature& known = signatures_[sum % signatures_.size()];
    if (!known.type || known.type.getInputs() != inputs || known.type.getResults() != results) {
      known.type = builder_.getFunctionType(inputs, results);
      known.attribute = mlir::TypeAttr::get(known.type);
    }
    return known.attribute;
  }

  op define_function(const edge_type& edge, mlir::StringAttr name) {
    const mlir::TypeAttr type = function_type(types_, edge.outputs);
    if (!private_) private_ = builder_.getStringAttr("private");
    if (recipe_->function.getTypeID() != mlir::TypeID::get<mlir::func::FuncOp>()) {
      return make(edge.anchor->getLoc(), recipe_->function, {}, {},
                  {{"sym_name", name}, {"sym_visibility", private_}, {"function_type", type}}, 1);
    }
    mlir::func::FuncOp::Properties properties;
    properties.sym_name = name;
    properties.sym_visibility = private_;
    properties.function_type = type;
    return mlir::Operation::create(edge.anchor->getLoc(), recipe_->function, {}, {}, no_attributes_,
                                   &properties, {}, 1);
  }

  /// The moved code was written for the caller's machine and floating-point modes.
  void inherit_settings(op function, op caller, const edge_type& edge) {
    const std::uint64_t widest = std::max(widest_vector(as_range(edge.inputs).getTypes()),
                                          widest_vector(as_range(edge.outputs).getTypes()));
    if (widest > llvm_rules::widest_unsplit_vector) allow_vectors(caller, widest);
    for (const mlir::NamedAttribute each : settings_of(caller))
      function->setAttr(each.getName(), each.getValue());
    // The call may end up in a function with wider registers, so the body must go there too.
    if (widest != 0 && is_always_inlined(caller)) {
      function->removeAttr("optimize_none");
      function->removeAttr("no_inline");
      function->setAttr("always_inline", builder_.getUnitAttr());
    }
  }

  void allow_vectors(op caller, std::uint64_t bits) {
    const mlir::ArrayAttr raised = with_vector_width(caller, bits);
    if (!raised) return;
    mlir_function_notes& notes = notes_[caller];
    if (!notes.has_fixed_vector_width) notes.has_fixed_vector_width = exchanges_wide_vectors(caller);
    if (*notes.has_fixed_vector_width) return;
    notes.inherited = nullptr;
    modify(caller, [&] { caller->setAttr(mlir_rules::passthrough, raised); });
  }

  bool is_always_inlined(op function) {
    if (kind_of(function).name != "llvm.func") return false;
    if (!inlined_callees_) inlined_callees_ = callees_with_forced_inlining(scope_);
    return function->getAttr("always_inline") || inlined_callees_->contains(symbol_name(function));
  }

  /// An LLVM function has one result, so several travel in a struct.
  mlir::Type llvm_result_type(std::span<const value> values) {
    if (values.empty()) return mlir::LLVM::LLVMVoidType::get(scope_->getContext());
    if (values.size() == 1) return values.front().getType();
    return mlir::LLVM::LLVMStructType::getLiteral(scope_->getContext(),
                                                  llvm::to_vector(as_range(values).getTypes()));
  }

  mlir::NamedAttribute field_position(std::size_t index) {
    return {"position", builder_.getDenseI64ArrayAttr(static_cast<std::int64_t>(index))};
  }

  op define_llvm_function(const edge_type& edge, mlir::StringAttr name) {
    const auto type = mlir::LLVM::LLVMFunctionType::get(llvm_result_type(edge.outputs), types_);
    mlir::NamedAttrList attributes;
    attributes.set("sym_name", name);
    attributes.set("sym_visibility", builder_.getStringAttr("private"));
    attributes.set("function_type", mlir::TypeAttr::get(type));
    attributes.set("linkage",
                   mlir::LLVM::LinkageAttr::get(scope_->getContext(), mlir::LLVM::Linkage::Internal));
    return make(edge.anchor->getLoc(), recipe_->function, {}, {}, attributes.getAttrs(), 1);
  }

  new_call<op, value> call_llvm_function(op function, const edge_type& edge, mlir::Attribute callee,
                                         mlir::DictionaryAttr inherited) {
    mlir::NamedAttrList attributes{inherited};
    attributes.set("callee", callee);
    if (const mlir::Attribute convention = function->getAttr("CConv")) attributes.set("CConv", convention);
    attributes.set("op_bundle_sizes", builder_.getDenseI32ArrayAttr({}));
    attributes.set(operand_segments,
                   builder_.getDenseI32ArrayAttr({static_cast<std::int32_t>(edge.inputs.size()), 0}));
    llvm::SmallVector<mlir::Type, 1> types;
    if (!edge.outputs.empty()) types.push_back(llvm_result_type(edge.outputs));
    const mlir::Location where = edge.anchor->getLoc();
    const op call = make(where, recipe_->call, types, as_range(edge.inputs), attributes.getAttrs());
    if (edge.outputs.size() < 2) return {{call}, {call->result_begin(), call->result_end()}};

    new_call<op, value> made{{call}, {}};
    for (const value output : edge.outputs) {
      const auto field = field_position(made.results.size());
      made.ops.push_back(
          make(where, named("llvm.extractvalue"), output.getType(), call->getResult(0), field));
      made.results.push_back(made.ops.back()->getResult(0));
    }
    return made;
  }

  mlir::Builder builder_{scope_->getContext()};
  mlir::DictionaryAttr no_attributes_ = builder_.getDictionaryAttr({});
  mlir::StringAttr private_;
  std::optional<recipe> recipe_;
  std::array<signature, 64> signatures_;
  // Of the parameters of the function in hand.
  llvm::SmallVector<mlir::Type> types_;
  llvm::SmallVector<mlir::Location> places_;
  struct {
    op function = nullptr;
    mlir::StringAttr name;
  } newest_;
};

}  // namespace regraft::detail
