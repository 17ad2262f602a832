// The reference IR's rows for the tensor dialects, and how a user's own replace them.
#include <doctest/doctest.h>

#include <regraft/reference/op_table.hpp>

namespace api_0_2::described_rows_tests {
namespace {

using regraft::reference::op_row;
using regraft::reference::op_shape;
using regraft::reference::op_table;

TEST_CASE("a table describes the listed ops of the tensor dialects, and no others of them") {
  const op_table table;
  CHECK(table.find("stablehlo.constant").shape == op_shape::constant);
  CHECK(table.find("tosa.add").description != nullptr);
  CHECK(table.find("stablehlo.outfeed").effects == regraft::unknown_effects);
  CHECK(table.find("stablehlo.future_op").shape == op_shape::unknown);
}

TEST_CASE("an added row replaces a description, by name or by prefix") {
  op_table table;
  table.add(op_row{.name = "stablehlo.add"});
  table.add(op_row{.name = "tosa.*"});
  CHECK(table.find("stablehlo.add").description == nullptr);
  CHECK(table.find("stablehlo.subtract").description != nullptr);
  CHECK(table.find("tosa.add").description == nullptr);
}

}  // namespace
}  // namespace api_0_2::described_rows_tests
