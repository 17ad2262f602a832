// Runs passes by name, with their options as text.
#pragma once

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <regraft/passes/all.hpp>
#include <regraft/passes/detail/pipeline_reader.hpp>
#include <regraft/passes/pass.hpp>

namespace regraft::passes {

template <host Host>
struct pipeline {
  struct step {
    pass<Host> definition;
    settings options;
  };

  std::vector<step> steps;  ///< Empty after an error.
  std::optional<std::string> error;
};

/// Reads `a,b{x=1 y=p,q}`, as `mlir-opt` spells a pipeline, and checks each name and value against `known`.
template <host Host>
pipeline<Host> parse_pipeline(std::string_view text, const pass_list<Host>& known) {
  const detail::pipeline_reader written{text};
  if (written.error) return {{}, written.error};
  pipeline<Host> parsed;
  for (const detail::written_step& step : written.steps) {
    const auto found = std::ranges::find(known, step.pass, &pass<Host>::name);
    if (found == known.end()) {
      std::string cause = std::string{"unknown pass '"}.append(step.pass).append("'");
      for (const pass<Host>& each : known)
        cause.append(&each == known.data() ? "; there are " : ", ").append(each.name);
      return {{}, std::move(cause)};
    }
    settings options{found->options};
    for (const auto& [name, value] : step.options) {
      if (const auto cause = options.set(name, value))
        return {{}, std::string{step.pass}.append(": ").append(*cause)};
    }
    parsed.steps.push_back({*found, std::move(options)});
  }
  return parsed;
}

/// Runs a pipeline until a pass fails. Returns false after an error, which has been reported to the host.
///
/// If the text has an unknown pass, an unknown option or a value of the wrong kind, no pass runs.
template <host Host>
  requires requires(Host& tool) {
    { tool.error_count() } -> std::convertible_to<std::size_t>;
  }
bool run_pipeline(Host& tool, std::string_view text, const pass_list<Host>& known = all_passes<Host>()) {
  const pipeline<Host> parsed = passes::parse_pipeline(text, known);
  if (parsed.error) {
    tool.error(std::nullopt, *parsed.error);
    return false;
  }
  const std::size_t earlier_errors = tool.error_count();
  for (const auto& [definition, options] : parsed.steps) {
    definition.run(tool, options);
    if (tool.error_count() != earlier_errors) return false;
  }
  return true;
}

}  // namespace regraft::passes
