// The analyses that transforms share, in one object that a caller can keep from one transform to the next.
#pragma once

#include <regraft/analysis/dependences.hpp>
#include <regraft/analysis/legality.hpp>
#include <regraft/analysis/positions.hpp>
#include <regraft/analysis/storage.hpp>
#include <regraft/ir/view.hpp>
#include <regraft/ir/walk.hpp>

namespace regraft {

/// Holds the navigable view of an adapter, and the analyses of its positions, dependences and storage, much
/// like an analysis manager. Constructing one only builds the view, if the adapter needs one; each analysis
/// is computed on first use.
///
/// A transform that takes a model keeps it up to date, but the transform's policy must not query that model
/// while it runs. Make any other edit through `ir()`, and then call `ops_changed` or `clear`.
///
/// Queries stay valid without such a call after two kinds of edit: replacing a use by an equal value, and
/// erasing or moving out of its block an op that neither writes nor exits. But do not ask about an op that
/// has moved, or any op inside it, until the next such call.
template <readable_ir Ir>
class program_model {
  using view = view_t<Ir>;

 public:
  explicit program_model(Ir& ir) : view_(ir), positions_(*view_), dependences_(*view_, positions_) {}

  view& ir() { return *view_; }
  position_analysis<view>& positions() { return positions_; }
  dependence_analysis<view>& dependences() { return dependences_; }
  storage_analysis<view>& storage() { return dependences_.effects_.storage(); }

  /// Limits later questions to what is under `scope`, so that they cost nothing for the code around it. What
  /// stands outside then dominates nothing inside. It lasts until the next call, or until `ops_changed`.
  void focus(scope_t<Ir> scope) {
    // A region inside the last one shares its tables, so that a deep nest is read once.
    const auto entry = scope ? regraft::entry_block(ir(), *scope) : std::nullopt;
    if (!scope || (entry && !dependences_.writes_.contains(*entry))) {
      dependences_.writes_.clear();
      if (!keeps_flows_) positions_.forget_flows();
    }
    positions_.focus(scope);
    dependences_.chain_.clear();
  }

  /// Call this before erasing an op with regions, since the IR may reuse its handles.
  void forget(op_t<Ir> op) {
    for (const region_t<Ir> region : ir().regions(op))
      regraft::walk_regions(ir(), region, [&](region_t<Ir> each) { positions_.forget(each); });
  }

  /// Call this after ops were moved, made or erased, if no branch changed. It keeps the view and each
  /// region's control-flow graph, and calls `flush`.
  void ops_changed() {
    positions_.focus(whole_program);
    dependences_.writes_.clear();
    dependences_.chain_.clear();
    dependences_.effects_.clear();
    flush();
  }

  /// Call this after any other edit. It drops every analysis, and keeps only the view.
  void clear() {
    positions_.forget_flows();
    ops_changed();
  }

  /// Writes the edits that the view still buffers to the underlying IR.
  void flush() { view_.flush(); }

  /// Makes `focus` drop the control-flow graphs too, which saves memory in a model that serves only one
  /// transform.
  void drop_flows_on_focus() { keeps_flows_ = false; }

 private:
  scoped_view<Ir> view_;
  position_analysis<view> positions_;
  dependence_analysis<view> dependences_;
  bool keeps_flows_ = true;
};

}  // namespace regraft
