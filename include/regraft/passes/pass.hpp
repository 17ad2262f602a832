// A pass written once for every tool, and what it asks of the tool that runs it.
#pragma once

#include <concepts>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <regraft/ir/readable.hpp>
#include <regraft/passes/detail/purity.hpp>
#include <regraft/passes/name_check.hpp>
#include <regraft/passes/settings.hpp>

namespace regraft::passes {

/// The tool's side of a run. A pass works on every root of `ir()`.
///
/// A host with a bare adapter hands out one `indexed` view of it. `basic_host` is ready made.
///
/// Optional members:
///   `std::optional<std::string> use_call_op(name, callee_attribute)`  the op that calls new functions, and
///       the attribute that names them; either may be empty. Gives the cause if it cannot be.
///   `void open_regions_of(const name_list&)`  the regions of these ops take ordinary ops from now on.
///   `std::optional<std::uint64_t> size_in_bytes(value, const dimension_values&)`  in place of the adapter's,
///       which then gives only guesses. A pass asks for all values under one binding before it tries
///       another, and the bindings that it passes are the ones to `find` names in.
///   `std::size_t size_of(value)`  in bytes. Alone, it gives every size, and the adapter is not asked.
///       Beside the host's `size_in_bytes`, it is the guess for a value whose size is unknown.
///   `std::string value_name(value)`  for messages.
///   `block main_graph()`  the one block whose peak memory is reported, in place of each function's.
///   `void warning(at, text)`  as `remark`, which stands in for it.
///   `std::optional<std::string> write_file(path, bytes)`  writes a file that an option names, or gives the
///       cause. Without it such an option is an error.
///   `std::string json_text(const json_value&)`  spells the file of the option `json`, which needs it.
///   `std::optional<std::string> read_backends(path, backend_set&)`  gives what the option `backends`
///       names, or the cause. Without it that option is an error.
///   `element_type_of(value)`, `has_static_shape(value)`, `attribute_value(op, name)`  in place of the
///       adapter's, for the rules of back ends.
///   `bool is_element_type(name)`  false for a name that no value's element type can have.
///   `bool quantizes(op)`, `bool dequantizes(op)`  both or neither. Such an op converts its first operand,
///       and joins a group only with the op that it serves.
///   `saved_ops repeat_costs()`  what calls cost, for a host in which that is more than an op each.
///   `twin_costs near_twin_costs()`  the same for the parameters that near twins need.
///   `void control_flow_changed()`  blocks have been added, and the pass goes on. For a host whose adapter
///       asks analyses of its own.
///   `void show_progress(text)`  one line about a long search, in place of the last. Empty text removes it.
///   `std::string as_utf8(bytes)`  mends a name for the option `svg`. Without it, names must be UTF-8.
///   `static constexpr bool offers_memory_passes`  if false, `all_passes` leaves out those that rematerialise
///       and plan buffers.
///   `static constexpr bool offers_dry_run`  if true, each pass takes `dry-run`. The tool then runs it on
///       a copy and throws that away, so the report is exactly what a real run would do.
template <class Host>
concept host = navigable_ir<typename Host::ir_type> &&
               requires(Host& tool, std::optional<op_t<typename Host::ir_type>> at, const std::string& text) {
                 { tool.ir() } -> std::same_as<typename Host::ir_type&>;
                 // At the op's location; with no op, at the input's.
                 tool.remark(at, text);
                 // Also fails the pass.
                 tool.error(at, text);
               };

namespace detail {

template <host Host>
void warn(Host& tool, std::optional<op_t<typename Host::ir_type>> at, const std::string& text) {
  if constexpr (requires { tool.warning(at, text); }) {
    tool.warning(at, text);
  } else {
    tool.remark(at, text);
  }
}

/// Ends the claim of purity, however its scope is left. By then the host may have another adapter.
template <host Host>
class claim_scope {
 public:
  explicit claim_scope(Host& tool) : tool_(tool) {}
  claim_scope(const claim_scope&) = delete;
  claim_scope(claim_scope&&) = delete;
  claim_scope& operator=(const claim_scope&) = delete;
  claim_scope& operator=(claim_scope&&) = delete;
  ~claim_scope() { ir_traits<typename Host::ir_type>::assume_pure(tool_.ir(), {}); }

 private:
  Host& tool_;
};

/// Stands in for a pointer to the function of a pass, and applies `pure` around each call.
template <host Host>
class pass_body {
 public:
  using function = void (*)(Host&, const settings&);

  pass_body(function body, bool applies_pure) : body_(body), applies_pure_(applies_pure) {}

  pass_body& operator=(function body) {
    body_ = body;
    return *this;
  }
  explicit(false) operator function() const { return body_; }

  void operator()(Host& tool, const settings& chosen) const {
    if (!applies_pure_ || chosen.list(pure_option.name).empty()) return body_(tool, chosen);
    const claim_scope<Host> scope{tool};
    if (detail::claim_purity(tool.ir(), chosen)) return body_(tool, chosen);
    tool.error(std::nullopt, "option 'pure' needs an adapter that supplies assume_pure, or an indexed view");
  }

 private:
  function body_;
  bool applies_pure_;
};

}  // namespace detail

/// It keeps its texts, and those of its options, as views: give it literals.
template <host Host>
struct pass {
  using function = void (*)(Host&, const settings&);

  std::string_view name;
  std::string_view summary;
  std::vector<option> options;
  /// The pass without the check of its lists, for a tool that keeps one `name_check` over several parts. It
  /// is called, assigned and read as a `function` is.
  detail::pass_body<Host> transform;

  /// An option `pure` among `own_options` keeps the meaning that the pass gives it.
  pass(std::string_view name, std::string_view summary, std::vector<option> own_options, function body)
      : name(name),
        summary(summary),
        options(std::move(own_options)),
        transform(body, !detail::redefines_pure(options)) {
    if (!detail::redefines_pure(options)) options.push_back(detail::pure_option);
    options.push_back({"explain", option_kind::flag, "false", "Report each refusal"});
    if constexpr (requires { requires Host::offers_dry_run; }) {
      options.push_back(
          {"dry-run", option_kind::flag, "false", "Report what would be done, and edit nothing"});
    }
  }

  /// On a whole input. First warns of each listed name that matches no op.
  void run(Host& tool, const settings& chosen) const {
    name_check names{chosen};
    names.read(tool.ir());
    for (const std::string& text : names.warnings()) detail::warn(tool, std::nullopt, text);
    transform(tool, chosen);
  }
};

template <host Host>
using pass_list = std::vector<pass<Host>>;

}  // namespace regraft::passes
