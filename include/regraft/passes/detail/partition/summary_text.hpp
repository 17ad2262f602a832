// Puts the summary of a plan into words.
#pragma once

#include <algorithm>
#include <cstddef>
#include <span>
#include <string>
#include <vector>

#include <regraft/passes/detail/partition/plan_summary.hpp>
#include <regraft/passes/detail/reporting.hpp>

namespace regraft::passes::detail {

using regraft::detail::counted;

/// It fits one screen, whatever the size of the program.
class summary_writer {
 public:
  explicit summary_writer(const plan_summary& summary) : summary_(summary) {}

  std::string write() {
    text_ = "summary: " + counted(summary_.groups, "group") + " with " + std::to_string(summary_.grouped_ops);
    text_.append(" of ").append(counted(summary_.grouped_ops + summary_.left_out_ops, "op"));
    if (summary_.groups > 1) write_bound();
    write_backends();
    if (!summary_.doubt.empty()) line().append(summary_.doubt);
    for (const left_out_totals& each : summary_.left_out) write_left_out(each);
    write_savings();
    write_untried();
    return text_;
  }

 private:
  static constexpr std::size_t most_rows = 10;

  std::string& line() { return text_.append("\n  "); }

  void write_bound() {
    const std::size_t fewest = summary_.groups_if_unrelated.value_or(summary_.groups);
    if (summary_.lower_bound == summary_.groups) {
      line().append("no plan for these ops has fewer groups");
      return;
    }
    if (summary_.groups_if_unrelated) {
      line()
          .append("with the option 'unrelated' there would ")
          .append(fewest == summary_.groups ? "still be " : "be ");
      text_.append(std::to_string(fewest));
      if (summary_.lower_bound == fewest) text_.append(", the fewest possible");
    }
    if (summary_.lower_bound && summary_.lower_bound != fewest)
      line().append("no plan for these ops has fewer than ").append(counted(*summary_.lower_bound, "group"));
  }

  void write_backends() {
    const std::span all{summary_.backends};
    for (const backend_totals& each : all.first(std::min(all.size(), most_rows))) {
      if (each.name.empty() && all.size() == 1) {
        line().append("at their boundaries: ");
      } else {
        line().append(each.name.empty() ? "with no key" : "on " + detail::in_quotes(each.name)).append(": ");
        text_.append(counted(each.groups, "group"));
        if (each.groups == 0) continue;
        text_.append(" with ").append(counted(each.ops, "op")).append("; ");
      }
      text_.append(each.moved.in.text()).append(" in, ").append(each.moved.out.text()).append(" out");
      if (each.moved.weights.values > 0)
        text_.append(", and ").append(each.moved.weights.text()).append(" of weights and constants");
    }
    if (all.size() > most_rows) line().append("and ").append(counted(all.size() - most_rows, "more key"));
  }

  void write_left_out(const left_out_totals& totals) {
    line().append(counted(totals.ops, "op")).append(" left out (").append(reason(totals.kind)).append(")");
    std::vector<std::string> kinds;
    kinds.reserve(totals.names.size());
    for (const auto& [name, count] : totals.names)
      kinds.push_back(std::to_string(count) + ' ' + detail::in_quotes(name));
    if (!kinds.empty()) text_.append(": ").append(detail::in_words(kinds));
  }

  void write_savings() {
    const std::span all{summary_.savings};
    if (summary_.tried == 0) return;
    if (all.empty()) {
      line().append("no support for more kinds of op was found to save a group");
    } else if (all.front().op_names.size() > 1) {
      line().append("no one kind of op was found to save a group, but support for these together would save");
    } else {
      line().append("support for one more kind of op would save");
    }
    for (const saving& each : all.first(std::min(all.size(), most_rows))) {
      std::vector<std::string> names(each.op_names.size());
      std::ranges::transform(each.op_names, names.begin(), detail::in_quotes);
      line()
          .append("  ")
          .append(counted(each.groups_saved, "group"))
          .append(": ")
          .append(detail::in_words(names));
      if (!each.backend.empty()) text_.append(" on ").append(detail::in_quotes(each.backend));
      text_.append(" (").append(counted(each.ops, "op")).append(")");
    }
    if (all.size() > most_rows)
      line().append("  and ").append(std::to_string(all.size() - most_rows)).append(" more");
  }

  void write_untried() {
    if (summary_.untried == 0) return;
    line().append("to save time, ");
    if (summary_.tried == 0) {
      text_.append("support for more kinds of op was not tried");
    } else {
      text_.append("only the likeliest ").append(std::to_string(summary_.tried)).append(" of ");
      text_.append(std::to_string(summary_.tried + summary_.untried));
      text_.append(summary_.tried == 1 ? " was tried" : " were tried");
    }
    if (summary_.could_try_more) text_.append("; the option 'summary' tries more");
  }

  const plan_summary& summary_;
  std::string text_;
};

}  // namespace regraft::passes::detail
