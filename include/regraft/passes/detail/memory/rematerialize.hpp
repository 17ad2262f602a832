// The pass regraft-rematerialize.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include <range/v3/view/zip.hpp>

#include <regraft/passes/detail/memory/outputs.hpp>
#include <regraft/transform/rematerialize.hpp>

namespace regraft::passes::detail {

template <host Host>
  requires rewritable_ir<ir_t<Host>>
class rematerialize_pass {
  using ir_type = ir_t<Host>;
  using op = op_t<ir_type>;
  using value = value_t<ir_type>;
  using region = region_t<ir_type>;
  using traits = ir_traits<ir_type>;
  using function_result = typename rematerialize_report<ir_type>::function_result;

  /// It rises when a field of the JSON file goes or changes its meaning, and not when one is added.
  static constexpr std::uint64_t version = 1;

 public:
  rematerialize_pass(Host& tool, const settings& options)
      : tool_(tool),
        ir_(tool.ir()),
        options_(options),
        outputs_(tool, options),
        budget_(bytes_of(options, "budget")) {}

  void run() {
    if (!check_options()) return;
    sizes_.emplace(tool_, options_, sized_values::results_and_arguments);
    if (!read_costs() || !check_guesses()) return;
    const bool describes = outputs_.wants("json") || outputs_.wants("svg") || options_.is_reporting();
    if (describes) measure_before();
    report_ = regraft::rematerialize(ir_, whole_program, size_of(), [this](op o) { return costs_[o]; },
                                     {.budget = budget_,
                                      .accept_best = options_.text("if-over") == "best",
                                      .effort = options_.number("effort"),
                                      .progress = outputs_.progress("rematerialising")});
    outputs_.end_progress();
    if (options_.flag("mark")) regraft::mark_copies(ir_, report_);
    if (describes) describe();
    for (const function_result& each : report_.functions) {
      if (each.peak > budget_) refuse(each);
    }
    detail::explain(tool_, options_, "over the budget", report_.refusals);
  }

 private:
  struct function_before {
    storage_lifetimes<ir_type> lifetimes;
    std::uint64_t cost = 0;
  };

  bool fail(std::optional<op> at, const std::string& text) {
    tool_.error(at, text);
    return false;
  }

  bool check_options() {
    const std::string& choice = options_.text("if-over");
    if (!options_.number("budget"))
      return fail(std::nullopt, "option 'budget' is needed: the most bytes that may be alive");
    if (choice != "keep" && choice != "best" && choice != "fail")
      return fail(std::nullopt,
                  "option 'if-over' takes keep, best or fail, not " + detail::in_quotes(choice));
    if (options_.flag("mark") && !supplies::set_integer_attribute<ir_type>)
      return fail(std::nullopt, "option 'mark' needs an adapter that supplies set_integer_attribute");
    return outputs_.check();
  }

  /// Inner ops first, since an estimate includes them.
  bool read_costs() {
    const std::string& name = options_.text("cost");
    std::optional<op> at_fault;
    std::optional<op> estimated;
    regraft::walk_post_order(ir_, whole_program, [&](op o) {
      const auto given = name.empty() ? std::nullopt : traits::attribute_value(ir_, o, name);
      const std::int64_t number = regraft::detail::integer_in(given).value_or(-1);
      if (given && number < 0 && !at_fault) at_fault = o;
      const bool counts_bytes = name.empty() || computes(o);
      if (!given && !name.empty() && !estimated && counts_bytes && !is_in_priced_op(o, name)) estimated = o;
      const std::uint64_t cost = given ? static_cast<std::uint64_t>(number) : estimate(o, counts_bytes);
      costs_[o] = cost;
    });
    if (at_fault)
      return fail(at_fault,
                  "option 'cost': its " + detail::in_quotes(name) + " is not a whole number from 0 up");
    if (estimated) {
      detail::warn(tool_, estimated,
                   "option 'cost': this op has no attribute " + detail::in_quotes(name) +
                       ", and each such op costs the bytes that it touches");
    }
    return true;
  }

  /// Users give no cost for a constant or a return. An estimate in bytes for those would swamp costs that are
  /// given in another unit.
  bool computes(op o) { return !regraft::detail::is_empty(ir_.results(o)) && !traits::is_constant(ir_, o); }

  bool is_in_priced_op(op o, const std::string& name) {
    const std::optional<op> parent = ir_.parent_op(regraft::region_of_op(ir_, o));
    return parent && traits::attribute_value(ir_, *parent, name);
  }

