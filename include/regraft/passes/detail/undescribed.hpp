// Finds what a pass leaves undone only because nothing describes some ops, by asking what it would do if they
// were pure.
#pragma once

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <functional>
#include <map>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <regraft/ir/handle_map.hpp>
#include <regraft/ir/walk.hpp>
#include <regraft/passes/detail/purity.hpp>
#include <regraft/passes/detail/reporting.hpp>

namespace regraft::passes::detail {

template <host Host>
using op_list = std::vector<op_t<ir_t<Host>>>;

/// Lists the ops that the pass could still act on, under the claim of purity that is in force. It edits
/// nothing. It may miss some, but lists none that the pass would refuse.
template <host Host>
using pass_probe = std::function<op_list<Host>()>;

/// Whether the ops that a probe lists are the held ones themselves, or only their number counts.
enum class probe_gives : bool { ops, a_count };

/// The ops that the pass would act on if `pure` listed `names` too.
template <host Host>
struct held_ops {
  op_list<Host> ops;
  std::vector<std::string> names;
  std::vector<std::string> other_names;  ///< Of the undescribed ops that hold none of them.

  [[nodiscard]] std::string cause() const {
    const std::string start = "only because nothing describes " + quoted(names, {});
    if (names.size() == 1) return start + "; if it has no effects, add the option pure=" + names.front();
    std::string text = start + "; add the option pure=NAME for each that has no effects";
    const std::string prefix = common_prefix();
    if (prefix.empty()) return text;
    text += ", or pure=" + prefix + "* for all";
    const std::string also = quoted(other_names, prefix);
    return also.empty() ? text : text + ", which also claims " + also;
  }

 private:
  static std::string quoted(std::span<const std::string> all, std::string_view prefix) {
    std::vector<std::string> shown;
    for (const std::string& name : all) {
      if (name.starts_with(prefix)) shown.push_back(detail::in_quotes(name));
    }
    return detail::in_words(shown);
  }

  /// The dialect or domain, with its separator, if all have the same.
  [[nodiscard]] std::string common_prefix() const {
    std::string_view shared = names.front();
    for (const std::string_view name : names)
      shared = shared.substr(
          0, static_cast<std::size_t>(std::ranges::mismatch(shared, name).in1 - shared.begin()));
    return std::string{shared.substr(0, shared.find_last_of(".:") + 1)};
  }
};

template <host Host>
class held_op_search {
  using ir_type = ir_t<Host>;
  using op = op_t<ir_type>;
  using traits = ir_traits<ir_type>;
  using name_set = std::set<std::string, std::less<>>;

 public:
  held_op_search(Host& tool, const settings& options, const pass_probe<Host>& probe)
      : tool_(tool),
        ir_(tool.ir()),
        listed_text_(options.text(pure_option.name)),
        listed_(listed_text_),
        probe_(probe) {}

  /// Leaves the claim of the option `pure` in force.
  held_ops<Host> run(probe_gives answer) {
    count_undescribed_ops();
    if (counts_.empty()) return {};
    search(answer);
    if (!listed_.empty()) traits::assume_pure(ir_, detail::claim_of(listed_));

    held_ops<Host> found{std::move(held_), {}, {}};
    for (const auto& [name, count] : counts_)
      (names_.contains(name) ? found.names : found.other_names).push_back(name);
    std::ranges::sort(found.names, [&](const std::string& a, const std::string& b) {
      return counts_.at(a) != counts_.at(b) ? counts_.at(a) > counts_.at(b) : a < b;
    });
    return found;
  }

 private:
  /// Each probe costs about as much as the pass. Past this many, names that make no difference may remain.
  static constexpr int most_probes = 32;

  void count_undescribed_ops() {
    regraft::walk(ir_, whole_program, [&](op o) {
      if (traits::is_described(ir_, o)) return;
      const std::string name{traits::purity_name(ir_, o)};
      if (!name.empty() && !listed_.matches(name)) ++counts_[name];
    });
    // To list an op that the user has left out by name would change nothing.
    std::erase_if(counts_, [&](const auto& each) {
      return !name_list{listed_text_ + ',' + each.first}.matches(each.first);
    });
  }

