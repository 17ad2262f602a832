// regraft-onnx: runs one command on a model file.
#include <algorithm>
#include <csignal>
#include <cstddef>
#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <iomanip>
#include <iostream>
#include <new>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "onnx-tool/commands.hpp"
#include "onnx-tool/export/exporter.hpp"
#include "onnx-tool/model_file.hpp"

namespace regraft::onnx_tool {
namespace {

constexpr int usage_error = 2;

struct request {
  passes::settings options;
  std::string input{};
  /// Empty if no model is to be written.
  std::string output{};
  /// Empty if no steps are to be written.
  std::string export_folder{};
  bool runs_checker = true;
};

bool can_export(const command& which) {
  return std::ranges::count(which.options, "export", &passes::option::name) > 0;
}

void print_row(const std::string& name, std::string_view text) {
  std::cout << "  " << std::left << std::setw(22) << name << text;
}

void print_help() {
  std::cout << "Usage: regraft-onnx COMMAND [OPTIONS] IN.onnx [-o OUT.onnx]\n\nCommands:\n";
  for (const command& each : commands()) {
    print_row(std::string{each.name}, each.summary);
    std::cout << '\n';
  }
  std::cout << "\nregraft-onnx COMMAND --help lists a command's options.\n";
}

std::string_view placeholder(const passes::option& option) {
  using enum passes::option_kind;
  if (option.kind == flag) return "";
  if (option.name == "dim") return " NAME=N,...";
  if (option.kind == list) return " A,B";
  if (option.kind == number) return " N";
  if (option.name == "export") return " FOLDER";
  return option.name == "dot" || option.name == "json" || option.name == "svg" || option.name == "backends"
             ? " FILE"
             : " TEXT";
}

void print_help(const command& which) {
  std::cout << "Usage: regraft-onnx " << which.name << " [OPTIONS] IN.onnx"
            << (which.writes_model && which.edits_model ? " -o OUT.onnx" : "") << "\n\n"
            << which.summary << ".\n\nOptions:\n";
  if (which.writes_model) {
    print_row("-o FILE", "Where the result goes, or - for standard output; not needed");
    std::cout << (which.edits_model ? " with --dry-run" : ", since nothing is edited");
    std::cout << (can_export(which) ? " or --export\n" : "\n");
  }
  print_row("--no-check", "Take a model that ONNX's checker refuses, and do not run it on the result\n");
  for (const passes::option& option : which.options) {
    if (!applies_to_onnx(option.name)) continue;
    print_row(std::string{"--"}.append(option.name).append(placeholder(option)), option.help);
    if (!option.fallback.empty() && option.fallback != "false")
      std::cout << " (default: " << option.fallback << ')';
    std::cout << '\n';
  }
}

/// Takes `--name`, `--name=value` or `--name value` off the front of `rest`.
failure parse_option(const command& which, std::span<const std::string>& rest, request& wish) {
  const std::string& word = rest.front();
  rest = rest.subspan(1);
  const std::size_t equals = word.find('=');
  const std::string spelling = word.substr(0, equals);
  if (spelling == "--no-check") {
    wish.runs_checker = false;
    return equals != std::string::npos ? failure{"option '--no-check' takes no value"} : std::nullopt;
  }
  const bool is_output = spelling == "-o" || spelling == "--output";
  if (is_output && !which.writes_model)
    return std::string{"'"}.append(which.name).append("' writes no model, and prints to standard output");
  const auto option =
      std::find_if(which.options.begin(), which.options.end(), [&](const passes::option& each) {
        return spelling == std::string{"--"}.append(each.name) && applies_to_onnx(each.name);
      });
  if (!is_output && option == which.options.end()) return "unknown option '" + spelling + "'";

  std::string value = equals != std::string::npos ? word.substr(equals + 1) : "";
  if (is_output || option->kind != passes::option_kind::flag) {
    if (equals == std::string::npos && !rest.empty() && !rest.front().starts_with("--")) {
      value = rest.front();
      rest = rest.subspan(1);
    }
    if (value.empty()) return "option '" + spelling + "' needs a value";
  }
  if (!is_output) return wish.options.set(option->name, value);
  wish.output = value;
  return std::nullopt;
}

failure parse_arguments(const command& which, std::span<const std::string> rest, request& wish) {
  while (!rest.empty()) {
    if (rest.front().starts_with('-') && rest.front() != "-") {
      if (failure fault = parse_option(which, rest, wish)) return fault;
      continue;
    }
    if (!wish.input.empty()) return "more than one input: '" + wish.input + "' and '" + rest.front() + "'";
    wish.input = rest.front();
    rest = rest.subspan(1);
  }
  if (wish.input.empty()) return "no input file";
  if (wish.options.text("export") == "-") return "option '--export' takes a folder, not standard output";
  if (wish.options.flag("dry-run")) {
    wish.output.clear();
    return std::nullopt;
  }
  wish.export_folder = wish.options.text("export");
  if (which.writes_model && which.edits_model && wish.output.empty() && wish.export_folder.empty())
    return std::string{"no output file; name one with -o"} + (can_export(which) ? ", or use --export" : "");
  return std::nullopt;
}

/// Runtimes accept nodes in any order and the checker does not, so `schedule` mends that fault first.
failure validate(const command& which, const request& wish, onnx::ModelProto& model) {
  bool was_sorted = true;
  failure fault = sort_nodes(model, was_sorted);
  if (!fault) fault = check_complete(model, wish.input);
  if (!fault && wish.runs_checker) {
    fault = run_checker(model, wish.input);
    if (!fault && !was_sorted && which.name != "schedule")
      fault = "its nodes are not in topological order; 'regraft-onnx schedule' sorts them";
    if (fault) fault->append("\nIf a runtime takes the model all the same, pass --no-check.");
  }
  return fault ? "invalid model: " + *fault : fault;
}

/// No output may replace the input's data, even data that the result no longer needs. A side output may not
/// replace the input, the result or the result's data either.
failure reserve_files(const request& wish, const onnx::ModelProto& model, driver::tool_files& files) {
  const bool writes = !wish.output.empty();
  files.add_input(wish.input);
  if (writes) files.add_output(wish.output);
  const std::string& backends = wish.options.text("backends");
  if (writes && !backends.empty() && driver::is_same_file(backends, wish.output))
    return "cannot write '" + wish.output + "': it is the back ends file";
  const auto folders = writes ? data_folders(wish.input, wish.output) : std::vector<std::filesystem::path>{};
  for (const std::filesystem::path& data : data_files(model)) {
    const std::filesystem::path own = std::filesystem::absolute(wish.input).parent_path() / data;
    if (writes && driver::is_same_file(own, wish.output == "-" ? "/dev/stdout" : wish.output))
      return "'" + wish.output + "' is needed for the model's external data";
    files.add_input(own.string(), "the input's external data");
    for (const auto& folder : folders)
      files.add_input((folder / data).string(), "the output's external data");
  }
  return std::nullopt;
}

void warn(const request& wish, const std::string& text) {
  std::cerr << wish.input << ": warning: " << text << '\n';
}

failure write_result(const request& wish, const onnx::ModelProto& model) {
  if (wish.output.empty()) return std::nullopt;
  if (const failure fault = check_complete(model, wish.input))
    return "the result is incomplete, which is a fault in regraft: " + *fault;
  if (const failure fault = wish.runs_checker ? run_checker(model, wish.input) : std::nullopt) {
    return "the result fails ONNX's checker: " + *fault +
           "\nUnless that is a limit on size, it is a fault in regraft. --no-check writes the result anyway.";
  }
  if (data_folders(wish.input, wish.output).empty() && !data_files(model).empty())
    warn(wish, "external data cannot go along to '" + wish.output +
                   "', and must lie beside the result wherever that is saved");
  return write_model(model, wish.input, wish.output);
}

/// The steps appear only once the result is written too. A pipe comes last, since it may wait for its reader
/// for ever, and an export holds back signals.
failure write_result_and_steps(const request& wish, const onnx::ModelProto& model, exporter& steps) {
  const bool is_piped = data_folders(wish.input, wish.output).empty();
  std::vector<std::string> warnings;
  failure fault = steps.prepare(warnings);
  if (!fault && !is_piped) fault = write_result(wish, model);
  if (!fault) fault = steps.publish();
  if (fault) return fault;
  for (const std::string& text : warnings) warn(wish, text);
  return is_piped ? write_result(wish, model) : std::nullopt;
}

failure transform(const command& which, const request& wish) {
  onnx::ModelProto model;
  if (failure fault = read_model(wish.input, model)) return fault;
  if (failure fault = validate(which, wish, model)) return fault;
  driver::tool_files files;
  if (failure fault = reserve_files(wish, model, files)) return fault;
  std::optional<exporter> steps;
  if (!wish.export_folder.empty()) {
    steps.emplace(
        export_request{wish.export_folder, wish.input, wish.options.text("name"), wish.runs_checker}, model,
        files);
    if (failure fault = steps->reserve()) return fault;
  }
  const outcome result = run(which, wish.options, model, files);
  for (const std::string& text : result.warnings) warn(wish, text);
  for (const std::string& remark : result.remarks) std::cerr << wish.input << ": remark: " << remark << '\n';
  if (result.error) return result.error;
  if (!(std::cout << result.output << std::flush)) return "cannot write to standard output";
  return steps ? write_result_and_steps(wish, model, *steps) : write_result(wish, model);
}

int refuse(const std::string& cause) {
  std::cerr << "regraft-onnx: error: " << cause << "\nTry 'regraft-onnx --help'.\n";
  return usage_error;
}

/// An exception would not do: ONNX and the adapter's destructor would need memory to handle it.
[[noreturn]] void run_out_of_memory() {
  std::fputs("regraft-onnx: error: out of memory\n", stderr);
  std::_Exit(1);
}

int run_tool(std::span<const std::string> words) {
  if (words.empty()) return refuse("no command");
  const auto which = find_command(words.front());
  if (std::any_of(words.begin(), words.end(),
                  [](const auto& word) { return word == "--help" || word == "-h"; })) {
    which ? print_help(*which) : print_help();
    return 0;
  }
  if (!which) return refuse("unknown command '" + words.front() + "'");
  request wish{passes::settings{which->options}};
  if (const failure fault = parse_arguments(*which, words.subspan(1), wish)) return refuse(*fault);
  const failure fault = transform(*which, wish);
  if (fault) std::cerr << wish.input << ": error: " << *fault << '\n';
  return fault ? 1 : 0;
}

}  // namespace
}  // namespace regraft::onnx_tool

int main(int count, char** words) {
  std::set_new_handler(regraft::onnx_tool::run_out_of_memory);
  std::signal(SIGXFSZ, SIG_IGN);  // So that a write past a size limit fails, and is cleaned up.
  return regraft::onnx_tool::run_tool(std::vector<std::string>(words + 1, words + count));
}