  /// The bytes that the op reads and writes, and the costs of the ops inside it.
  std::uint64_t estimate(op o, bool counts_bytes) {
    constexpr std::uint64_t assumed_trips = 64;
    std::uint64_t sum = 0;
    const auto add = [&](std::uint64_t more) { sum += std::min(more, ~sum); };
    if (counts_bytes) {
      for (const value operand : ir_.operands(o)) add((*sizes_)(operand));
      for (const value result : ir_.results(o)) add((*sizes_)(result));
    }
    for (const region r : ir_.regions(o)) {
      const std::uint64_t trips = is_loop(traits::region_info(ir_, r).runs) ? assumed_trips : 1;
      add(std::min(cost_of(r), ~std::uint64_t{0} / trips) * trips);
    }
    return sum;
  }

  std::uint64_t cost_of(region r) {
    std::uint64_t sum = 0;
    for (const block_t<ir_type> b : traits::blocks(ir_, r)) {
      for (const op o : ir_.ops(b)) sum += std::min(costs_[o], ~sum);
    }
    return sum;
  }

  /// A build that must fail over the budget must not pass because a dimension was left unbound.
  bool check_guesses() {
    auto guessed = regraft::to_vector<value>(sizes_->guessed());
    std::erase_if(guessed, [&](value v) { return !ir_.defining_op(v); });
    if (guessed.empty()) return true;
    const std::string text = "the peak rests on guesses: " + sizes_->doubt(guessed);
    if (options_.text("if-over") == "fail" && sizes_->has_unbound_dimension())
      return fail(std::nullopt, text);
    detail::warn(tool_, std::nullopt, text);
    return true;
  }

  std::function<std::size_t(value)> size_of() {
    return [this](value v) {
      const std::size_t* const copied = copied_sizes_.find(v);
      return copied != nullptr ? *copied : (*sizes_)(v);
    };
  }

  void measure_before() {
    for (const region body : regraft::detail::bodies_under(ir_, whole_program)) {
      before_[body] = {regraft::lifetimes(ir_, body, size_of()), cost_of(body)};
    }
  }

  std::vector<value> results_under(op top) {
    std::vector<value> all;
    for (const op each : regraft::detail::ops_of_nest(ir_, top)) {
      for (const value result : ir_.results(each)) all.push_back(result);
    }
    return all;
  }

  void describe() {
    for (const auto& each : report_.copies) {
      const std::vector<value> originals = results_under(each.original);
      const std::vector<value> copies = results_under(each.copy);
      for (const auto [original, copy] : ranges::views::zip(originals, copies)) {
        const std::size_t size = size_of()(original);
        copied_sizes_[copy] = size;
      }
      originals_[each.copy] = each.original;
      if (options_.is_reporting()) tool_.remark(each.original, "computed again");
    }
    json_value::list functions;
    std::vector<memory_chart> charts;
    for (const function_result& each : report_.functions) {
      const storage_lifetimes<ir_type> now = regraft::lifetimes(ir_, each.body, size_of());
      if (options_.is_reporting()) remark_on(each);
      functions.push_back(function_entry(each, now));
      if (each.peak_before > budget_ || (report_.fits && report_.reordered.empty()))
        add_charts(each, now, charts);
    }
    outputs_.write(json::object{}
                       .with("version", json::number(version))
                       .with("budget", json::number(budget_))
                       .with("fits", {report_.fits})
                       .with("edited", {!report_.reordered.empty()})
                       .with("functions", {std::move(functions)}),
                   std::move(charts));
  }

  void remark_on(const function_result& result) {
    const bool is_applied = report_.fits || options_.text("if-over") == "best";
    tool_.remark(outputs_.place_of(result.body),
                 "peak memory of " + outputs_.title_of(result.body) + ": " +
                     std::to_string(result.peak_before) + " bytes before, " + std::to_string(result.peak) +
                     (is_applied ? " after" : " at best") + ", for " + extra_cost_of(result));
  }

