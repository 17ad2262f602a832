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

#include <regraft/analysis/plan_buffers.hpp>
#include <regraft/ir/attributes.hpp>
#include <regraft/passes/detail/memory/outputs.hpp>

namespace regraft::passes::detail {

/// If the program has allocations, those are its buffers. Otherwise it is a program of values, and every
/// result but a constant is one.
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
  static constexpr std::string_view fixed_attribute = "regraft.fixed_offset";

 public:
  plan_buffers_pass(Host& tool, const settings& options)
      : tool_(tool), ir_(tool.ir()), options_(options), outputs_(tool, options) {}

  /// Every function is planned before the first is edited.
  void run() {
    const std::optional<std::uint64_t> alignment = detail::checked_alignment(tool_, options_);
    if (!alignment || !outputs_.check()) return;
    sizes_.emplace(tool_, options_);
    if (!find_buffers()) return;
    arena_options wishes{.alignment = *alignment,
                         .effort = options_.number("effort"),
                         .progress = outputs_.progress("packing buffers")};
    for (std::uint32_t space = 0; space < spaces_.size() && options_.number("capacity"); ++space)
      wishes.capacities[space] = *options_.number("capacity");
    for (const region body : regraft::detail::bodies_under(ir_, whole_program)) plan(body, wishes);
    outputs_.end_progress();
    if (!std::ranges::all_of(plans_, [&](const planned& each) { return check_input(each); })) return;
    warn_of_unplaced();
    if (!write_outputs(*alignment)) return;
    bool fits = true;
    for (const planned& each : plans_) fits = report_arenas(each) && fits;
    if (fits && has_allocations_) set_offsets();
  }

 private:
  enum class obstacle : std::uint8_t { none, unknown_size, inexact_size, several_alive };

  struct wanted_buffer {
    buffer_constraints constraints;
    obstacle unplaced = obstacle::none;
    std::optional<std::size_t> number = std::nullopt;  // In its function's plan, unless it takes no bytes.
    std::optional<std::uint64_t> offset = std::nullopt;
  };

  struct planned {
    region body;
    buffer_plan<ir_type> plan;
    std::vector<value> owners;
  };

  bool is_allocation(value v) { return traits::storage_of(ir_, v).kind == storage_kind::allocation; }

  /// False, after an error, if a fixed offset is no number.
  bool find_buffers() {
    std::vector<value> results;
    regraft::walk(ir_, whole_program, [&](op o) {
      for (const value result : ir_.results(o)) {
        if (!traits::is_ambient(ir_, result) && !traits::is_constant(ir_, o)) results.push_back(result);
      }
    });
    has_allocations_ = std::ranges::any_of(results, [&](value v) { return is_allocation(v); });
    return std::ranges::all_of(results, [&](value v) {
      const storage_kind kind = traits::storage_of(ir_, v).kind;
      return kind != (has_allocations_ ? storage_kind::allocation : storage_kind::unknown) || add_buffer(v);
    });
  }

  bool add_buffer(value owner) {
    const allocation_facts facts =
        has_allocations_ ? traits::allocation_info(ir_, owner) : allocation_facts{};
    if (std::ranges::count(spaces_, facts.memory_space) == 0) spaces_.push_back(facts.memory_space);
    wanted_buffer& wanted = wanted_[owner];
    wanted.constraints.alignment = facts.alignment;
    wanted.constraints.space =
        static_cast<std::uint32_t>(std::ranges::find(spaces_, facts.memory_space) - spaces_.begin());
    if (!facts.has_exact_size) wanted.unplaced = obstacle::inexact_size;
    if (sizes_->is_guessed(owner)) wanted.unplaced = obstacle::unknown_size;

    const op maker = *ir_.defining_op(owner);
    const auto fixed = traits::attribute_value(ir_, maker, fixed_attribute);
    if (!fixed) return true;
    const auto offset = regraft::detail::integer_in(fixed);
    const bool is_valid = offset >= 0 && regraft::detail::has_one_element(ir_.results(maker));
    if (is_valid && wanted.unplaced == obstacle::none) {
      wanted.constraints.offset = static_cast<std::uint64_t>(*offset);
      return true;
    }
    tool_.error(maker, std::string{fixed_attribute} +
                           " must be a whole number from 0 up, on an op that makes one buffer of known size");
    return false;
  }

  void plan(region body, const arena_options& wishes) {
    const std::function<std::size_t(value)> size_of = [this](value v) {
      const wanted_buffer* const wanted = wanted_.find(v);
      return wanted != nullptr && wanted->unplaced == obstacle::none ? (*sizes_)(v) : 0;
    };
    planned made{body,
                 regraft::plan_buffers(ir_, body, size_of, {.arena = wishes},
                                       [&](value v) { return wanted_[v].constraints; }),
                 {}};
    const auto& buffers = made.plan.lifetimes.buffers;
    for (std::size_t i = 0; i < buffers.size(); ++i) {
      wanted_buffer& wanted = wanted_[buffers[i].owner];
      wanted.number = i;
      wanted.offset = made.plan.offsets[i];
      if (buffers[i].is_multiple) wanted.unplaced = obstacle::several_alive;
    }
    for (const op o : made.plan.lifetimes.steps) {
      for (const value result : ir_.results(o)) {
        wanted_buffer* const wanted = wanted_.find(result);
        if (wanted == nullptr) continue;
        made.owners.push_back(result);
        if (!wanted->number && wanted->unplaced == obstacle::none)
          wanted->offset = wanted->constraints.offset.value_or(0);
      }
    }
    if (!made.owners.empty()) plans_.push_back(std::move(made));
  }

