// Makes the model files for tool.sh: protobuf's text format on stdin, the model on stdout.
#include <google/protobuf/io/zero_copy_stream_impl.h>
#include <google/protobuf/text_format.h>
#include <onnx/onnx_pb.h>

#include <iostream>

int main() {
  google::protobuf::io::IstreamInputStream text{&std::cin};
  onnx::ModelProto model;
  return google::protobuf::TextFormat::Parse(&text, &model) && model.SerializeToOstream(&std::cout) ? 0 : 1;
}
