// Model files: parsing, checking, external data, and writing that cannot leave half a file.
#include "onnx-tool/model_file.hpp"

#include <fcntl.h>
#include <google/protobuf/io/zero_copy_stream_impl.h>
#include <onnx/checker.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cctype>
#include <cerrno>
#include <concepts>
#include <cstdlib>
#include <exception>
#include <fstream>
#include <iterator>
#include <set>
#include <system_error>
#include <unordered_map>
#include <utility>
#include <vector>

#include "driver/files.hpp"
#include "onnx-tool/model_contents.hpp"

namespace regraft::onnx_tool {
namespace {

namespace fs = std::filesystem;
using driver::follow_links;
using driver::is_same_file;

std::string last_error() { return std::generic_category().message(errno); }

std::string quoted(const fs::path& path) { return "'" + path.string() + "'"; }

fs::path folder_of(const fs::path& file) { return file.has_parent_path() ? file.parent_path() : "."; }

/// Names the textual form that a file starts like, if any. `onnx.save` chooses these by the file's ending.
std::optional<std::string> textual_form(std::string start) {
  // Keeps ASCII alone, which drops a byte order mark and the other half of each letter in UTF-16.
  std::erase_if(start, [](unsigned char byte) { return byte == 0 || byte > 127; });
  const auto is_text = [](unsigned char byte) { return std::isprint(byte) != 0 || std::isspace(byte) != 0; };
  const std::size_t first = start.find_first_not_of(" \t\r\n");
  if (first == start.npos || !std::all_of(start.begin(), start.end(), is_text)) return std::nullopt;
  if (start[first] == '{') return "JSON";
  if (start[first] == '<' || start.find("=>") != start.npos) return "ONNX's text syntax";
  const bool has_fields = start.find("ir_version:") != start.npos || start.find("graph {") != start.npos;
  return has_fields ? "protobuf's text format" : "plain text";
}

bool is_stream(const fs::path& file) {
  std::error_code error;
  return file == "-" || (fs::exists(file, error) && !fs::is_regular_file(file, error));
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
  const model_contents contents{model};
  for (const onnx::NodeProto* node : contents.nodes) {
    if (node->domain() == "regraft" && !defined.contains(node->op_type())) {
      return "function 'regraft." + node->op_type() + "' is called but not defined";
    }
  }
  return std::nullopt;
}

/// `onnx::checker::check_model` can be told the model's folder only by reading the model from there.
void check_in_folder(const onnx::ModelProto& model, const fs::path& folder) {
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

/// `fill` writes a temporary file, given open and by name, which then takes the place of `file`, or of its
/// target.
template <std::predicate<int, const fs::path&> Fill>
failure replace_file(const fs::path& file, Fill fill) {
  const mode_t mask = umask(0);
  umask(mask);
  struct stat old{};
  const mode_t mode = stat(file.c_str(), &old) == 0 ? old.st_mode & ACCESSPERMS : DEFFILEMODE & ~mask;
  std::error_code error;
  const fs::path target = follow_links(file, error);
  if (error) return "cannot write " + quoted(file) + ": " + error.message();
  std::string temporary = (folder_of(target) / ".regraft-XXXXXX").string();
  const int descriptor = mkstemp(temporary.data());
  if (descriptor < 0) return "cannot write " + quoted(file) + ": " + last_error();
  const bool done = fill(descriptor, temporary) && fchmod(descriptor, mode) == 0 && fsync(descriptor) == 0 &&
                    rename(temporary.c_str(), target.c_str()) == 0;
  const std::string cause = last_error();
  close(descriptor);
  if (done) return std::nullopt;
  unlink(temporary.c_str());
  return "cannot write " + quoted(file) + ": " + cause;
}

struct data_copy {
  fs::path from;
  fs::path to;
};

/// Lists the data files that `to` lacks. A different file of the same name is never overwritten.
failure plan_copies(const onnx::ModelProto& model, const fs::path& from, const fs::path& to,
                    const fs::path& file, std::vector<data_copy>& missing) {
  std::error_code error;
  for (const fs::path& data : data_files(model)) {
    if (is_same_file(to / data, file)) return quoted(file) + " is needed for the model's external data";
    if (fs::equivalent(from, to, error)) continue;
    if (data.empty() || data.is_absolute() || *data.begin() == "..") {
      return "external data " + quoted(data) + " lies outside the model's folder, so it cannot go along";
    }
    if (!fs::exists(to / data, error)) {
      missing.push_back({from / data, to / data});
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
  const int descriptor = file == "-" ? dup(STDIN_FILENO) : open(file.c_str(), O_RDONLY);
  if (descriptor < 0) return "cannot read it: " + last_error();
  google::protobuf::io::FileInputStream stream{descriptor};
  stream.SetCloseOnDelete(true);
  std::optional<std::string> text;
  const void* start = nullptr;
  if (int size = 0; stream.Next(&start, &size)) {
    text = textual_form({static_cast<const char*>(start), static_cast<std::size_t>(size)});
    stream.BackUp(size);
  }
  const bool parses = model.ParseFromZeroCopyStream(&stream);
  if (stream.GetErrno() != 0) return "cannot read it: " + std::generic_category().message(stream.GetErrno());
  if (parses && model.has_graph()) return std::nullopt;
  if (text)
    return "not a binary ONNX model: it looks like " + *text +
           "; onnx.save writes a binary one under a name that ends in .onnx";
  return std::string{"not an ONNX model, or a truncated one: "} +
         (parses ? "it has no graph" : "it does not parse");
}

std::set<fs::path> data_files(const onnx::ModelProto& model) {
  std::set<fs::path> files;
  const model_contents contents{model};
  for (const onnx::TensorProto* tensor : contents.tensors) {
    if (tensor->data_location() != onnx::TensorProto::EXTERNAL) continue;
    for (const auto& entry : tensor->external_data()) {
      if (entry.key() == "location") files.insert(fs::path{entry.value()}.lexically_normal());
    }
  }
  return files;
}

std::vector<fs::path> data_folders(const fs::path& source, const fs::path& file) {
  if (is_stream(file)) return {};
  std::error_code error;
  const fs::path target = follow_links(file, error);
  // An input that is a link has managed without data beside its target.
  if (error || target == follow_links(source, error) ||
      fs::equivalent(folder_of(file), folder_of(target), error))
    return {folder_of(file)};
  return {folder_of(file), folder_of(target)};
}

failure check_complete(const onnx::ModelProto& model, const fs::path& file) {
  if (model.ir_version() >= 3 && model.opset_import().empty())
    return "it imports no opset; it may be truncated";
  if (failure missing = find_missing_function(model)) return missing;
  for (const fs::path& data : data_files(model)) {
    std::error_code error;
    if (!fs::is_regular_file(folder_of(file) / data, error))
      return "external data " + quoted(data) + " is missing";
  }
  return std::nullopt;
}

failure run_checker(const onnx::ModelProto& model, const fs::path& file) {
  try {
    if (!is_too_new(model)) check_in_folder(model, folder_of(file));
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
  if (is_stream(file)) {
    const int descriptor = file == "-" ? dup(STDOUT_FILENO) : open(file.c_str(), O_WRONLY);
    if (descriptor >= 0 && serialize(descriptor, file) && close(descriptor) == 0) return std::nullopt;
    return "cannot write " + quoted(file) + ": " + last_error();
  }
  if (!fs::is_directory(folder_of(file), error)) return "cannot write " + quoted(file) + ": no such folder";

  std::vector<data_copy> missing;
  for (const fs::path& folder : data_folders(source, file)) {
    if (failure fault = plan_copies(model, folder_of(source), folder, file, missing)) return fault;
  }
  failure fault;
  for (const data_copy& data : missing) {
    if (!fault) fault = copy_data(data.from, data.to);
  }
  if (!fault) fault = replace_file(file, serialize);
  for (const data_copy& data : missing) {
    if (fault) fs::remove(follow_links(data.to, error), error);
  }
  return fault;
}

}  // namespace regraft::onnx_tool
