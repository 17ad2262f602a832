// A ready-made host, which runs the passes on any adapter.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include <regraft/ir/view.hpp>

namespace regraft::passes {

enum class severity : std::uint8_t { remark, warning, error };

template <handle Op>
struct message {
  severity level{};
  /// Empty if it is about the whole program. Valid when the message is made; a later edit may erase the op.
  std::optional<Op> op;
  std::string text;
};

/// Models `host`. It prints nothing and writes no file; derive from it to add a host's optional members.
///
/// It keeps one `indexed` view of a bare adapter, so while it lives every other edit must go through `ir()`.
/// A pass's edits have reached the adapter by the time that the pass returns.
template <readable_ir Ir>
class basic_host {
 public:
  using ir_type = view_t<Ir>;
  using message_type = message<op_t<Ir>>;

  /// Gives each message to `handler` as it is made, or, without one, keeps it in `messages()`.
  explicit basic_host(Ir& ir, std::function<void(const message_type&)> handler = {})
      : view_(ir), handler_(std::move(handler)) {}

  ir_type& ir() { return *view_; }
  [[nodiscard]] const std::vector<message_type>& messages() const { return messages_; }
  [[nodiscard]] std::size_t error_count() const { return error_count_; }

  void remark(std::optional<op_t<Ir>> at, const std::string& text) { report({severity::remark, at, text}); }
  void warning(std::optional<op_t<Ir>> at, const std::string& text) { report({severity::warning, at, text}); }
  void error(std::optional<op_t<Ir>> at, const std::string& text) {
    ++error_count_;
    report({severity::error, at, text});
  }

 private:
  void report(message_type made) {
    if (handler_) {
      handler_(made);
    } else {
      messages_.push_back(std::move(made));
    }
  }

  scoped_view<Ir> view_;
  std::function<void(const message_type&)> handler_;
  std::vector<message_type> messages_;
  std::size_t error_count_ = 0;
};

template <readable_ir Ir, class... Handler>
basic_host(Ir&, Handler...) -> basic_host<Ir>;

}  // namespace regraft::passes