  std::string extra_cost_of(const function_result& result) {
    const double share = static_cast<double>(result.extra_cost) /
                         static_cast<double>(std::max<std::uint64_t>(before_[result.body].cost, 1));
    const auto hundredths = static_cast<std::uint64_t>(std::llround(share * 10'000));
    return std::to_string(hundredths / 100) + "." + std::to_string(100 + (hundredths % 100)).substr(1) +
           "% more cost";
  }

  json_value function_entry(const function_result& result, const storage_lifetimes<ir_type>& now) {
    const op_order<ir_type> steps{now.steps};
    json_value::list copies;
    for (const op o : now.steps) {
      const op* const original = originals_.find(o);
      if (original == nullptr) continue;
      copies.push_back(json::object{}
                           .with("op", json::text(traits::op_name(ir_, o)))
                           .with("step", json::number(steps.find(o)))
                           .with("original_step", json::number(steps.find(*original)))
                           .with("cost", json::number(costs_[*original])));
    }
    const auto sized_entry = [&](value v) -> json_value {
      return outputs_.value_entry(v, steps).with("size", json::number((*sizes_)(v)));
    };
    return json::object{}
        .with("name", json::text_or_null(outputs_.name_of(result.body)))
        .with("peak_before", json::number(result.peak_before))
        .with("peak", json::number(result.peak))
        .with("cost_before", json::number(before_[result.body].cost))
        .with("extra_cost", json::number(result.extra_cost))
        .with("copies", {std::move(copies)})
        .with("at_peak", json::list(result.at_peak, sized_entry));
  }

  /// Both panels have one scale.
  void add_charts(const function_result& result, const storage_lifetimes<ir_type>& now,
                  std::vector<memory_chart>& charts) {
    const storage_lifetimes<ir_type>& old = before_[result.body].lifetimes;
    const auto add = [&](const storage_lifetimes<ir_type>& drawn, const std::string& when,
                         const std::string& more) {
      charts.push_back({.title = "Memory of " + outputs_.title_of(result.body) + when + ": peak " +
                                 in_short(drawn.peak) + more,
                        .steps = drawn.steps.size(),
                        .height = std::max(old.peak, now.peak),
                        .loads = drawn.live_bytes,
                        .line = budget_ / 2 <= old.peak ? std::optional{budget_} : std::nullopt,
                        .line_name = "budget"});
    };
    if (now.steps == old.steps) return add(old, ", unchanged", "");
    add(old, " before", "");
    add(now, " after", ", " + extra_cost_of(result));
  }

  void refuse(const function_result& result) {
    std::vector<std::string> values;
    std::vector<std::string> undescribed;
    std::size_t rest = result.peak;
    for (const value v : result.at_peak) {
      rest -= std::min(rest, (*sizes_)(v));
      values.push_back(detail::in_quotes(outputs_.label_of(v)) + " (" + std::to_string((*sizes_)(v)) + " B)");
      const op maker = *ir_.defining_op(v);
      std::string name = detail::in_quotes(traits::purity_name(ir_, maker));
      if (!traits::is_described(ir_, maker) && std::ranges::count(undescribed, name) == 0)
        undescribed.push_back(std::move(name));
    }
    if (rest != 0) values.push_back("values that other blocks keep alive (" + std::to_string(rest) + " B)");
    const std::string& choice = options_.text("if-over");
    std::string text = outputs_.title_of(result.body) + " does not fit in " + std::to_string(budget_) +
                       " bytes: the best peak found is " + std::to_string(result.peak) + ", made by " +
                       detail::in_words(values);
    if (!undescribed.empty())
      text += "; nothing describes " + detail::in_words(undescribed) +
              ", so add the option pure=NAME for each that has no effects";
    if (options_.given("effort")) text += "; a higher effort may do better";
    if (choice == "keep" && report_.reordered.empty()) text += "; nothing was changed";
    if (choice != "fail" && result.peak < result.peak_before)
      text += choice == "best" ? "; this plan was applied" : ", and if-over=best would apply this plan";
    if (choice == "fail") return tool_.error(outputs_.place_of(result.body), text);
    detail::warn(tool_, outputs_.place_of(result.body), text);
  }

  Host& tool_;
  ir_type& ir_;
  const settings& options_;
  memory_outputs<Host> outputs_;
  std::size_t budget_;
  std::optional<value_sizes<Host>> sizes_;
  map_of<ir_type, value, std::size_t> copied_sizes_;
  map_of<ir_type, op, std::uint64_t> costs_;
  map_of<ir_type, op, op> originals_;
  map_of<ir_type, region, function_before> before_;
  rematerialize_report<ir_type> report_;
};

template <host Host>
void add_rematerialize_pass(pass_list<Host>& list) {
  if constexpr (takes_memory_passes<Host> && rewritable_ir<ir_t<Host>>) {
    list.push_back(
        {"regraft-rematerialize",
         "Reorder ops and compute values again, until the peak memory of each function fits a budget",
         {{"budget", option_kind::number, "", "The most bytes that may be alive at once, as in 8GB",
           option_subject::bytes},
          {"cost", option_kind::text, "",
           "An integer attribute with each op's cost; else the bytes that it touches"},
          {"if-over", option_kind::text, "keep",
           "For a budget out of reach: keep the program, take the best, or fail"},
          {"mark", option_kind::flag, "false", "Give each copy a number regraft.copy, so that cse keeps it"},
          effort_option,
          dim_option,
          {"json", option_kind::text, "", "A file for the report"},
          {"svg", option_kind::text, "", "A file for a picture of memory over time"}},
         [](Host& tool, const settings& options) { rematerialize_pass<Host>{tool, options}.run(); }});
  }
}

}  // namespace regraft::passes::detail
