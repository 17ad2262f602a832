// Writes plan.json, and reads an earlier one.
#include "onnx-tool/export/plan_file.hpp"

#include <algorithm>
#include <fstream>
#include <iterator>
#include <nlohmann/json.hpp>
#include <utility>

#include "driver/files.hpp"

namespace regraft::onnx_tool {
namespace {

using export_json = nlohmann::ordered_json;

constexpr int export_version = 1;
constexpr std::size_t least_digits = 3;
constexpr std::size_t longest_backend_name = 64;
constexpr std::string_view stem_letters = "0123456789-_abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ";

/// These files are removed by the next export, so no other name may pass.
bool is_step_file(std::string_view name) {
  const std::size_t digits = name.find_first_not_of("0123456789");
  const std::size_t ending = name.find_first_not_of(stem_letters);
  return ending != name.npos && digits >= least_digits && name[digits] == '-' &&
         (name.substr(ending) == ".onnx" || name.substr(ending) == ".data");
}

void add_interface(export_json& entry, const std::vector<std::string>& inputs,
                   const std::vector<std::string>& outputs, const std::set<std::string>& optional_inputs) {
  entry["inputs"] = inputs;
  for (const std::string& name : inputs) {
    if (optional_inputs.contains(name)) entry["optional_inputs"].push_back(name);
  }
  entry["outputs"] = outputs;
}

/// A runner matches names byte for byte, so one that JSON cannot hold may not be mended.
std::optional<std::string> find_bad_name(const export_plan& plan) {
  std::vector<std::string> names = plan.inputs;
  std::ranges::copy(plan.outputs, std::back_inserter(names));
  for (const listed_step& each : plan.steps) {
    names.push_back(each.backend);
    std::ranges::copy(each.outputs, std::back_inserter(names));
  }
  for (const std::string& name : names) {
    const auto quote = [&](export_json::error_handler_t how) {
      return export_json(name).dump(-1, ' ', false, how);
    };
    std::string mended = quote(export_json::error_handler_t::replace);
    if (mended != quote(export_json::error_handler_t::ignore)) return mended;
  }
  return std::nullopt;
}

}  // namespace

std::string step_file_stem(std::size_t index, std::size_t count, std::string_view backend) {
  std::string stem = std::to_string(index);
  stem.insert(0, std::max(least_digits, std::to_string(count - 1).size()) - stem.size(), '0');
  stem += '-';
  for (const char letter : backend.substr(0, longest_backend_name))
    stem += stem_letters.find(letter) != stem_letters.npos ? letter : '_';
  return stem;
}

std::optional<std::string> write_plan(const export_plan& plan, const std::filesystem::path& file) {
  if (const auto name = find_bad_name(plan))
    return "the name " + *name + " is not UTF-8, so JSON cannot hold it";
  export_json whole{{"version", export_version}};
  add_interface(whole, plan.inputs, plan.outputs, plan.optional_inputs);
  whole["steps"] = export_json::array();
  for (const listed_step& each : plan.steps) {
    export_json entry{{"backend", each.backend}, {"model", each.model}};
    if (!each.data.empty()) entry["data"] = each.data;
    add_interface(entry, each.inputs, each.outputs, plan.optional_inputs);
    whole["steps"].push_back(std::move(entry));
  }
  if (const std::error_code error = driver::write_file(file.string(), whole.dump(2) + '\n'))
    return "cannot write '" + file.string() + "': " + error.message();
  return std::nullopt;
}

std::optional<std::set<std::string>> files_of_plan(const std::filesystem::path& file) {
  std::error_code error;
  if (!std::filesystem::is_regular_file(file, error)) return std::nullopt;
  std::set<std::string> files;
  try {
    // An ordered object copies its values as it grows, by recursion.
    const auto whole = nlohmann::json::parse(std::ifstream{file});
    const auto has_list = [&](const char* key) { return whole.at(key).is_array(); };
    if (whole.at("version") != export_version || !has_list("inputs") || !has_list("outputs") ||
        !has_list("steps"))
      return std::nullopt;
    for (const nlohmann::json& each : whole.at("steps")) {
      files.insert(each.at("model").get<std::string>());
      if (each.contains("data")) files.insert(each.at("data").get<std::string>());
    }
  } catch (const nlohmann::json::exception&) {
    return std::nullopt;
  }
  return std::ranges::all_of(files, is_step_file) ? std::optional{std::move(files)} : std::nullopt;
}

}  // namespace regraft::onnx_tool