  bool check_input(const planned& made) {
    const std::optional<arena_error>& error = made.plan.error;
    if (!error) return true;
    tool_.error(
        error->buffer ? ir_.defining_op(made.plan.lifetimes.buffers[*error->buffer].owner) : std::nullopt,
        "cannot plan the buffers: " + std::string{reason(error->fault)});
    return false;
  }

  /// The scalars in the body of a kernel are no buffers to anyone, so those pass in silence.
  void warn_of_unplaced() {
    std::vector<value> unsized;
    for (const value owner : wanted_.keys().keys()) {
      const obstacle cause = wanted_[owner].unplaced;
      if (cause == obstacle::unknown_size) unsized.push_back(owner);
      if (cause == obstacle::inexact_size)
        detail::warn(tool_, ir_.defining_op(owner),
                     "it gets no offset: the bytes that it needs depend on the target");
      if (cause == obstacle::several_alive && has_allocations_)
        detail::warn(tool_, ir_.defining_op(owner),
                     "it gets no offset: " + std::string{reason(refusal_kind::several_alive)});
    }
    if (!unsized.empty())
      detail::warn(tool_, ir_.defining_op(unsized.front()),
                   "some buffers get no offset: " + sizes_->doubt(unsized));
  }

  std::string title_of(const planned& made, const arena& which) {
    const std::string& space = spaces_[which.space];
    return outputs_.title_of(made.body) + (space.empty() ? "" : " in memory space " + space);
  }

  /// In a program of values the remark is the only result that needs no option. False if an arena is too
  /// large.
  bool report_arenas(const planned& made) {
    for (const arena& each : made.plan.arenas) {
      const std::string text = "the arena of " + title_of(made, each) + " takes " +
                               std::to_string(each.size) + " bytes, and the lower bound is " +
                               std::to_string(each.lower_bound);
      if (!each.fits) {
        tool_.error(outputs_.place_of(made.body), text + "; the capacity is " + options_.text("capacity"));
      } else if (options_.is_reporting() || !has_allocations_) {
        tool_.remark(outputs_.place_of(made.body), text);
      }
    }
    return std::ranges::all_of(made.plan.arenas, &arena::fits);
  }

  /// An offset from an earlier plan must not outlive it.
  void set_offsets() {
    for (const value owner : wanted_.keys().keys()) {
      const op maker = *ir_.defining_op(owner);
      if (!regraft::detail::has_one_element(ir_.results(maker))) continue;
      if (const auto offset = wanted_[owner].offset) {
        traits::set_integer_attribute(ir_, maker, offset_attribute, static_cast<std::int64_t>(*offset));
      } else if constexpr (attribute_ir<ir_type>) {
        if (traits::attribute_value(ir_, maker, offset_attribute))
          ir_.remove_attribute(maker, offset_attribute);
      }
    }
  }

  bool write_outputs(std::uint64_t alignment) {
    json_value::list functions;
    std::vector<memory_chart> charts;
    for (const planned& each : plans_) {
      if (outputs_.wants("json")) functions.push_back(function_entry(each));
      if (outputs_.wants("svg")) add_charts(each, charts);
    }
    return outputs_.write(json::object{}
                              .with("version", json::number(version))
                              .with("alignment", json::number(alignment))
                              .with("functions", {std::move(functions)}),
                          std::move(charts));
  }

  json_value function_entry(const planned& made) {
    const op_order<ir_type> steps{made.plan.lifetimes.steps};
    const auto arena_entry = [&](const arena& each) -> json_value {
      return json::object{}
          .with("space", json::text_or_null(spaces_[each.space]))
          .with("size", json::number(each.size))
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
    constexpr std::array causes{"", "unknown_size", "inexact_size", "several_alive"};
    const wanted_buffer& wanted = wanted_[owner];
    const auto* const life = wanted.number ? &made.plan.lifetimes.buffers[*wanted.number] : nullptr;
    return outputs_.value_entry(owner, steps)
        .with("size", sizes_->is_guessed(owner) ? json_value{} : json::number((*sizes_)(owner)))
        .with("space", json::text_or_null(spaces_[wanted.constraints.space]))
        .with("offset", json::number(wanted.offset))
        .with("unplaced", json::text_or_null(causes[static_cast<std::size_t>(wanted.unplaced)]))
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
                      .loads = all.loads});
    for (const arena& each : made.plan.arenas) {
      memory_chart chart{.title = "Arena of " + title_of(made, each) + ": " + in_short(each.size),
                         .steps = all.steps.size(),
                         .height = made.plan.arenas.size() == 1 ? height : each.size,
                         .line = each.lower_bound,
                         .line_name = "lower bound"};
      for (const auto& buffer : all.buffers) {
        const wanted_buffer& wanted = wanted_[buffer.owner];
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
  std::optional<value_sizes<Host>> sizes_;
  bool has_allocations_ = false;
  std::vector<std::string> spaces_;
  map_of<ir_type, value, wanted_buffer> wanted_;
  std::vector<planned> plans_;
};

template <host Host>
void add_plan_buffers_pass(pass_list<Host>& list) {
  if constexpr (takes_memory_passes<Host>) {
    list.push_back(
        {"regraft-plan-buffers",
         "Give each buffer an offset in an arena of its function",
         {alignment_option,
          {"capacity", option_kind::number, "", "The most bytes that an arena may take"},
          effort_option,
          dim_option,
          {"json", option_kind::text, "", "A file for the plan"},
          {"svg", option_kind::text, "", "A file for a picture of memory over time, and of the arenas"}},
         [](Host& tool, const settings& options) { plan_buffers_pass<Host>{tool, options}.run(); }});
  }
}

}  // namespace regraft::passes::detail
