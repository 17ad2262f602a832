// `partition --export`: a folder with a stand-alone model for each step, and the plan that runs them.
#pragma once

#include <onnx/onnx_pb.h>

#include <filesystem>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "driver/files.hpp"
#include "onnx-tool/export/folder.hpp"
#include "onnx-tool/export/plan_file.hpp"
#include "onnx-tool/export/steps.hpp"
#include "onnx-tool/model_file.hpp"

namespace regraft::onnx_tool {

struct export_request {
  std::filesystem::path folder;
  /// The file that the model came from.
  std::filesystem::path source;
  /// For the functions that this run makes and does not mark.
  std::string default_backend;
  bool runs_checker = true;
};

/// Call `reserve` before the pass, and `prepare` and `publish` after it. Only `publish` changes what the
/// folder holds. It replaces the files of an earlier export, and no others.
class exporter {
 public:
  /// `model` is what the pass will edit. `files` must have the tool's input and output by `reserve`.
  exporter(export_request wish, onnx::ModelProto& model, driver::tool_files& files);

  [[nodiscard]] failure reserve();
  /// Writes and checks every file, out of sight.
  [[nodiscard]] failure prepare(std::vector<std::string>& warnings);
  [[nodiscard]] failure publish();

 private:
  [[nodiscard]] failure find_folder();
  [[nodiscard]] failure write_steps(const split_model& split, std::vector<std::string>& warnings);
  [[nodiscard]] failure write_step(onnx::ModelProto& part, const listed_step& entry);
  [[nodiscard]] failure check_replaceable(const std::set<std::string>& names) const;
  [[nodiscard]] failure with_context(const failure& fault) const;

  export_request wish_;
  onnx::ModelProto& model_;
  driver::tool_files& files_;
  model_origin origin_;
  std::filesystem::path target_;
  /// The files of an earlier export that are still there, without its plan.
  std::set<std::string> outdated_;
  bool has_earlier_plan_ = false;
  std::vector<std::string> written_;
  std::optional<draft_folder> draft_;
};

}  // namespace regraft::onnx_tool
