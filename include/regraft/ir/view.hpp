// Lets an algorithm be written once, against a navigable IR, and be called with any.
#pragma once

#include <type_traits>

#include <regraft/ir/indexed.hpp>

namespace regraft {

/// The navigable form of an adapter.
template <readable_ir Ir>
using view_t = std::conditional_t<navigable_ir<Ir>, Ir, indexed<Ir>>;

/// The adapter itself if it is navigable, otherwise an `indexed` view of it. Either way, every edit has
/// reached the IR once this goes out of scope. A transform's entry point makes one, and passes `*view` to the
/// code that it calls.
template <readable_ir Ir>
class scoped_view {
 public:
  explicit scoped_view(Ir& ir) : view_(ir) {}
  scoped_view(const scoped_view&) = delete;
  scoped_view& operator=(const scoped_view&) = delete;
  ~scoped_view() { flush(); }

  /// Writes every pending edit to the IR.
  void flush() {
    if constexpr (requires { view_.flush(); }) view_.flush();
  }

  view_t<Ir>& operator*() { return view_; }

 private:
  std::conditional_t<navigable_ir<Ir>, Ir&, indexed<Ir>> view_;
};

}  // namespace regraft
