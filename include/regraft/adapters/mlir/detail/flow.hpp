// The layer of the MLIR adapter that says where values go: along branches, through regions and through calls.
#pragma once

#include <array>
#include <cstddef>
#include <functional>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include <regraft/adapters/mlir/detail/lifetimes.hpp>
#include <regraft/adapters/mlir/detail/versions.hpp>
#include <regraft/ir/flow.hpp>

namespace regraft::detail {

class mlir_flow : public mlir_lifetimes {
  using link_list = std::vector<value_link<op, block, value>>;

 public:
  using mlir_lifetimes::mlir_lifetimes;

  void region_links(op o, link_list& links) {
    const mlir_op_kind& kind = kind_of(o);
    const std::size_t before = links.size();
    bool whole = false;
    if (mlir_rules::passes_values(kind.form)) {
      whole = kind.form == mlir_rules::op_form::loop ? link_state(o, links) : link_arms(o, links);
    } else if (kind.yields_results) {
      whole = link_yields(o, links);
    } else if (kind.trusts_control_flow && kind.role != mlir_role::parallel_loop) {
      auto loop = llvm::dyn_cast<mlir::LoopLikeOpInterface>(o);
      whole = loop && o->getNumRegions() == 1 ? link_loop(loop, links) : link_region_branches(o, links);
    }
    if (!whole) links.resize(before);
  }

  static void branch_links(block b, link_list& links) {
    auto branch = b->empty() ? nullptr : llvm::dyn_cast<mlir::BranchOpInterface>(b->back());
    if (!branch) return;
    const std::size_t before = links.size();
    for (const auto [target, run] : llvm::zip(branch->getSuccessors(), passed_runs(branch))) {
      const auto receivers = target->getArguments().drop_front(run.produced);
      if (!link_all(branch->getOperands().slice(run.first, run.count), receivers, links))
        return links.resize(before);
    }
  }

  std::optional<call_site<region>> call_of(op o) {
    const mlir_op_kind& kind = kind_of(o);
    if (kind.callee_attribute.empty()) return std::nullopt;
    const op callee = resolve(o, o->getAttrOfType<mlir::SymbolRefAttr>(kind.callee_attribute));
    const auto body = body_of(callee);
    if (!body || (kind.role == mlir_role::llvm_call && !is_plain_llvm_call(o, callee))) return std::nullopt;
    return call_site<region>{*body, 0, o->getNumOperands()};
  }

  /// An op may resolve a name in any table around it, as `gpu.launch_func` does, so each is tried.
  void references(op o, std::vector<region>& functions) {
    const mlir_op_kind& kind = kind_of(o);
    if (o->getRawDictionaryAttrs().empty() &&
        (kind.has_plain_attributes || o->getPropertiesStorageSize() == 0))
      return;
    const bool is_call = call_of(o).has_value();
    for (const mlir::NamedAttribute each : all_attributes(o)) {
      if (!is_call || each.getName() != kind.callee_attribute) add_references(o, each.getValue(), functions);
    }
    // The properties of an unregistered op need not be a dictionary.
    const mlir::Attribute properties = kind.is_registered ? nullptr : o->getPropertiesAsAttribute();
    if (properties && !llvm::isa<mlir::DictionaryAttr>(properties)) add_references(o, properties, functions);
  }

  bool is_private(region body) {
    const op function = body->getParentOp();
    if (function == scope_ || !kind_of(function->getParentOp()).is_symbol_table) return false;
    if (attribute_text(function, mlir::SymbolTable::getVisibilityAttrName()) != "private") return false;
    if (llvm::any_of(mlir_rules::exporting_attributes,
                     [&](std::string_view name) { return function->hasAttr(name); }))
      return false;
    if (kind_of(function).name == "llvm.func" && !has_local_linkage(function)) return false;
    // No walk visits the scope's own op.
    std::vector<region> named;
    references(scope_, named);
    return !llvm::is_contained(named, body);
  }

  static std::size_t result_count(region body) {
    if (auto function = llvm::dyn_cast<mlir::FunctionOpInterface>(body->getParentOp()))
      return function.getNumResults();
    const auto declared = body->getParentOp()->getAttrOfType<mlir::TypeAttr>("function_type");
    const auto type = declared ? llvm::dyn_cast<mlir::FunctionType>(declared.getValue()) : nullptr;
    return type ? type.getNumResults() : 0;
  }

  /// An unknown op that only happens to be last is not known to return its operands.
  bool is_return(op o) { return kind_of(o).is_terminator.value_or(false) && is_yield(o); }

  void set_callee(op call, region body) {
    const auto callee = mlir::FlatSymbolRefAttr::get(symbol_name(body->getParentOp()));
    const std::string& attribute = kind_of(call).callee_attribute;
    // Twins share a table, so only the last step of the path changes.
    mlir::SymbolRefAttr path = callee;
    const auto old = call->getAttrOfType<mlir::SymbolRefAttr>(attribute);
    if (!old.getNestedReferences().empty()) {
      auto steps = llvm::to_vector(old.getNestedReferences());
      steps.back() = callee;
      path = mlir::SymbolRefAttr::get(old.getRootReference(), steps);
    }
    modify(call, [&] { call->setAttr(attribute, path); });
    const op function = body->getParentOp();
    if (!any_passthrough(function, llvm_rules::is_lost_in_merging)) return;
    modify(function, [&] {
      const auto kept = filtered_passthrough(function, std::not_fn(llvm_rules::is_lost_in_merging));
      function->removeAttr(mlir_rules::passthrough);
      if (kept) function->setAttr(mlir_rules::passthrough, kept);
    });
  }

