// What the two memory passes share: their options, names for messages, progress, and side outputs.
#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <regraft/analysis/effort.hpp>
#include <regraft/analysis/op_order.hpp>
#include <regraft/passes/detail/json_builder.hpp>
#include <regraft/passes/detail/memory/picture.hpp>
#include <regraft/passes/detail/value_sizes.hpp>

namespace regraft::passes::detail {

template <class Host>
concept takes_memory_passes = has_sizes<Host> && !requires { requires !Host::offers_memory_passes; };

inline constexpr option effort_option{
    "effort", option_kind::number, "",
    "The steps of the search for each function (default: up to a few seconds' worth)"};

template <host Host>
class memory_outputs {
  using ir_type = ir_t<Host>;
  using op = op_t<ir_type>;
  using value = value_t<ir_type>;
  using traits = ir_traits<ir_type>;

 public:
  memory_outputs(Host& tool, const settings& options) : tool_(tool), ir_(tool.ir()), options_(options) {}

  [[nodiscard]] bool wants(std::string_view option) const { return !options_.text(option).empty(); }

  /// False, after an error, if the tool cannot do as the options ask.
  bool check() {
    if (writes_json<Host> || !wants("json")) return true;
    tool_.error(std::nullopt, "option 'json': this tool writes no JSON");
    return false;
  }

  /// It shows such a line as `rematerialising: 40%, 1.5 GiB so far`, until `end_progress`.
  progress_observer progress(std::string_view activity) {
    return [this, activity](const search_progress& now) {
      const std::uint64_t percent = now.steps / ((now.effort / 100) + 1);
      show(std::string{activity} + ": " + std::to_string(percent) + "%, " + in_short(now.bytes) + " so far");
    };
  }
  void end_progress() { show({}); }

  /// Where a message about a function goes.
  std::optional<op> place_of(region_t<ir_type> body) { return ir_.parent_op(body); }

  /// Empty for code that is in no function with a name.
  std::string name_of(region_t<ir_type> body) {
    return traits::region_info(ir_, body).is_function ? traits::function_name(ir_, body) : std::string{};
  }
  std::string title_of(region_t<ir_type> body) {
    const std::string name = name_of(body);
    if (!name.empty()) return detail::in_quotes(name);
    if constexpr (requires { tool_.main_graph(); }) return "the main graph";
    return traits::region_info(ir_, body).is_function ? "this function" : "the top level";
  }

  /// Empty if the tool names no values.
  std::string name_of_value([[maybe_unused]] value v) {
    if constexpr (requires {
                    { tool_.value_name(v) } -> std::convertible_to<std::string_view>;
                  }) {
      return std::string{tool_.value_name(v)};
    } else {
      return {};
    }
  }
  std::string label_of(value v) {
    std::string name = name_of_value(v);
    const std::optional<op> maker = ir_.defining_op(v);
    if (!name.empty()) return name;
    return maker ? std::string{traits::op_name(ir_, *maker)} : "an argument";
  }

  /// The value's op, or the one whose region it is an argument in.
  std::optional<op> op_of(value v) {
    const std::optional<op> maker = ir_.defining_op(v);
    return maker ? maker : ir_.parent_op(ir_.parent_region(ir_.defining_block(v)));
  }

  /// A value, by its op's place among `steps`: see `storage_lifetimes`.
  json::object value_entry(value v, const op_order<ir_type>& steps) {
    const std::optional<op> at = op_of(v);
    json::object entry =
        json::object{}
            .with("name", json::text_or_null(name_of_value(v)))
            .with("op", at ? json::text(traits::op_name(ir_, *at)) : json_value{})
            .with("step", at && steps.contains(*at) ? json::number(steps.find(*at)) : json_value{});
    using regraft::detail::index_of;
    if (ir_.defining_op(v))
      return std::move(entry).with("result", json::number(index_of(ir_.results(*at), v)));
    const block_t<ir_type> home = ir_.defining_block(v);
    const region_t<ir_type> region = ir_.parent_region(home);
    if (!block_numbers_.contains(home)) {
      std::size_t number = 0;
      for (const block_t<ir_type> each : traits::blocks(ir_, region)) block_numbers_[each] = number++;
    }
    return std::move(entry)
        .with("region", json::number(at ? index_of(ir_.regions(*at), region) : 0))
        .with("block", json::number(block_numbers_[home]))
        .with("argument", json::number(index_of(ir_.arguments(home), v)));
  }

  /// False, after an error, if a file cannot be written.
  bool write([[maybe_unused]] const json_value& document, std::vector<memory_chart> charts) {
    if constexpr (writes_json<Host>) {
      if (wants("json") && !detail::write_side_output(tool_, options_, "json", tool_.json_text(document)))
        return false;
    }
    if (!wants("svg")) return true;
    std::string picture = picture_writer{}.write(std::move(charts));
    if constexpr (requires { tool_.as_utf8(picture); }) picture = tool_.as_utf8(picture);
    return detail::write_side_output(tool_, options_, "svg", picture);
  }

 private:
  void show([[maybe_unused]] const std::string& text) {
    if constexpr (requires { tool_.show_progress(text); }) tool_.show_progress(text);
  }

  Host& tool_;
  ir_type& ir_;
  const settings& options_;
  map_of<ir_type, block_t<ir_type>, std::size_t> block_numbers_;
};

}  // namespace regraft::passes::detail
