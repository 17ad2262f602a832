// The phases of an export, and what it may replace.
#include "onnx-tool/export/exporter.hpp"

#include <sys/stat.h>

#include <algorithm>
#include <iterator>
#include <map>
#include <system_error>
#include <tuple>
#include <utility>

#include "onnx-tool/export/external_data.hpp"
#include "onnx-tool/export/step_model.hpp"

namespace regraft::onnx_tool {
namespace {

namespace fs = std::filesystem;

/// A link that leads nowhere counts too.
bool is_taken(const fs::path& path) {
  std::error_code ignored;
  return fs::exists(fs::symlink_status(path, ignored));
}

/// The same for all paths to one file: its device and number, or where it would be made.
using file_identity = std::tuple<dev_t, ino_t, fs::path>;

file_identity identity_of(const fs::path& path) {
  struct stat found{};
  if (stat(path.c_str(), &found) == 0) return {found.st_dev, found.st_ino, {}};
  std::error_code error;
  const fs::path target = driver::follow_links(path, error);
  return {0, 0, error ? path : target};
}

/// Control flow stays in one step, and so do the calls in it. A run without a file of back ends marks
/// nothing.
void warn_of_groups_on_host(const onnx::ModelProto& host_step, const split_model& split,
                            const std::string& file, std::vector<std::string>& warnings) {
  std::size_t nested = 0;
  std::size_t unmarked = 0;
  for (const onnx::FunctionProto& function : host_step.functions()) {
    if (split.assigned.contains(name_of_function(function.domain(), function.name()))) {
      ++nested;
    } else if (function.domain() == "regraft") {
      ++unmarked;
    }
  }
  const auto warn = [&](std::size_t count, const char* cause) {
    if (count == 0) return;
    warnings.push_back("'" + file + "' runs on the host, but keeps " + std::to_string(count) +
                       (count == 1 ? " function " : " functions ") + cause);
  };
  warn(nested, "for a back end: a call inside a subgraph or a function cannot be a step");
  warn(unmarked, "of an earlier run: only --backends records a function's back end in the model");
}

}  // namespace

exporter::exporter(export_request wish, onnx::ModelProto& model, driver::tool_files& files)
    : wish_(std::move(wish)), model_(model), files_(files), origin_(read_origin(model)) {}

failure exporter::reserve() { return with_context(find_folder()); }

failure exporter::prepare(std::vector<std::string>& warnings) {
  split_model split;
  failure fault = split_into_steps(model_, origin_, wish_.default_backend, split);
  if (!fault) fault = check_boundary_types(split, wish_.runs_checker);
  if (!fault) fault = draft_.emplace(target_).create();
  if (!fault) fault = write_steps(split, warnings);
  // Only now, since the pass has files of its own, and the names of the steps were not known.
  std::set<std::string> added{written_.begin(), written_.end()};
  std::erase_if(added, [&](const std::string& name) { return outdated_.contains(name); });
  if (!fault) fault = check_replaceable(added);
  if (fault) draft_.reset();
  return with_context(fault);
}

/// The old plan goes first and the new one comes last, so a folder that has a plan has all its files.
failure exporter::publish() {
  std::vector<std::string> leaving;
  if (has_earlier_plan_) leaving.emplace_back(plan_file_name);
  std::ranges::copy(outdated_, std::back_inserter(leaving));
  written_.emplace_back(plan_file_name);
  failure fault = check_interruption();
  if (!fault) fault = draft_->publish(leaving, written_);
  draft_.reset();
  return with_context(fault);
}

failure exporter::find_folder() {
  std::error_code error;
  target_ = driver::follow_links(wish_.folder, error);
  if (error) return error.message();
  if (!target_.has_filename()) target_ = target_.parent_path();
  if (const auto role = files_.role_of(target_.string())) return "it is " + *role;
  if (is_taken(target_) && !fs::is_directory(target_, error)) return "it is not a folder";
  if (!fs::is_directory(target_.parent_path(), error))
    return "there is no folder '" + target_.parent_path().string() + "'";

  const fs::path plan = target_ / plan_file_name;
  if (const auto role = files_.role_of(plan.string()))
    return "its '" + plan.filename().string() + "' is " + *role;
  has_earlier_plan_ = is_taken(plan);
  if (has_earlier_plan_) {
    auto listed = files_of_plan(plan);
    if (!listed)
      return "it has a '" + plan.filename().string() + "' that is not the plan of an earlier export";
    outdated_ = std::move(*listed);
    std::erase_if(outdated_,
                  [&](const std::string& name) { return !fs::is_regular_file(target_ / name, error); });
  }
  if (failure fault = check_replaceable(outdated_)) return fault;
  // The pass writes its side outputs at once, and the earlier export must outlast a failure.
  for (const std::string& name : outdated_)
    files_.add_input((target_ / name).string(), "a file of the earlier export");
  files_.add_input(target_.string(), "the folder of the export");
  files_.add_input(plan.string(), "the plan of the export");
  return std::nullopt;
}

/// A model may have a file for each weight, so no name is compared with every file.
failure exporter::check_replaceable(const std::set<std::string>& names) const {
  std::map<file_identity, std::string> roles;
  for (const auto& [path, role] : files_.list()) roles.try_emplace(identity_of(path), role);
  for (const std::string& name : names) {
    if (const auto found = roles.find(identity_of(target_ / name)); found != roles.end())
      return "its '" + name + "' would be replaced, and it is " + found->second;
    if (is_taken(target_ / name) && !outdated_.contains(name))
      return "it has a '" + name + "' that no earlier export made";
  }
  return std::nullopt;
}

failure exporter::write_steps(const split_model& split, std::vector<std::string>& warnings) {
  const step_models models{model_, split};
  export_plan plan{split.inputs, split.outputs, split.optional_inputs};
  for (const step& each : split.steps) {
    if (failure fault = check_interruption()) return fault;
    const std::string stem = step_file_stem(plan.steps.size(), split.steps.size(), each.backend);
    onnx::ModelProto part = models.make(each, stem);
    const std::string data = data_files(part).empty() ? std::string{} : stem + ".data";
    listed_step& entry =
        plan.steps.emplace_back(listed_step{each.backend, stem + ".onnx", data, each.inputs, each.outputs});
    if (failure fault = write_step(part, entry)) return fault;
    if (each.body == nullptr) warn_of_groups_on_host(part, split, entry.model, warnings);
  }
  return write_plan(plan, draft_->path() / plan_file_name);
}

failure exporter::write_step(onnx::ModelProto& part, const listed_step& entry) {
  if (!entry.data.empty()) {
    written_.push_back(entry.data);
    if (failure fault = gather_external_data(part, wish_.source.parent_path(), draft_->path() / entry.data))
      return fault;
  }
  const fs::path file = draft_->path() / written_.emplace_back(entry.model);
  if (const failure fault = wish_.runs_checker ? run_checker(part, file) : std::nullopt) {
    return "'" + entry.model + "' fails ONNX's checker: " + *fault +
           "\nUnless that is a limit on size, it is a fault in regraft. --no-check writes the step anyway.";
  }
  return write_model(part, file, file);
}

failure exporter::with_context(const failure& fault) const {
  return fault ? "cannot export to '" + wish_.folder.string() + "': " + *fault : fault;
}

}  // namespace regraft::onnx_tool
