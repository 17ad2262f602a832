// Finds the bytes of each external tensor, and copies them.
#include "onnx-tool/export/external_data.hpp"

#include <unistd.h>

#include <algorithm>
#include <charconv>
#include <compare>
#include <cstdint>
#include <cstdio>
#include <fstream>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include <regraft/adapters/onnx/dimensions.hpp>
#include <regraft/adapters/onnx/proto_edits.hpp>
#include <regraft/ir/sizes.hpp>

#include "driver/files.hpp"
#include "onnx-tool/export/folder.hpp"
#include "onnx-tool/model_contents.hpp"

namespace regraft::onnx_tool {
namespace {

namespace fs = std::filesystem;

struct byte_range {
  std::string file;
  std::uint64_t offset = 0;
  std::uint64_t length = 0;

  auto operator<=>(const byte_range&) const = default;
};

std::optional<std::uint64_t> size_by_type(const onnx::TensorProto& tensor) {
  const auto bits = onnx_element_bits(tensor.data_type());
  const std::vector<std::uint64_t> extents(tensor.dims().begin(), tensor.dims().end());
  return bits ? dense_size_in_bytes(*bits, extents) : std::nullopt;
}

/// A length that is left out, or is 0, means the tensor's size, as it does to runtimes.
failure find_bytes(const onnx::TensorProto& tensor, const fs::path& folder, byte_range& range) {
  const std::string subject = tensor.name().empty() ? "the external data of a constant"
                                                    : "the external data of '" + tensor.name() + "'";
  fs::path location;
  for (const auto& entry : tensor.external_data()) {
    if (entry.key() == "location") location = fs::path{entry.value()}.lexically_normal();
    if (entry.key() != "offset" && entry.key() != "length") continue;
    const char* const end = entry.value().data() + entry.value().size();
    const auto [stop, fault] =
        std::from_chars(entry.value().data(), end, entry.key() == "offset" ? range.offset : range.length);
    if (fault != std::errc{} || stop != end)
      return subject + " has the " + entry.key() + " '" + entry.value() + "', which is no whole number";
  }
  if (location.empty()) return subject + " has no location";
  if (location.is_absolute() || *location.begin() == "..")
    return subject + " lies outside the model's folder, in '" + location.string() + "'";
  range.file = (folder / location).string();
  std::error_code error;
  const std::uint64_t size = fs::file_size(range.file, error);
  if (error) return "cannot read '" + range.file + "': " + error.message();
  const std::uint64_t rest = size - std::min(size, range.offset);
  if (range.length == 0) range.length = size_by_type(tensor).value_or(rest);
  if (range.offset > size || range.length > rest)
    return subject + " goes past the end of '" + location.string() + "'";
  return std::nullopt;
}

class data_writer {
 public:
  explicit data_writer(const fs::path& file) : path_(file), file_(std::fopen(file.c_str(), "wbx")) {}

  [[nodiscard]] failure check_open() const { return file_ ? std::nullopt : write_failure(); }

  /// Tensors that shared their bytes still do.
  failure relocate(onnx::TensorProto& tensor, const byte_range& range) {
    const std::uint64_t alignment = range.length >= page ? page : least_alignment;
    const auto [place, is_new] = offsets_.try_emplace(range, (end_ + alignment - 1) / alignment * alignment);
    if (failure fault = is_new ? copy(range, place->second) : std::nullopt) return fault;
    // A checksum is of the whole of the old file, so it goes with the other entries.
    tensor.clear_external_data();
    const auto set = [&](const char* key, const std::string& value) {
      auto& entry = *tensor.add_external_data();
      entry.set_key(key);
      entry.set_value(value);
    };
    set("location", path_.filename().string());
    set("offset", std::to_string(place->second));
    set("length", std::to_string(range.length));
    return std::nullopt;
  }

  failure finish() { return fsync(fileno(file_.get())) == 0 ? std::nullopt : write_failure(); }

 private:
  /// A runtime can map a tensor that starts on a page. Smaller ones are not worth the padding.
  static constexpr std::uint64_t page = 4096;
  static constexpr std::uint64_t least_alignment = 64;
  static constexpr std::uint64_t piece_size = 1U << 20U;

  struct closer {
    void operator()(std::FILE* file) const { std::fclose(file); }
  };

  [[nodiscard]] failure write_failure() const {
    const std::error_code error = driver::last_error();
    return "cannot write '" + path_.string() + "': " + error.message();
  }

  failure copy(const byte_range& range, std::uint64_t offset) {
    std::ifstream source{range.file, std::ios::binary};
    source.seekg(static_cast<std::streamoff>(range.offset));
    std::string piece(offset - end_, '\0');
    if (driver::write_stream(file_.get(), piece)) return write_failure();
    end_ = offset + range.length;
    for (std::uint64_t left = range.length; left > 0; left -= piece.size()) {
      if (failure fault = check_interruption()) return fault;
      piece.resize(std::min(left, piece_size));
      if (!source.read(piece.data(), std::ssize(piece))) return "cannot read '" + range.file + "'";
      if (driver::write_stream(file_.get(), piece)) return write_failure();
    }
    return std::nullopt;
  }

  fs::path path_;
  std::map<byte_range, std::uint64_t> offsets_;
  std::uint64_t end_ = 0;
  std::unique_ptr<std::FILE, closer> file_;
};

}  // namespace

failure gather_external_data(onnx::ModelProto& model, const fs::path& source_folder, const fs::path& file) {
  data_writer writer{file};
  if (failure fault = writer.check_open()) return fault;
  const model_contents contents{model};
  for (const onnx::TensorProto* tensor : contents.tensors) {
    if (tensor->data_location() != onnx::TensorProto::EXTERNAL) continue;
    byte_range range;
    if (failure fault = find_bytes(*tensor, source_folder, range)) return fault;
    // It is part of `model` or of a copy of a default attribute, and neither is const.
    if (failure fault = writer.relocate(const_cast<onnx::TensorProto&>(*tensor), range)) return fault;
  }
  for (int i = 0; i < model.functions_size(); ++i)
    onnx_set_default_attributes(*model.mutable_functions(i),
                                contents.defaults()[static_cast<std::size_t>(i)]);
  return writer.finish();
}

}  // namespace regraft::onnx_tool
