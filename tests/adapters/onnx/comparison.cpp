// Every command on many models: ONNX's own test data, generated models and real networks. Each result must
// pass the checker, and give the same bits as its original wherever onnxruntime can tell.
#include <doctest/doctest.h>
#include <onnx/onnx-data_pb.h>

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <iostream>
#include <map>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "adapters/onnx/model_generator.hpp"
#include "adapters/onnx/models.hpp"

namespace regraft::test {
namespace {

namespace fs = std::filesystem;

std::vector<std::string> pipelines() {
  return {"partition",
          "partition max-ops=4 | deduplicate | prune",
          "sink-constants",
          "sink",
          "sink clone",
          "hoist",
          "schedule",
          "schedule order=memory",
          "schedule order=random seed=1",
          "prune",
          "deduplicate",
          "cse",
          "outline-repeats"};
}

template <class Message>
Message read_message(const fs::path& file) {
  Message message;
  std::ifstream stream{file, std::ios::binary};
  REQUIRE_MESSAGE(message.ParseFromIstream(&stream), file);
  return message;
}

std::vector<fs::path> models_under(const fs::path& folder) {
  if (!fs::is_directory(folder)) {
    std::cout << "skipped: the models in " << folder.lexically_normal().string() << ", which is missing\n";
    return {};
  }
  std::set<fs::path> files;
  for (const auto& entry : fs::recursive_directory_iterator{folder}) {
    if (entry.path().extension() == ".onnx") files.insert(entry.path());
  }
  REQUIRE_FALSE(files.empty());
  return {files.begin(), files.end()};
}

/// For each pipeline, how many models it changed, and how many of those were run.
class tally {
 public:
  /// `expected` has a run for each set of inputs, or none if the original cannot be run.
  onnx::ModelProto compare(const std::string& pipeline, const onnx::ModelProto& before,
                           std::span<const feeds> inputs, std::span<const model_run> expected) {
    CAPTURE(pipeline);
    onnx::ModelProto after = before;
    run_commands(pipeline, after);
    counts& count = counts_[pipeline];
    if (after.SerializeAsString() == before.SerializeAsString()) return after;
    ++count.changed;
    check_valid(before, after);
    if (!expected.empty()) ++count.run;
    for (std::size_t i = 0; i < expected.size(); ++i) {
      const model_run found = run_model(after, inputs[i]);
      CHECK(found.error.value_or("") == "");
      CHECK((found.error || found.outputs == expected[i].outputs));
    }
    return after;
  }

  int changed(const std::string& pipeline) { return counts_[pipeline].changed; }

  void print() const {
    for (const auto& [pipeline, count] : counts_) {
      std::cout << "  " << pipeline << ": " << count.changed << " changed, " << count.run << " of them run\n";
    }
  }

