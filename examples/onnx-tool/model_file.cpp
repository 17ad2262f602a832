// Model files: parsing, checking, external data, and writing that cannot leave half a file.
#include "onnx-tool/model_file.hpp"

#include <fcntl.h>
#include <onnx/checker.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <concepts>
#include <cstdlib>
#include <exception>
#include <fstream>
#include <iterator>
#include <set>
#include <system_error>
#include <unordered_map>
#include <vector>

namespace regraft::onnx_tool {
namespace {

namespace fs = std::filesystem;

std::string last_error() { return std::generic_category().message(errno); }

std::string quoted(const fs::path& path) { return "'" + path.string() + "'"; }

fs::path folder_of(const fs::path& file) { return file.has_parent_path() ? file.parent_path() : "."; }

/// Every node and every tensor of a model, at any depth.
struct contents {
  std::vector<const onnx::NodeProto*> nodes;
  std::vector<const onnx::TensorProto*> tensors;

  explicit contents(const onnx::ModelProto& model) {
    add(model.graph());
    for (const auto& training : model.training_info()) {
      add(training.initialization());
      add(training.algorithm());
    }
    for (const auto& function : model.functions()) {
      for (const auto& node : function.node()) nodes.push_back(&node);
    }
    for (std::size_t next = 0; next < nodes.size();) {
      for (const auto& attribute : nodes[next++]->attribute()) add(attribute);
    }
  }

 private:
  void add(const onnx::SparseTensorProto& sparse) {
    tensors.insert(tensors.end(), {&sparse.values(), &sparse.indices()});
  }

  void add(const onnx::GraphProto& graph) {
    for (const auto& node : graph.node()) nodes.push_back(&node);
    for (const auto& tensor : graph.initializer()) tensors.push_back(&tensor);
    for (const auto& sparse : graph.sparse_initializer()) add(sparse);
  }

