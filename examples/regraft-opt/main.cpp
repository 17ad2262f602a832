// regraft-opt: runs regraft's passes on a file in MLIR's generic syntax, with no MLIR installed.
#include <algorithm>
#include <csignal>
#include <cstddef>
#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <iomanip>
#include <iostream>
#include <memory>
#include <new>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <system_error>
#include <utility>
#include <vector>

#include <regraft/passes/pipeline.hpp>
#include <regraft/reference/parser.hpp>
#include <regraft/reference/printer.hpp>
#include <regraft/reference/verifier.hpp>

#include "host.hpp"
#include "input.hpp"

namespace regraft::opt {
namespace {

constexpr int bad_input = 1;
constexpr int bad_usage = 2;

using pass_list = passes::pass_list<host>;

struct command_line {
  std::optional<std::string> input;
  std::optional<std::string> output;
  std::optional<std::string> pipeline;
  std::optional<std::string> divider;  // Set by --split-input-file.
  bool help = false;
};

struct pass_run {
  passes::pass<host> pass;
  passes::settings options;
  std::unique_ptr<passes::name_check> names = std::make_unique<passes::name_check>(options);
};

bool complain(const std::string& cause) {
  std::cerr << "regraft-opt: error: " << cause << '\n';
  return false;
}

bool complain_of_usage(const std::string& cause) { return complain(cause + " (see --help)"); }

void print_help(const pass_list& known) {
  std::cout
      << "Usage: regraft-opt [--pass-pipeline=PIPELINE] [--split-input-file[=DIVIDER]] FILE|- [-o OUT]\n\n"
         "Runs passes on MLIR in generic syntax, as `mlir-opt --mlir-print-op-generic` writes it.\n"
         "A pipeline reads 'a,b{x=1 y=p,q}'. In a list of ops, 'arith.*' is a prefix, '*' is all,\n"
         "and '!name' leaves one out.\n"
         "With --split-input-file, each part between lines of '// -----' is a program of its own.\n"
         "With no pipeline, the input is verified and printed.\n\nPasses:\n";
  for (const auto& pass : known) {
    std::cout << "  " << std::left << std::setw(26) << pass.name << pass.summary << '\n';
    for (const passes::option& option : pass.options) {
      std::cout << "      " << std::setw(22) << option.name << option.help;
      if (!option.fallback.empty() && option.fallback != "false")
        std::cout << " (default: " << option.fallback << ')';
      std::cout << '\n';
    }
  }
}

bool read_command_line(std::span<char* const> words, command_line& command) {
  for (std::size_t i = 1; i < words.size(); ++i) {
    const std::string word = words[i];
    const std::string flag = word.substr(0, word.find('='));
    if (word == "--help" || word == "-h") {
      command.help = true;
    } else if (flag == "-o" || flag == "--pass-pipeline" || flag == "-pass-pipeline") {
      std::optional<std::string>& value = flag == "-o" ? command.output : command.pipeline;
      if (value) return complain_of_usage('\'' + flag + "' is given twice");
      if (flag == word && ++i == words.size()) return complain_of_usage('\'' + flag + "' needs a value");
      value = flag == word ? words[i] : word.substr(flag.size() + 1);
    } else if (flag == "--split-input-file" || flag == "-split-input-file") {
      command.divider =
          word.size() > flag.size() + 1 ? word.substr(flag.size() + 1) : std::string{default_divider};
    } else if (word.starts_with('-') && word != "-") {
      return complain_of_usage("unknown flag '" + flag + '\'');
    } else if (command.input) {
      return complain_of_usage("one input at a time, but '" + word + "' follows '" + *command.input + '\'');
    } else {
      command.input = word;
    }
  }
  return command.help || command.input || complain_of_usage("no input file; give '-' for standard input");
}

bool choose_passes(std::string_view text, const pass_list& known, std::vector<pass_run>& runs) {
  auto asked = passes::parse_pipeline(text, known);
  if (asked.error) return complain_of_usage(*asked.error);
  for (auto& step : asked.steps) runs.push_back({std::move(step.definition), std::move(step.options)});
  return true;
}

bool is_valid(const reference::module& program) {
  constexpr std::size_t most_shown = 20;
  const std::vector<reference::diagnostic> faults = reference::verify(program);
  for (std::size_t i = 0; i < std::min(faults.size(), most_shown); ++i)
    std::cerr << to_string(faults[i]) << '\n';
  if (faults.size() > most_shown) std::cerr << "... and " << faults.size() - most_shown << " more\n";
  return faults.empty();
}

std::optional<std::string> read_input(const std::string& path) {
  const reference::parse_limits limits;
  std::error_code unknown_size;
  if (path != "-" && std::filesystem::file_size(path, unknown_size) > limits.max_bytes && !unknown_size) {
    complain('\'' + path + "' is larger than the limit of " + std::to_string(limits.max_bytes) + " bytes");
    return std::nullopt;
  }
  std::string text;
  if (const auto error = driver::read_file(path, limits.max_bytes, text)) {
    complain("cannot read '" + path + "': " + error.message());
    return std::nullopt;
  }
  // What a failed command earlier in a pipe leaves; it must not become an empty module over OUT.
  if (text.empty()) {
    complain("the input '" + path + "' is empty");
    return std::nullopt;
  }
  return text;
}

/// Messages count lines from the top of the file, whichever part they are about.
std::optional<reference::module> load(const input_part& part, const std::string& file) {
  const auto shift = [&](reference::position& at) {
    if (at.line != 0) at.line += static_cast<decltype(at.line)>(part.lines_before);
  };
  reference::parse_result parsed = reference::parse(part.text, file);
  if (!parsed.program) {
    shift(parsed.error.where);
    std::cerr << to_string(parsed.error) << '\n';
    return std::nullopt;
  }
  if (part.lines_before > 0) {
    for (reference::op* const each : reference::ops_under(*parsed.program->root)) shift(each->source);
  }
  return is_valid(*parsed.program) ? std::move(parsed.program) : std::nullopt;
}

/// A dry run works on a copy of the root op, so that it reports exactly what a real run would do.
bool run_pass(const pass_run& run, reference::module& program, driver::tool_files& files) {
  reference::op* const original = program.root;
  if (run.options.flag("dry-run")) program.root = reference::adapter{program}.clone(original);
  host tool{program, files, std::cerr};
  run.names->read(tool.ir());
  run.pass.transform(tool, run.options);
  const bool succeeded =
      !tool.failed() &&
      (is_valid(program) || complain(std::string(run.pass.name) + " left the program invalid"));
  if (program.root != original) reference::module::erase(std::exchange(program.root, original));
  return succeeded;
}

/// Appends the transformed part to `printed`.
bool transform_part(const input_part& part, const std::string& file, std::span<const pass_run> runs,
                    driver::tool_files& files, std::string& printed) {
  std::optional<reference::module> program = load(part, file);
  if (!program) return false;
  for (const pass_run& run : runs) {
    if (!run_pass(run, *program, files)) return false;
  }
  printed += reference::print(*program);
  return true;
}

void warn(const std::string& file, std::size_t line, const std::string& text) {
  const reference::position at{static_cast<decltype(reference::position::line)>(line), 1};
  std::cerr << to_string(reference::diagnostic{file, at, text}, "warning") << '\n';
}

std::vector<input_part> parts_of(std::string_view text, const std::string& file,
                                 const std::optional<std::string>& divider) {
  if (divider) return split_input(text, *divider);
  if (const auto parts = split_input(text, default_divider); parts.size() > 1) {
    warn(file, parts[1].lines_before + 1,
         "'// -----' divides nothing without --split-input-file; the input is read as one program");
  }
  return {{text}};
}

bool transform_file(const command_line& command, std::span<const pass_run> runs) {
  const std::optional<std::string> text = read_input(*command.input);
  if (!text) return false;
  const std::string file = *command.input == "-" ? "<stdin>" : *command.input;
  const std::string output = command.output.value_or("-");
  driver::tool_files files;
  files.add_input(*command.input);
  files.add_output(output);

  const std::vector<input_part> parts = parts_of(*text, file, command.divider);
  std::string printed;
  bool succeeded = true;
  for (const input_part& part : parts) {
    if (&part != parts.data()) printed.append(command.divider.value_or("")).append("\n");
    succeeded = transform_part(part, file, runs, files, printed) && succeeded;
  }
  // A part that failed may have held the op.
  if (succeeded) {
    for (const pass_run& run : runs) {
      for (const std::string& warning : run.names->warnings()) warn(file, 0, warning);
    }
  }
  // As in mlir-opt, standard output shows the parts that worked, but a file is whole or untouched.
  if (!succeeded && output != "-") return false;
  if (const auto error = driver::write_file(output, printed))
    return complain("cannot write '" + output + "': " + error.message());
  return succeeded;
}

/// Nothing here may allocate. The output is written last, so none is left half made.
[[noreturn]] void run_out_of_memory() {
  std::fputs("regraft-opt: error: out of memory\n", stderr);
  std::_Exit(bad_input);
}

int run_tool(std::span<char* const> words) {
  const pass_list known = passes::all_passes<host>();
  command_line command;
  if (!read_command_line(words, command)) return bad_usage;
  if (command.help) {
    print_help(known);
    return 0;
  }
  std::vector<pass_run> runs;
  if (!choose_passes(command.pipeline.value_or(""), known, runs)) return bad_usage;
  return transform_file(command, runs) ? 0 : bad_input;
}

}  // namespace
}  // namespace regraft::opt

int main(int count, char** words) {
  std::set_new_handler(regraft::opt::run_out_of_memory);
#ifdef SIGXFSZ
  std::signal(SIGXFSZ, SIG_IGN);  // So that a write past a size limit fails, and is cleaned up.
#endif
  return regraft::opt::run_tool({words, static_cast<std::size_t>(count)});
}
