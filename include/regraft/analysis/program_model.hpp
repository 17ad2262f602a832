// The analyses that transforms share, in one object that a caller can keep from one transform to the next.
#pragma once

#include <regraft/analysis/dependences.hpp>
#include <regraft/analysis/legality.hpp>
#include <regraft/analysis/positions.hpp>
#include <regraft/analysis/storage.hpp>
#include <regraft/ir/view.hpp>
#include <regraft/ir/walk.hpp>

namespace regraft {

/// Holds the navigable view of an adapter, and its positions, dependences and storage. Making one costs
/// nothing but the view of a bare adapter; each analysis is worked out when it is first asked.
///
/// A transform that takes a model leaves it right, but its policy must not ask that model meanwhile. After
/// any other edit, made through `ir()`, call `ops_changed` or `clear`. Between two such calls it is safe to
/// ask on while uses go to equal values, and while ops that neither write nor exit are erased or leave their
/// block. An op that has moved, and all inside it, must not be asked about until then.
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

  /// To be called before an op with regions is erased, since a host may hand its handles out again.
  void forget(op_t<Ir> op) {
    for (const region_t<Ir> region : ir().regions(op))
      regraft::walk_regions(ir(), region, [&](region_t<Ir> each) { positions_.forget(each); });
  }

  /// Ops were moved, made or erased, and no branch changed. The view and each region's flow are kept, and the
  /// host gets every edit.
  void ops_changed() {
    positions_.focus(whole_program);
    dependences_.writes_.clear();
    dependences_.chain_.clear();
    dependences_.effects_.clear();
    flush();
  }

  /// After any edit. Only the view is kept.
  void clear() {
    positions_.forget_flows();
    ops_changed();
  }

  /// Hands the host every edit so far.
  void flush() { view_.flush(); }

  /// For a model that serves one transform: `focus` drops the flows too, so that their memory is used again.
  void keep_one_scope_only() { keeps_flows_ = false; }

 private:
  scoped_view<Ir> view_;
  position_analysis<view> positions_;
  dependence_analysis<view> dependences_;
  bool keeps_flows_ = true;
};

}  // namespace regraft