  void add(const onnx::AttributeProto& attribute) {
    if (attribute.has_t()) tensors.push_back(&attribute.t());
    if (attribute.has_sparse_tensor()) add(attribute.sparse_tensor());
    add(attribute.g());
    for (const auto& tensor : attribute.tensors()) tensors.push_back(&tensor);
    for (const auto& sparse : attribute.sparse_tensors()) add(sparse);
    for (const auto& graph : attribute.graphs()) add(graph);
  }
};

std::set<fs::path> data_files(const onnx::ModelProto& model) {
  std::set<fs::path> files;
  for (const onnx::TensorProto* tensor : contents{model}.tensors) {
    if (tensor->data_location() != onnx::TensorProto::EXTERNAL) continue;
    for (const auto& entry : tensor->external_data()) {
      if (entry.key() == "location") files.insert(fs::path{entry.value()}.lexically_normal());
    }
  }
  return files;
}

/// The checker would refuse what a later ONNX has added.
bool is_too_new(const onnx::ModelProto& model) {
  const auto& known = onnx::OpSchemaRegistry::DomainToVersionRange::Instance().Map();
  const auto is_new = [&](const onnx::OperatorSetIdProto& opset) {
    const auto range = known.find(opset.domain());
    return range != known.end() && opset.version() > range->second.second;
  };
  return model.ir_version() > onnx::IR_VERSION ||
         std::any_of(model.opset_import().begin(), model.opset_import().end(), is_new);
}

/// The checker takes such a call for a custom op. Functions come last in a file, so a cut one has these.
failure find_missing_function(const onnx::ModelProto& model) {
  std::set<std::string> defined;
  for (const auto& function : model.functions()) {
    if (function.domain() == "regraft") defined.insert(function.name());
  }
  for (const onnx::NodeProto* node : contents{model}.nodes) {
    if (node->domain() == "regraft" && !defined.contains(node->op_type())) {
      return "function 'regraft." + node->op_type() + "' is called but not defined";
    }
  }
  return std::nullopt;
}

/// `onnx::checker::check_model` can be told the model's folder only by reading the model from there.
void run_checker(const onnx::ModelProto& model, const fs::path& folder) {
  if (data_files(model).empty()) {
    onnx::checker::check_model(model);
    return;
  }
  std::unordered_map<std::string, int> opsets;
  for (const auto& opset : model.opset_import()) opsets[opset.domain()] = static_cast<int>(opset.version());
  onnx::checker::CheckerContext context;
  context.set_ir_version(static_cast<int>(model.ir_version()));
  context.set_opset_imports(opsets);
  context.set_model_dir((folder / "").string());
  onnx::checker::check_graph(model.graph(), context, {});
  onnx::checker::check_model_local_functions(model, context, {});
}

bool same_contents(const fs::path& a, const fs::path& b) {
  std::error_code error;
  if (fs::equivalent(a, b, error)) return true;
  if (fs::file_size(a, error) != fs::file_size(b, error)) return false;
  std::ifstream first{a, std::ios::binary};
  std::ifstream second{b, std::ios::binary};
  using bytes = std::istreambuf_iterator<char>;
  return first && second && std::equal(bytes{first}, bytes{}, bytes{second}, bytes{});
}

/// `fill` writes a temporary file, given open and by name, which then takes the place of `file`.
template <std::predicate<int, const fs::path&> Fill>
failure replace_file(const fs::path& file, Fill fill) {
  const mode_t mask = umask(0);
  umask(mask);
  struct stat old{};
  const mode_t mode = stat(file.c_str(), &old) == 0 ? old.st_mode & ACCESSPERMS : DEFFILEMODE & ~mask;
  std::string temporary = (folder_of(file) / ".regraft-XXXXXX").string();
  const int descriptor = mkstemp(temporary.data());
  if (descriptor < 0) return "cannot write " + quoted(file) + ": " + last_error();
  const bool done = fill(descriptor, temporary) && fchmod(descriptor, mode) == 0 && fsync(descriptor) == 0 &&
                    rename(temporary.c_str(), file.c_str()) == 0;
  const std::string cause = last_error();
  close(descriptor);
  if (done) return std::nullopt;
  unlink(temporary.c_str());
  return "cannot write " + quoted(file) + ": " + cause;
}

/// Lists the data files that `to` lacks. A different file of the same name is never overwritten.
failure plan_copies(const onnx::ModelProto& model, const fs::path& from, const fs::path& file,
                    std::vector<fs::path>& missing) {
  const fs::path to = folder_of(file);
  std::error_code error;
  for (const fs::path& data : data_files(model)) {
    if (fs::weakly_canonical(to / data, error) == fs::weakly_canonical(file, error) ||
        fs::equivalent(from / data, file, error)) {
      return quoted(file) + " is needed for the model's external data";
    }
    if (fs::equivalent(from, to, error)) continue;
    if (data.empty() || data.is_absolute() || *data.begin() == "..") {
      return "external data " + quoted(data) + " lies outside the model's folder, so it cannot go along";
    }
    if (!fs::exists(to / data, error)) {
      missing.push_back(data);
    } else if (!same_contents(from / data, to / data)) {
      return quoted(to / data) + " exists, and differs from the model's external data";
    }
  }
  return std::nullopt;
}

failure copy_data(const fs::path& from, const fs::path& to) {
  std::error_code error;
  fs::create_directories(to.parent_path(), error);
  return replace_file(to, [&](int /*descriptor*/, const fs::path& temporary) {
    const bool copied = fs::copy_file(from, temporary, fs::copy_options::overwrite_existing, error);
    errno = error.value();
    return copied;
  });
}

}  // namespace

failure read_model(const fs::path& file, onnx::ModelProto& model) {
  std::error_code error;
  if (fs::is_directory(file, error)) return "cannot read it: it is a folder";
  std::ifstream stream{file, std::ios::binary};
  if (!stream) return "cannot read it: " + last_error();
  if (!model.ParseFromIstream(&stream)) return "not an ONNX model, or a truncated one: it does not parse";
  if (!model.has_graph()) return "not an ONNX model, or a truncated one: it has no graph";
  return std::nullopt;
}

failure check_model(const onnx::ModelProto& model, const fs::path& file) {
  if (model.ir_version() >= 3 && model.opset_import().empty())
    return "it imports no opset; it may be truncated";
  if (failure missing = find_missing_function(model)) return missing;
  for (const fs::path& data : data_files(model)) {
    std::error_code error;
    if (!fs::is_regular_file(folder_of(file) / data, error))
      return "external data " + quoted(data) + " is missing";
  }
  try {
    if (!is_too_new(model)) run_checker(model, folder_of(file));
  } catch (const std::exception& fault) {
    return fault.what();
  }
  return std::nullopt;
}

failure write_model(const onnx::ModelProto& model, const fs::path& source, const fs::path& file) {
  const auto serialize = [&](int descriptor, const fs::path& /*name*/) {
    errno = EFBIG;  // What a failure means if no system call failed: protobuf stops at 2 GB.
    return model.SerializeToFileDescriptor(descriptor);
  };
  std::error_code error;
  if (fs::exists(file, error) && !fs::is_regular_file(file, error)) {  // A pipe or a device is not replaced.
    const int descriptor = open(file.c_str(), O_WRONLY);
    if (descriptor >= 0 && serialize(descriptor, file) && close(descriptor) == 0) return std::nullopt;
    return "cannot write " + quoted(file) + ": " + last_error();
  }
  if (!fs::is_directory(folder_of(file), error)) return "cannot write " + quoted(file) + ": no such folder";

  std::vector<fs::path> missing;
  if (failure fault = plan_copies(model, folder_of(source), file, missing)) return fault;
  failure fault;
  for (const fs::path& data : missing) {
    if (!fault) fault = copy_data(folder_of(source) / data, folder_of(file) / data);
  }
  const fs::path target = fs::weakly_canonical(file, error);  // A link goes on pointing at the model.
  if (!fault) fault = replace_file(fs::is_symlink(file, error) && !target.empty() ? target : file, serialize);
  for (const fs::path& data : missing) {
    if (fault) fs::remove(folder_of(file) / data, error);
  }
  return fault;
}

}  // namespace regraft::onnx_tool
