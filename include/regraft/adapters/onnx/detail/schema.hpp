// Every field of ONNX's schema that the adapter has a rule for, as of IR version 13.
//
// The ONNX library that a program links may be older or newer than this list. So the list goes by numbers,
// and a field that it lacks counts as unknown even if the library can parse it.
#pragma once

#include <algorithm>
#include <map>
#include <string_view>
#include <vector>

namespace regraft::detail::onnx_ir {

struct field {
  int number;
  std::string_view name;
  /// The type of a field that is a message.
  std::string_view holds{};
  /// The field is documentation or metadata. It is moved and erased with its message, and functions that
  /// differ only in it are still merged.
  bool is_note = false;
};

constexpr field doc_string(int number) { return {number, "doc_string", {}, true}; }
constexpr field metadata(int number) { return {number, "metadata_props", "StringStringEntryProto", true}; }

// The fields that the adapter reads though ONNX 1.12 has no accessors for them.
inline constexpr field model_devices{26, "configuration", "DeviceConfigurationProto"};
inline constexpr field node_overload{8, "overload"};
inline constexpr field node_devices{10, "device_configurations", "NodeDeviceConfigurationProto"};
inline constexpr field device_sharding{2, "sharding_spec", "ShardingSpecProto"};
inline constexpr field sharded_name{1, "tensor_name"};
inline constexpr field function_defaults{11, "attribute_proto", "AttributeProto"};
inline constexpr field function_value_info{12, "value_info", "ValueInfoProto"};
inline constexpr field function_overload{13, "overload"};

/// A field may join this list once the reader resolves any name in it, the writer keeps it true, and
/// equivalence.hpp compares it.
inline const std::vector<field>& fields_of(std::string_view message) {
  // clang-format off
  static const std::map<std::string_view, std::vector<field>> schema{
      {"ModelProto",
       {{1, "ir_version"}, {2, "producer_name"}, {3, "producer_version"}, {4, "domain"}, {5, "model_version"},
        doc_string(6), {7, "graph", "GraphProto"}, {8, "opset_import", "OperatorSetIdProto"}, metadata(14),
        {20, "training_info", "TrainingInfoProto"}, {25, "functions", "FunctionProto"}, model_devices}},
      {"OperatorSetIdProto", {{1, "domain"}, {2, "version"}}},
      {"StringStringEntryProto", {{1, "key"}, {2, "value"}}},
      {"TrainingInfoProto",
       {{1, "initialization", "GraphProto"}, {2, "algorithm", "GraphProto"},
        {3, "initialization_binding", "StringStringEntryProto"},
        {4, "update_binding", "StringStringEntryProto"}}},
      {"FunctionProto",
       {{1, "name"}, {4, "input"}, {5, "output"}, {6, "attribute"}, {7, "node", "NodeProto"}, doc_string(8),
        {9, "opset_import", "OperatorSetIdProto"}, {10, "domain"}, function_defaults, function_value_info,
        function_overload, metadata(14)}},
      {"GraphProto",
       {{1, "node", "NodeProto"}, {2, "name"}, {5, "initializer", "TensorProto"}, doc_string(10),
        {11, "input", "ValueInfoProto"}, {12, "output", "ValueInfoProto"},
        {13, "value_info", "ValueInfoProto"}, {14, "quantization_annotation", "TensorAnnotation"},
        {15, "sparse_initializer", "SparseTensorProto"}, metadata(16)}},
      {"TensorAnnotation",
       {{1, "tensor_name"}, {2, "quant_parameter_tensor_names", "StringStringEntryProto"}}},
      {"NodeProto",
       {{1, "input"}, {2, "output"}, {3, "name"}, {4, "op_type"}, {5, "attribute", "AttributeProto"},
        doc_string(6), {7, "domain"}, node_overload, metadata(9), node_devices}},
      {"AttributeProto",
       {{1, "name"}, {2, "f"}, {3, "i"}, {4, "s"}, {5, "t", "TensorProto"}, {6, "g", "GraphProto"},
        {7, "floats"}, {8, "ints"}, {9, "strings"}, {10, "tensors", "TensorProto"},
        {11, "graphs", "GraphProto"}, doc_string(13), {14, "tp", "TypeProto"},
        {15, "type_protos", "TypeProto"}, {20, "type"}, {21, "ref_attr_name"},
        {22, "sparse_tensor", "SparseTensorProto"}, {23, "sparse_tensors", "SparseTensorProto"}}},

      {"TensorProto",
       {{1, "dims"}, {2, "data_type"}, {3, "segment", "Segment"}, {4, "float_data"}, {5, "int32_data"},
        {6, "string_data"}, {7, "int64_data"}, {8, "name"}, {9, "raw_data"}, {10, "double_data"},
        {11, "uint64_data"}, doc_string(12), {13, "external_data", "StringStringEntryProto"},
        {14, "data_location"}, metadata(16)}},
      {"Segment", {{1, "begin"}, {2, "end"}}},
      {"SparseTensorProto", {{1, "values", "TensorProto"}, {2, "indices", "TensorProto"}, {3, "dims"}}},

      {"ValueInfoProto", {{1, "name"}, {2, "type", "TypeProto"}, doc_string(3), metadata(4)}},
      {"TypeProto",
       {{1, "tensor_type", "Tensor"}, {4, "sequence_type", "Sequence"}, {5, "map_type", "Map"},
        {6, "denotation"}, {7, "opaque_type", "Opaque"}, {8, "sparse_tensor_type", "SparseTensor"},
        {9, "optional_type", "Optional"}}},
      {"Tensor", {{1, "elem_type"}, {2, "shape", "TensorShapeProto"}}},
      {"SparseTensor", {{1, "elem_type"}, {2, "shape", "TensorShapeProto"}}},
      {"Sequence", {{1, "elem_type", "TypeProto"}}},
      {"Optional", {{1, "elem_type", "TypeProto"}}},
      {"Map", {{1, "key_type"}, {2, "value_type", "TypeProto"}}},
      {"Opaque", {{1, "domain"}, {2, "name"}}},
      {"TensorShapeProto", {{1, "dim", "Dimension"}}},
      {"Dimension", {{1, "dim_value"}, {2, "dim_param"}, {3, "denotation"}}},

      {"DeviceConfigurationProto", {{1, "name"}, {2, "num_devices"}, {3, "device"}}},
      {"NodeDeviceConfigurationProto", {{1, "configuration_id"}, device_sharding, {3, "pipeline_stage"}}},
      {"ShardingSpecProto",
       {sharded_name, {2, "device"}, {3, "index_to_device_group_map", "IntIntListEntryProto"},
        {4, "sharded_dim", "ShardedDimProto"}}},
      {"IntIntListEntryProto", {{1, "key"}, {2, "value"}}},
      {"ShardedDimProto", {{1, "axis"}, {2, "simple_sharding", "SimpleShardedDimProto"}}},
      {"SimpleShardedDimProto", {{1, "dim_value"}, {2, "dim_param"}, {3, "num_shards"}}}};
  // clang-format on
  static const std::vector<field> none;
  const auto found = schema.find(message);
  return found != schema.end() ? found->second : none;
}

/// Null if the list lacks it.
inline const field* find_field(const std::vector<field>& fields, int number) {
  const auto found = std::ranges::find_if(fields, [&](const field& each) { return each.number == number; });
  return found != fields.end() ? &*found : nullptr;
}

}  // namespace regraft::detail::onnx_ir