 private:
  struct counts {
    int changed = 0;
    int run = 0;
  };
  std::map<std::string, counts> counts_;
};

/// onnxruntime has no way to be given an empty sequence, so one gets an element.
feed sequence_feed(const onnx::SequenceProto& sequence) {
  feed input{{sequence.tensor_values().begin(), sequence.tensor_values().end()}, true};
  if (input.tensors.empty()) {
    input.tensors.emplace_back().set_data_type(onnx::TensorProto::FLOAT);
    input.tensors.front().add_float_data(1);
  }
  return input;
}

/// The files are numbered by the inputs that have no initializer.
feeds recorded_inputs(const onnx::ModelProto& model, const fs::path& folder) {
  std::set<std::string> initialized;
  for (const auto& initializer : model.graph().initializer()) initialized.insert(initializer.name());
  feeds inputs;
  int number = 0;
  for (const auto& input : model.graph().input()) {
    if (initialized.contains(input.name())) continue;
    const fs::path file = folder / "test_data_set_0" / ("input_" + std::to_string(number++) + ".pb");
    if (input.type().has_sequence_type()) {
      inputs[input.name()] = sequence_feed(read_message<onnx::SequenceProto>(file));
    } else if (input.type().has_optional_type()) {
      const auto optional = read_message<onnx::OptionalProto>(file);
      if (optional.has_tensor_value()) inputs[input.name()].tensors = {optional.tensor_value()};
      if (optional.has_sequence_value()) inputs[input.name()] = sequence_feed(optional.sequence_value());
    } else {
      auto tensor = read_message<onnx::TensorProto>(file);
      tensor.set_data_type(input.type().tensor_type().elem_type());  // bfloat16 is recorded as uint16.
      inputs[input.name()].tensors = {tensor};
    }
  }
  return inputs;
}

bool draws_unseeded_numbers(const onnx::ModelProto& model) {
  return std::any_of(
      model.graph().node().begin(), model.graph().node().end(), [](const onnx::NodeProto& node) {
        const auto is_seed = [](const auto& attribute) { return attribute.name() == "seed"; };
        const bool draws = node.op_type().starts_with("Random") || node.op_type() == "Bernoulli" ||
                           node.op_type() == "Multinomial" ||
                           (node.op_type() == "Dropout" && node.input_size() > 2);
        return draws && std::none_of(node.attribute().begin(), node.attribute().end(), is_seed);
      });
}

onnx::TensorProto random_tensor(std::int64_t count, float low, float high, std::uint32_t seed) {
  onnx::TensorProto tensor;
  tensor.set_data_type(onnx::TensorProto::FLOAT);
  tensor.add_dims(count);
  tensor.mutable_raw_data()->resize(static_cast<std::size_t>(count) * sizeof(float));
  char* next = tensor.mutable_raw_data()->data();
  for (std::uint64_t state = seed; count > 0; --count, next += sizeof(float)) {
    state = (state * 6364136223846793005U) + 1442695040888963407U;
    const float number = low + ((high - low) * static_cast<float>(state >> 40U) * 0x1p-24F);
    std::memcpy(next, &number, sizeof number);
  }
  return tensor;
}

template <class Number>
std::vector<Number> numbers_in(const std::string& bytes) {
  std::vector<Number> numbers(bytes.size() / sizeof(Number));
  std::memcpy(numbers.data(), bytes.data(), bytes.size());
  return numbers;
}

/// The networks fill each weight with a constant, by a ConstantOfShape. That becomes a Reshape of a new
/// input.
feeds randomize_weights(onnx::GraphProto& graph) {
  std::map<std::string, const onnx::TensorProto*> initializers;
  for (const auto& initializer : graph.initializer()) initializers[initializer.name()] = &initializer;
  feeds weights;
  for (onnx::NodeProto& node : *graph.mutable_node()) {
    if (node.op_type() != "ConstantOfShape") continue;
    const auto shape = numbers_in<std::int64_t>(initializers.at(node.input(0))->raw_data());
    std::int64_t count = 1;
    for (const std::int64_t extent : shape) count *= extent;
    // Matrices keep the variance of what they multiply. Vectors may be variances, so they are positive.
    const float bound = std::sqrt(3.0F * static_cast<float>(shape.front()) / static_cast<float>(count));
    const bool is_vector = shape.size() == 1;
    const auto seed = static_cast<std::uint32_t>(weights.size());
    onnx::ValueInfoProto& input = *graph.add_input();
    input.set_name(node.output(0) + "_flat");
    input.mutable_type()->mutable_tensor_type()->set_elem_type(onnx::TensorProto::FLOAT);
    input.mutable_type()->mutable_tensor_type()->mutable_shape()->add_dim()->set_dim_value(count);
    weights[input.name()].tensors.push_back(
        random_tensor(count, is_vector ? 0.5F : -bound, is_vector ? 1.0F : bound, seed));
    node.set_op_type("Reshape");
    node.clear_attribute();
    node.add_input(input.name());
    node.mutable_input()->SwapElements(0, 1);
  }
  return weights;
}

void set_image(const onnx::GraphProto& graph, std::uint32_t seed, feeds& inputs) {
  for (const auto& input : graph.input()) {
    const auto& dimensions = input.type().tensor_type().shape().dim();
    if (dimensions.size() != 4 || dimensions[3].dim_value() != 224) continue;
    onnx::TensorProto image = random_tensor(std::int64_t{3} * 224 * 224, -1, 1, seed);
    image.clear_dims();
    for (const auto& dimension : dimensions) image.add_dims(dimension.dim_value());
    inputs[input.name()].tensors = {image};
  }
}

/// Runs the network, and makes sure that a wrong answer could be told from the right one.
model_run telling_run(const onnx::ModelProto& network, feeds& inputs) {
  set_image(network.graph(), 1, inputs);
  const model_run other = run_model(network, inputs);
  set_image(network.graph(), 2, inputs);
  model_run run = run_model(network, inputs);
  REQUIRE(run.error.value_or("") == "");
  const auto scores = numbers_in<float>(run.outputs.front().bytes);
  CHECK(std::all_of(scores.begin(), scores.end(), [](float score) { return std::isfinite(score); }));
  CHECK(std::set<float>(scores.begin(), scores.end()).size() > scores.size() / 2);
  CHECK((run.outputs != other.outputs));
  return run;
}

}  // namespace

TEST_CASE("ONNX's test data keeps its validity and its outputs under every command") {
  const auto files = models_under("/usr/share/libonnx-testdata/data");
  if (files.empty()) return;
  tally results;
  std::size_t loaded = 0;
  std::size_t runnable = 0;
  const auto makes_no_group = [](const onnx::NodeProto& node) {
    return std::set<std::string>{"Constant", "QuantizeLinear", "DequantizeLinear"}.contains(node.op_type());
  };
  for (const fs::path& file : files) {
    CAPTURE(file);
    const auto model = read_message<onnx::ModelProto>(file);
    const feeds inputs = recorded_inputs(model, file.parent_path());
    std::vector<model_run> expected;
    const model_run run = run_model(model, inputs);
    if (run.loaded) ++loaded;
    if (run.loaded && run.error) std::cout << "loaded, but fails to run as it is: " << file << '\n';
    if (!run.error && !draws_unseeded_numbers(model)) expected = {run};
    if (!expected.empty()) ++runnable;
    for (const std::string& pipeline : pipelines()) {
      const auto after = results.compare(pipeline, model, {&inputs, 1}, expected);
      if (pipeline == "partition") {
        CHECK((after.functions_size() == model.functions_size()) ==
              std::all_of(model.graph().node().begin(), model.graph().node().end(), makes_no_group));
      }
      if (run.loaded && expected.empty()) CHECK(run_model(after, inputs).loaded);
    }
  }
  std::cout << "test data: " << files.size() << " models, " << loaded << " loaded, " << runnable
            << " deterministic and run by onnxruntime\n";
  results.print();
  if (has_runtime()) CHECK(runnable > files.size() * 9 / 10);
}

TEST_CASE("generated models keep their outputs under every command") {
  const char* wanted = std::getenv("REGRAFT_PROGRAMS");
  const unsigned count = wanted != nullptr ? static_cast<unsigned>(std::stoul(wanted)) : 20;
  auto all = pipelines();
  all.emplace_back(
      "hoist | sink clone | sink-constants | partition ops=Add,Neg,If,Constant | cse | prune | deduplicate");
  tally results;
  for (unsigned seed = 0; seed < count; ++seed) {
    const std::string text = model_generator{seed}.text();
    CAPTURE(seed);
    const onnx::ModelProto model = model_from(text);
    REQUIRE(checker_fault(model).value_or("") == "");
    const std::vector<feeds> inputs{sample_inputs(model, seed), sample_inputs(model, ~seed)};
    std::vector<model_run> expected;
    for (std::size_t i = 0; i < inputs.size() && has_runtime(); ++i) {
      REQUIRE(expected.emplace_back(run_model(model, inputs[i])).error.value_or("") == "");
    }
    for (const std::string& pipeline : all) results.compare(pipeline, model, inputs, expected);
  }
  std::cout << "generated: " << count << " models\n";
  results.print();
  for (const std::string& pipeline : all) {
    CAPTURE(pipeline);
    CHECK((results.changed(pipeline) > 0) == (pipeline != "schedule"));
  }
}

TEST_CASE("real networks with random weights keep their outputs under every command") {
  tally results;
  for (const fs::path& file : models_under(REGRAFT_ONNX_NETWORKS)) {
    CAPTURE(file);
    auto network = read_message<onnx::ModelProto>(file);
    feeds inputs = randomize_weights(*network.mutable_graph());
    std::vector<model_run> expected;
    if (has_runtime()) expected = {telling_run(network, inputs)};
    auto all = pipelines();
    all.emplace_back("partition ops=Conv,BatchNormalization,Relu | deduplicate | prune");
    for (const std::string& pipeline : all) {
      const auto after = results.compare(pipeline, network, {&inputs, 1}, expected);
      if (pipeline.starts_with("partition")) CHECK(after.functions_size() > 0);
    }
  }
  results.print();
}

TEST_CASE("on real networks the memory order lowers the peak, and deduplication the number of functions") {
  for (const fs::path& file : models_under(REGRAFT_ONNX_NETWORKS)) {
    const auto network = read_message<onnx::ModelProto>(file);
    std::cout << file.stem().string() << ", " << network.graph().node_size() << " nodes\n";
    for (const std::string start : {"schedule", "schedule order=random seed=1"}) {
      onnx::ModelProto model = network;
      const std::string report = run_commands(start + " | schedule order=memory explain", model).back();
      std::cout << "  after " << start << ": " << report << '\n';
      CHECK(std::stoull(report.substr(report.find(',') + 1)) <
            std::stoull(report.substr(report.find(':') + 1)));
    }
    for (const std::string options : {"ops=Conv,BatchNormalization,Relu", "max-ops=4"}) {
      onnx::ModelProto model = network;
      run_commands("partition " + options, model);
      const int before = model.functions_size();
      run_commands("deduplicate", model);
      std::cout << "  " << options << ": " << before << " functions, then " << model.functions_size() << '\n';
      CHECK(model.functions_size() < before);
    }
  }
}

}  // namespace regraft::test
