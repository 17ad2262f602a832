// The command that says, for each input of a model, what must be known of it at compile time and why.
#pragma once

#include <onnx/onnx_pb.h>

#include <cstddef>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <regraft/adapters/onnx/adapter.hpp>
#include <regraft/analysis/propagate_constraints.hpp>
#include <regraft/passes/pass.hpp>
#include <regraft/rules/onnx.hpp>

#include "onnx-tool/host.hpp"

namespace regraft::onnx_tool {

/// Only the main graph's outputs are asked for: local functions are not called from outside.
class constraint_host : public onnx_host {
  using value = onnx_adapter::value;

 public:
  constraint_host(onnx_adapter& adapter, const onnx::ModelProto& model, driver::tool_files& files,
                  outcome& result)
      : onnx_host(adapter, model, files, result),
        graph_(model.graph()),
        main_(adapter.main_graph()),
        can_override_(model.ir_version() >= 4),
        output_(result.output) {}

  void list_inputs(const passes::settings& options) {
    const auto level = parse_constraint(options.text("results"));
    if (!level) {
      return error(std::nullopt,
                   "option 'results' takes rank, shape or value, not '" + options.text("results") + "'");
    }
    propagate(*level, options.flag("resolve"));
    if (report_.error) return error(report_.error->op, "constraints cannot be followed through it");
    std::set<std::pair<std::string_view, rule_gap>> said;
    for (const auto& [node, gap] : report_.assumptions) {
      const std::string_view name = onnx_adapter::op_name(node);
      if (said.emplace(name, gap).second) warning(node, describe(gap, name));
    }
    output_.append("To fix the ")
        .append(to_string(*level))
        .append(" of every output, this must be known of each input");
    output_.append(options.flag("resolve") ? ", beyond its declared type:\n" : ":\n");
    std::set<std::string_view> stored;
    for (const auto& tensor : graph_.initializer()) stored.insert(tensor.name());
    for (const auto& sparse : graph_.sparse_initializer()) stored.insert(sparse.values().name());
    for (const value input : first(onnx_adapter::arguments(main_), graph_.input_size())) {
      const bool has_default = stored.contains(onnx_adapter::name_of(input));
      if (!has_default || can_override_) print(input, has_default, options.flag("explain"));
    }
  }

 private:
  static std::span<const value> first(std::span<const value> values, int count) {
    return values.first(static_cast<std::size_t>(count));
  }

  void propagate(constraint level, bool resolve) {
    constraint_table rules;
    add_onnx_rules(rules);
    for (const value result : first(onnx_adapter::outputs(main_), graph_.output_size()))
      known_.set(result, level);
    report_ = propagate_constraints(ir(), rules, known_,
                                    {.resolve = resolve,
                                     .keep_causes = true,
                                     .is_scalar = [this, resolve](value v) { return is_scalar(v, resolve); },
                                     .trust_types = resolve});
  }

  /// A runtime enforces the types of the model's inputs. Any other that is declared may be stale.
  bool is_scalar(value v, bool trust_types) {
    if (v == nullptr) return false;
    const auto node = ir().defining_op(v);
    if (onnx_adapter::has_rank(v) && (trust_types || (!node && ir().defining_block(v) == main_)))
      return onnx_adapter::type_of(v)->tensor_type().shape().dim().empty();
    if (!node || !onnx_adapter::is_constant(*node)) return false;
    for (const auto& attribute : onnx_adapter::node_of(*node).attribute()) {
      if (attribute.name() == "value") return attribute.t().dims().empty();
      if (attribute.name() == "value_float" || attribute.name() == "value_int") return true;
    }
    return false;
  }

  void print(value input, bool has_default, bool in_full) {
    output_.append(onnx_adapter::name_of(input)).append(": ").append(to_string(known_.at(input)));
    output_.append(has_default ? " (if its initializer is overridden)\n" : "\n");
    if (known_.at(input) != constraint::none)
      output_.append("  ").append(reason(input, in_full)).append("\n");
  }

  /// In short, it names the first user, the last, and each step that changes the level.
  std::string reason(value input, bool in_full) {
    const auto chain = report_.why(input);
    if (chain.size() < 2) return "it is an output";
    std::vector<std::string> steps;
    for (std::size_t i = 1; i < chain.size(); ++i) {
      const bool is_last = i + 1 == chain.size();
      if (in_full || i == 1 || is_last || chain[i].fact != chain[i - 1].fact)
        steps.push_back(step_text(chain[i].value, chain[i].fact, is_last));
    }
    constexpr std::ptrdiff_t at_each_end = 2;
    if (!in_full && std::ssize(steps) > (2 * at_each_end) + 1)
      steps.insert(steps.erase(steps.begin() + at_each_end, steps.end() - at_each_end), "...");
    std::string text;
    for (const std::string& step : steps) text.append(text.empty() ? "for " : ", then ").append(step);
    return text;
  }

  std::string step_text(value v, constraint level, bool is_output) {
    std::string text =
        std::string{"the "}.append(to_string(level)).append(is_output ? " of output '" : " of '");
    text.append(onnx_adapter::name_of(v)).append("'");
    const auto node = ir().defining_op(v);
    return text.append(" (")
        .append(node ? onnx_adapter::op_name(*node) : "an input of a function or subgraph")
        .append(")");
  }

  const onnx::GraphProto& graph_;
  onnx_adapter::block main_;
  bool can_override_;  // Before IR version 4 every initializer had to be listed as an input.
  std::string& output_;
  constraint_map_t<ir_type> known_;
  constraint_report<ir_type> report_;
};

inline passes::pass<constraint_host> constraints_pass() {
  using enum passes::option_kind;
  passes::pass<constraint_host> made{
      "constraints",
      "Say which inputs' ranks, shapes and values must be known at compile time",
      {{"results", text, "shape", "What must be known of every output: rank, shape or value"},
       {"resolve", flag, "false", "Trust declared types, and drop each constraint that one meets"}},
      [](constraint_host& host, const passes::settings& options) { host.list_inputs(options); }};
  std::erase_if(made.options, [](const passes::option& option) { return option.name == "dry-run"; });
  for (passes::option& option : made.options) {
    if (option.name == "explain") option.help = "Give every step of each reason";
  }
  return made;
}

}  // namespace regraft::onnx_tool
