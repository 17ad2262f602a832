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

/// The tool that runs a pass: it supplies the IR and receives messages. A pass works on every root of `ir()`.
///
/// A host with a bare adapter hands out one `indexed` view of it. `basic_host` is ready made.
///
/// Optional members:
///   `std::optional<std::string> use_call_op(name, callee_attribute)`
///       Chooses the op that calls new functions, and the attribute that names the callee. Either may be
///       empty. Returns an error message if the choice is not possible.
///   `void open_regions_of(const name_list&)`
///       Makes the regions of these ops accept ordinary ops from now on.
///   `std::optional<std::uint64_t> size_in_bytes(value, const dimension_values&)`
///       Replaces the adapter's member, whose answers are then used only as guesses. A pass asks for all
///       values under one set of bindings before it tries another. Look each dimension up with `find` on
///       the bindings that are passed in.
///   `std::size_t size_of(value)`
///       A size in bytes. If the host has no `size_in_bytes`, this gives every size and the adapter is not
///       asked. Otherwise it is the guess for a value whose size is unknown.
///   `std::string value_name(value)`
///       The value's name, for messages.
///   `block main_graph()`
///       The one block whose peak memory is reported. Without it, each function's is.
///   `void warning(at, text)`
///       Reports a warning. Without it, warnings go to `remark`.
///   `std::optional<std::string> write_file(path, bytes)`
///       Writes a file that an option names, or returns an error message. Such options need it.
///   `std::string json_text(const json_value&)`
///       Serialises JSON. The option `json` needs it.
///   `std::optional<std::string> read_backends(path, backend_set&)`
///       Reads the file of the option `backends`, or returns an error message. That option needs it.
///   `element_type_of(value)`, `has_static_shape(value)`, `attribute_value(op, name)`
///       Replace the adapter's members when the rules of back ends are matched.
///   `bool is_element_type(name)`
///       False for a name that no value's element type can have.
///   `bool quantizes(op)`, `bool dequantizes(op)`
///       Supply both or neither. Such an op converts its first operand, and joins a group only together
///       with the op whose input or result it converts.
///   `saved_ops repeat_costs()`
///       The cost model for outlining repeats, for a host in which a call costs more than one op.
///   `deduplicate_costs similar_costs()`
///       The cost model for the parameters that merging near twins adds.
///   `void control_flow_changed()`
///       Called when a pass has added blocks and is about to go on. A host whose adapter uses analyses of
///       its own can refresh them here.
///   `void show_progress(text)`
///       Shows one line about a long search, replacing the last one. Empty text removes it.
///   `std::string as_utf8(bytes)`
///       Repairs invalid UTF-8, for the option `svg`. Without it, names must be valid UTF-8.
///   `static constexpr bool offers_memory_passes`
///       If false, `all_passes` leaves out the passes that rematerialise and plan buffers.
///   `static constexpr bool offers_dry_run`
///       If true, each pass takes `dry-run`. The tool must then run the pass on a copy and throw that away,
///       so that the report is exactly what a real run would give.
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

}  // namespace detail

/// A named pass with its options. It keeps its texts, and those of its options, as views: give it literals.
template <host Host>
struct pass {
  using function = void (*)(Host&, const settings&);

  std::string_view name;
  std::string_view summary;
  std::vector<option> options;

  /// An option `pure` among `own_options` keeps the meaning that the pass gives it.
  pass(std::string_view name, std::string_view summary, std::vector<option> own_options, function body)
      : name(name),
        summary(summary),
        options(std::move(own_options)),
        body_(body),
        applies_pure_(!detail::redefines_pure(options)) {
    if (applies_pure_) options.push_back(detail::pure_option);
    options.push_back({"explain", option_kind::flag, "false", "Report each refusal"});
    if constexpr (requires { requires Host::offers_dry_run; }) {
      options.push_back(
          {"dry-run", option_kind::flag, "false", "Report what would be done, and edit nothing"});
    }
  }

  /// Runs the pass on a whole input. It first warns of each listed name that matches no op.
  void run(Host& tool, const settings& chosen) const {
    name_check names{chosen};
    names.read(tool.ir());
    for (const std::string& text : names.warnings()) detail::warn(tool, std::nullopt, text);
    transform(tool, chosen);
  }

  /// Runs the pass without those warnings, for a tool that keeps one `name_check` over several parts of its
  /// input.
  void transform(Host& tool, const settings& chosen) const {
    if (!applies_pure_ || chosen.list(detail::pure_option.name).empty()) return body_(tool, chosen);
    const detail::claim_scope<Host> scope{tool};
    if (detail::claim_purity(tool.ir(), chosen)) return body_(tool, chosen);
    tool.error(std::nullopt, "option 'pure' needs an adapter that supplies assume_pure, or an indexed view");
  }

 private:
  function body_;
  bool applies_pure_;
};

template <host Host>
using pass_list = std::vector<pass<Host>>;

}  // namespace regraft::passes