  void search(probe_gives answer) {
    const claim_scope<Host> scope{tool_};
    if (!claim({})) return;
    for (const op o : probe_()) free_anyway_.insert(o);
    for (const auto& [name, count] : counts_) names_.insert(name);
    held_ = held_by(names_);
    if (!held_.empty()) narrow_names(answer);
  }

  bool claim(const name_set& names) {
    return traits::assume_pure(
        ir_, [names, given = detail::claim_of(listed_)](std::string_view name, bool is_described) {
          return given(name, is_described) || (!is_described && names.contains(name));
        });
  }

  op_list<Host> held_by(const name_set& names) {
    ++probes_;
    claim(names);
    op_list<Host> ops = probe_();
    std::erase_if(ops, [&](op o) { return free_anyway_.contains(o); });
    return ops;
  }

  /// Shrinks the set of names to suggest. A held op usually needs its own name claimed. It may need others
  /// too, as a read needs a writer's, so the other names are tested by bisection.
  void narrow_names(probe_gives answer) {
    name_set others = names_;
    if (answer == probe_gives::ops) {
      for (const op o : held_) others.erase(std::string{traits::purity_name(ir_, o)});
    }
    const std::vector<std::string> doubtful{others.begin(), others.end()};
    std::vector<std::span<const std::string>> pending{doubtful};
    for (std::size_t next = 0; next < pending.size() && probes_ < most_probes; ++next) {
      const std::span<const std::string> part = pending[next];
      if (part.empty() || drop(part) || part.size() == 1) continue;
      pending.push_back(part.first(part.size() / 2));
      pending.push_back(part.subspan(part.size() / 2));
    }
  }

  /// Removes these names from the suggestion, unless fewer ops would then be freed. Returns whether it did.
  bool drop(std::span<const std::string> part) {
    name_set rest = names_;
    for (const std::string& name : part) rest.erase(name);
    op_list<Host> held = held_by(rest);
    if (held.size() < held_.size()) return false;
    names_ = std::move(rest);
    held_ = std::move(held);
    return true;
  }

  Host& tool_;
  ir_type& ir_;
  std::string listed_text_;
  name_list listed_;
  const pass_probe<Host>& probe_;
  std::map<std::string, std::size_t> counts_;
  set_of<ir_type, op> free_anyway_;
  name_set names_;
  op_list<Host> held_;
  int probes_ = 0;
};

/// Finds none unless the pass is reporting, and `pure` could be honoured.
template <host Host>
held_ops<Host> find_held_ops(Host& tool, const settings& options, probe_gives answer,
                             const pass_probe<Host>& probe) {
  return options.is_reporting() ? held_op_search<Host>{tool, options, probe}.run(answer) : held_ops<Host>{};
}

/// As `explain`, but one remark, the last, stands for all the ops that are held for want of a description.
template <host Host>
void explain_with_held_ops(Host& tool, const settings& options, const std::string& prefix,
                           std::vector<refusal_t<ir_t<Host>>> refusals, const pass_probe<Host>& probe) {
  const held_ops<Host> held = detail::find_held_ops(tool, options, probe_gives::ops, probe);
  set_of<ir_t<Host>, op_t<ir_t<Host>>> covered;
  for (const auto op : held.ops) covered.insert(op);
  std::erase_if(refusals, [&](const auto& refused) { return refused.op && covered.contains(*refused.op); });
  detail::explain(tool, options, prefix, refusals);
  if (covered.empty()) return;
  const std::string subject =
      covered.size() == 1 ? "this op is" : "this op and " + std::to_string(covered.size() - 1) + " more are";
  tool.remark(held.ops.front(), prefix + ": " + subject + " held " + held.cause());
}

}  // namespace regraft::passes::detail
