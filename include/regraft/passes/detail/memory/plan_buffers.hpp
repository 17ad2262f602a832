// The pass regraft-plan-buffers.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <regraft/ir/attributes.hpp>
#include <regraft/passes/detail/memory/buffer_table.hpp>
#include <regraft/passes/detail/memory/outputs.hpp>

namespace regraft::passes::detail {

template <host Host>
class plan_buffers_pass {
  using ir_type = ir_t<Host>;
  using op = op_t<ir_type>;
  using value = value_t<ir_type>;
  using region = region_t<ir_type>;
  using traits = ir_traits<ir_type>;

  /// It rises when a field of the JSON file goes or changes its meaning, and not when one is added.
  static constexpr std::uint64_t version = 1;
  static constexpr std::string_view offset_attribute = "regraft.offset";

 public:
  plan_buffers_pass(Host& tool, const settings& options)
      : tool_(tool), ir_(tool.ir()), options_(options), outputs_(tool, options), table_(tool, options) {}

  /// Every function is planned before the first is edited.
  void run() {
    const std::optional<std::uint64_t> alignment = detail::checked_alignment(tool_, options_);
    if (!alignment || !outputs_.check()) return;
    for (const region body : regraft::detail::bodies_under(ir_, whole_program)) {
      if (!plan(body, *alignment)) return;
    }
    if (!write_outputs()) return;
    bool fits = true;
    for (const planned& each : plans_) fits = report(each) && fits;
    if (!fits) return;
    for (const planned& each : plans_) set_offsets(each);
  }

 private:
  struct planned {
    region body;
    std::vector<value> owners;
    buffer_plan<ir_type> plan;
  };

  /// False after an error.
  bool plan(region body, std::uint64_t alignment) {
    std::optional<std::vector<value>> owners = table_.read(body);
    if (!owners || owners->empty()) return owners.has_value();
    buffer_plan_options wishes{.arena = {.alignment = alignment,
                                         .effort = options_.number("effort"),
                                         .progress = outputs_.progress("packing buffers")},
                               .lifetimes = {.count_arguments = true}};
    for (std::uint32_t space = 0; space < table_.spaces().size() && options_.number("capacity"); ++space)
      wishes.arena.capacities[space] = *options_.number("capacity");
    const std::function<std::size_t(value)> size_of = [this](value v) { return table_.bytes_to_place(v); };
    buffer_plan<ir_type> made =
        regraft::plan_buffers(ir_, body, size_of, wishes, [this](value v) { return table_[v].constraints; });
    outputs_.end_progress();
    if (const std::optional<arena_error>& error = made.error) {
      tool_.error(error->buffer ? outputs_.op_of(made.lifetimes.buffers[*error->buffer].owner) : std::nullopt,
                  "cannot plan the buffers: " + std::string{reason(error->fault)});
      return false;
    }
    table_.note_plan(*owners, made);
    plans_.push_back({body, std::move(*owners), std::move(made)});
    return true;
  }

  /// Warns of buffers without an offset, and returns how many there are. A tensor as small as one number, in
  /// the body of a kernel, is assumed to lie in a register and gets no warning.
  std::size_t warn_of_unplaced(const planned& made) {
    constexpr std::size_t largest_number = 16;
    std::vector<value> unsized;
    std::size_t others = 0;
    for (const value owner : made.owners) {
      const auto& each = table_[owner];
      if (each.cause == unplaced::unknown_size) unsized.push_back(owner);
      const bool several_alive =
          each.cause == unplaced::several_alive && (each.is_allocation || each.size > largest_number);
      if (!several_alive && each.cause != unplaced::not_placeable) continue;
      ++others;
      std::string_view cause = each.is_allocation
                                   ? "its size depends on the target or a layout, or it is reallocated"
                                   : "other code allocates it";
      if (several_alive) cause = reason(refusal_kind::several_alive);
      detail::warn(tool_, outputs_.op_of(owner), "this op's buffer gets no offset: " + std::string{cause});
    }
    if (!unsized.empty())
      detail::warn(tool_, outputs_.op_of(unsized.front()),
                   "some buffers get no offset: " + table_.sizes().doubt(unsized));
    return others + unsized.size();
  }

  void warn_of_returned(const planned& made) {
    for (const value owner : made.owners) {
      if (!table_[owner].is_allocation || !table_[owner].offset) continue;
      for (const use_t<ir_type> site : ir_.uses(owner)) {
        if (!site.op || !traits::is_return(ir_, *site.op) ||
            !(regraft::region_of_op(ir_, *site.op) == made.body))
          continue;
        detail::warn(tool_, outputs_.op_of(owner),
                     "this buffer is returned, so each call needs an arena that outlives it");
        break;
      }
    }
  }

  std::string title_of(const planned& made, const arena& which) {
    const std::string& space = table_.spaces()[which.space];
    return outputs_.title_of(made.body) + (space.empty() ? "" : " in memory space " + space);
  }

  /// Where no allocation gets an attribute, the remark is the only result that needs no option. False, after
  /// an error, if the buffers are not known to fit the capacity.
  bool report(const planned& made) {
    const std::optional<op> place = outputs_.place_of(made.body);
    const std::size_t left_out = warn_of_unplaced(made);
    warn_of_returned(made);
    const bool has_marks = std::ranges::any_of(made.owners, [&](value v) { return table_[v].is_allocation; });
    for (const arena& each : made.plan.arenas) {
      const std::string text = "the arena of " + title_of(made, each) + " takes " +
                               std::to_string(each.size) + " bytes, and the lower bound is " +
                               std::to_string(each.lower_bound) +
                               (left_out == 0 ? "" : "; buffers left out: " + std::to_string(left_out));
      if (!each.fits) {
        tool_.error(place, text + "; the capacity is " + std::to_string(bytes_of(options_, "capacity")));
      } else if (options_.is_reporting() || !has_marks) {
        tool_.remark(place, text);
      }
    }
    if (left_out == 0 || !options_.number("capacity"))
      return std::ranges::all_of(made.plan.arenas, &arena::fits);
    tool_.error(place,
                "option 'capacity': some buffers of " + outputs_.title_of(made.body) + " are in no arena");
    return false;
  }