  void erase_functions(std::span<const region> bodies) {
    for (const region body : bodies) erase(body->getParentOp());
  }

 private:
  /// False if the two lists differ in length or in a type.
  static bool link_all(mlir::OperandRange senders, mlir::ValueRange receivers, link_list& links) {
    if (senders.size() != receivers.size()) return false;
    for (std::size_t i = 0; i < senders.size(); ++i) {
      if (!same_type(senders[i], receivers[i])) return false;
      links.push_back({use_of(senders.getBase()[i]), receivers[i]});
    }
    return true;
  }

  bool link_yields(op o, link_list& links) {
    for (mlir::Region& r : o->getRegions()) {
      for (mlir::Block& b : r) {
        if (b.empty()) return false;
        if (b.back().getNumSuccessors() != 0) continue;
        if (!is_return(&b.back()) || !link_all(b.back().getOperands(), o->getResults(), links)) return false;
      }
    }
    return true;
  }

  bool link_arms(op o, link_list& links) {
    return o->getNumOperands() != 0 &&
           llvm::all_of(o->getRegions(),
                        [&](mlir::Region& arm) {
                          return arm.hasOneBlock() &&
                                 link_all(o->getOperands().drop_front(), arm.getArguments(), links);
                        }) &&
           link_yields(o, links);
  }

  bool link_state(op o, link_list& links) {
    if (o->getNumRegions() != 2 || !o->getRegion(0).hasOneBlock() || !o->getRegion(1).hasOneBlock())
      return false;
    mlir::Block& body = o->getRegion(1).front();
    if (body.empty() || !is_return(&body.back())) return false;
    return llvm::all_of(std::array{o, &body.back()}, [&](op sender) {
      return link_all(sender->getOperands(), o->getRegion(0).getArguments(), links) &&
             link_all(sender->getOperands(), body.getArguments(), links) &&
             link_all(sender->getOperands(), o->getResults(), links);
    });
  }

  /// `RegionBranchOpInterface` leaves out the ways that constant bounds rule out; the contract wants them
  /// all.
  static bool link_loop(mlir::LoopLikeOpInterface loop, link_list& links) {
    const auto yielded = loop.getYieldedValuesMutable();
    if (!yielded) return false;
    const mlir::ResultRange results = loop.getLoopResults().value_or(loop->getResults());
    for (const llvm::MutableArrayRef<mlir::OpOperand> list : {loop.getInitsMutable(), *yielded}) {
      const mlir::OperandRange senders{list.data(), static_cast<std::ptrdiff_t>(list.size())};
      if (!link_all(senders, loop.getRegionIterArgs(), links) || !link_all(senders, results, links))
        return false;
    }
    return true;
  }

  static bool link_region_branches(op o, link_list& links) {
    auto branch = llvm::dyn_cast<mlir::RegionBranchOpInterface>(o);
    if (!branch) return false;
    const auto link_from = [&](mlir::RegionBranchPoint point, mlir::RegionBranchTerminatorOpInterface exit) {
      llvm::SmallVector<mlir::RegionSuccessor> targets;
      branch.getSuccessorRegions(point, targets);
      return llvm::all_of(targets, [&](mlir::RegionSuccessor target) {
        return link_all(exit ? exit.getSuccessorOperands(target) : branch.getEntrySuccessorOperands(target),
                        target.getSuccessorInputs(), links);
      });
    };
    if (!link_from(mlir::RegionBranchPoint::parent(), nullptr)) return false;
    for (mlir::Region& r : o->getRegions()) {
      for (mlir::Block& b : r) {
        if (!b.empty() && b.back().getNumSuccessors() != 0) continue;
        auto exit = b.empty() ? nullptr : llvm::dyn_cast<mlir::RegionBranchTerminatorOpInterface>(b.back());
        if (!exit || !link_from(branch_point_at(exit), exit)) return false;
      }
    }
    return true;
  }

  /// The linker cannot replace the body, no argument is copied, and the operands hold no bundle.
  static bool is_plain_llvm_call(op call, op callee) {
    return has_local_linkage(callee) && !callee->hasAttr("arg_attrs") && !call->hasAttr("arg_attrs") &&
           llvm::cast<mlir::CallOpInterface>(call).getArgOperands().size() == call->getNumOperands();
  }

  void add_references(op user, mlir::Attribute attribute, std::vector<region>& functions) {
    if (llvm::isa<mlir::IntegerAttr, mlir::FloatAttr, mlir::StringAttr>(attribute)) return;
    for (const mlir::SymbolRefAttr path : symbols_.mentioned_by(attribute)) {
      const auto outer = [&](op o) { return o == scope_ ? nullptr : around(o->getBlock()).table; };
      for (op table = kind_of(user).is_symbol_table ? user : outer(user); table != nullptr;
           table = outer(table)) {
        if (const auto body = body_of(symbols_.find(table, path))) functions.push_back(*body);
      }
    }
  }
};

}  // namespace regraft::detail