  /// An offset from an earlier plan must not outlive it.
  void set_offsets(const planned& made) {
    for (const value owner : made.owners) {
      const std::optional<op> maker = ir_.defining_op(owner);
      if (!table_[owner].is_allocation || !maker || !regraft::detail::has_one_element(ir_.results(*maker)))
        continue;
      if (const auto offset = table_[owner].offset) {
        traits::set_integer_attribute(ir_, *maker, offset_attribute, static_cast<std::int64_t>(*offset));
      } else if constexpr (attribute_ir<ir_type>) {
        if (traits::attribute_value(ir_, *maker, offset_attribute))
          ir_.remove_attribute(*maker, offset_attribute);
      }
    }
  }

  bool write_outputs() {
    json_value::list functions;
    std::vector<memory_chart> charts;
    for (const planned& each : plans_) {
      if (outputs_.wants("json")) functions.push_back(function_entry(each));
      if (outputs_.wants("svg")) add_charts(each, charts);
    }
    return outputs_.write(
        json::object{}.with("version", json::number(version)).with("functions", {std::move(functions)}),
        std::move(charts));
  }

  json_value function_entry(const planned& made) {
    const op_order<ir_type> steps{made.plan.lifetimes.steps};
    const auto arena_entry = [&](const arena& each) -> json_value {
      return json::object{}
          .with("space", json::text_or_null(table_.spaces()[each.space]))
          .with("size", json::number(each.size))
          .with("alignment", json::number(each.alignment))
          .with("lower_bound", json::number(each.lower_bound))
          .with("fits", {each.fits});
    };
    return json::object{}
        .with("name", json::text_or_null(outputs_.name_of(made.body)))
        .with("peak", json::number(made.plan.lifetimes.peak))
        .with("arenas", json::list(made.plan.arenas, arena_entry))
        .with("buffers",
              json::list(made.owners, [&](value owner) { return buffer_entry(made, owner, steps); }));
  }

  json_value buffer_entry(const planned& made, value owner, const op_order<ir_type>& steps) {
    constexpr std::array causes{"", "unknown_size", "not_placeable", "several_alive"};
    const auto& each = table_[owner];
    const auto* const life = each.number ? &made.plan.lifetimes.buffers[*each.number] : nullptr;
    return outputs_.value_entry(owner, steps)
        .with("size", table_.sizes().is_guessed(owner) ? json_value{} : json::number(each.size))
        .with("space", json::text_or_null(table_.spaces()[each.constraints.space]))
        .with("offset", json::number(each.offset))
        .with("unplaced", json::text_or_null(causes[static_cast<std::size_t>(each.cause)]))
        .with("first", life != nullptr ? json::number(life->first) : json_value{})
        .with("last", life != nullptr ? json::number(life->last) : json_value{})
        .with("escapes", life != nullptr ? json_value{life->escapes} : json_value{});
  }

  void add_charts(const planned& made, std::vector<memory_chart>& charts) {
    const storage_lifetimes<ir_type>& all = made.plan.lifetimes;
    if (made.plan.arenas.empty()) return;
    const std::uint64_t height =
        std::max<std::uint64_t>(all.peak, std::ranges::max(made.plan.arenas, {}, &arena::size).size);
    charts.push_back({.title = "Memory of " + outputs_.title_of(made.body) + ": peak " + in_short(all.peak),
                      .steps = all.steps.size(),
                      .height = height,
                      .loads = all.live_bytes});
    for (const arena& each : made.plan.arenas) {
      memory_chart chart{.title = "Arena of " + title_of(made, each) + ": " + in_short(each.size),
                         .steps = all.steps.size(),
                         .height = made.plan.arenas.size() == 1 ? height : each.size,
                         .line = each.lower_bound,
                         .line_name = "lower bound"};
      for (const auto& buffer : all.buffers) {
        const auto& wanted = table_[buffer.owner];
        if (wanted.offset && wanted.constraints.space == each.space)
          chart.boxes.push_back(
              {outputs_.label_of(buffer.owner), buffer.first, buffer.last, *wanted.offset, buffer.size});
      }
      charts.push_back(std::move(chart));
    }
  }

  Host& tool_;
  ir_type& ir_;
  const settings& options_;
  memory_outputs<Host> outputs_;
  buffer_table<Host> table_;
  std::vector<planned> plans_;
};

template <host Host>
void add_plan_buffers_pass(pass_list<Host>& list) {
  if constexpr (takes_memory_passes<Host>) {
    list.push_back(
        {"regraft-plan-buffers",
         "Give each buffer an offset in an arena of its function",
         {alignment_option,
          {"capacity", option_kind::number, "", "The most bytes that an arena may take, as in 8GB",
           option_subject::bytes},
          effort_option,
          dim_option,
          {"json", option_kind::text, "", "A file for the plan"},
          {"svg", option_kind::text, "", "A file for a picture of memory over time, and of the arenas"}},
         [](Host& tool, const settings& options) { plan_buffers_pass<Host>{tool, options}.run(); }});
  }
}

}  // namespace regraft::passes::detail
