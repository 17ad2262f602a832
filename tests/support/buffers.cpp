// The program generator's runs of accesses to several allocations, through views and in-place results.
#include <algorithm>
#include <cstddef>

#include "support/function_generator.hpp"

namespace regraft::test {
namespace {

constexpr const char* wide_type = "memref<4xi32>";
constexpr const char* square_type = "memref<2x2xi32>";

std::string slice(int offset, int size, int stride) {
  const auto list = [](const char* name, int number) {
    return std::string{", static_"}.append(name).append(" = array<i64: ").append(std::to_string(number)) +
           '>';
  };
  return "operandSegmentSizes = array<i32: 1, 0, 0, 0>" + list("offsets", offset) + list("sizes", size) +
         list("strides", stride);
}

}  // namespace

// Each has two elements. Two views of a wide buffer may be equal, overlap in part, or lie apart.
typed_name function_generator::view_of(const typed_name& buffer) {
  if (buffer.type != wide_type) {
    const bool casts = one_in(2);
    return casts ? apply("memref.cast", {buffer})
                 : define({"regraft.add_in_place", {buffer, integer()}, {buffer.type}})[0];
  }
  if (one_in(4)) return define({"memref.reinterpret_cast", {buffer}, {cell_type}, slice(0, 2, 1)})[0];
  typed_name whole = buffer;
  if (one_in(4)) {
    const std::string groups = "reassociation = [[0, 1]]";
    const typed_names square = define({"memref.expand_shape",
                                       {buffer},
                                       {square_type},
                                       groups + ", static_output_shape = array<i64: 2, 2>"});
    whole = define({"memref.collapse_shape", square, {wide_type}, groups})[0];
  }
  const int offset = static_cast<int>(below(3));
  const int stride = offset < 2 && one_in(3) ? 2 : 1;
  const std::string type = std::string{"memref<2xi32, strided<["}
                               .append(std::to_string(stride))
                               .append("], offset: ")
                               .append(std::to_string(offset))
                               .append(">>");
  return define({"memref.subview", {whole}, {type}, slice(offset, 2, stride)})[0];
}

void function_generator::buffers() {
  const auto element = [&](std::size_t index) { return constant(static_cast<int>(index), "index"); };
  const std::size_t first = visible_.size();
  typed_names all{cell()};
  typed_names on_heap;
  for (std::size_t count = 1 + below(2); count > 0; --count) {
    const bool is_wide = one_in(2);
    const bool is_heap = one_in(2);
    all.push_back(define({is_heap ? "memref.alloc" : "memref.alloca",
                          {},
                          {is_wide ? wide_type : cell_type},
                          "operandSegmentSizes = array<i32: 0, 0>"})[0]);
    if (is_heap) on_heap.push_back(all.back());
  }
  const auto some_buffer = [&] { return all[below(all.size())]; };
  for (std::size_t count = 3 + below(5); count > 0; --count) {
    const std::size_t kind = below(8);
    if (kind < 3) all.push_back(view_of(some_buffer()));
    const typed_name buffer = kind < 3 ? all.back() : some_buffer();
    if (kind == 3 && budget_ > 0) {
      statement();
    } else if (one_in(2)) {
      define({"memref.load", {buffer, element(below(2))}, {integer_type}});
    } else {
      define({"memref.store", {integer(), buffer, element(below(2))}});
    }
  }
  if (on_heap.empty()) return;
  for (const typed_name& buffer : on_heap) define({"memref.dealloc", {buffer}});
  // Any memref since the first allocation may name what was freed.
  const auto dangling =
      std::ranges::remove_if(visible_.begin() + static_cast<std::ptrdiff_t>(first), visible_.end(),
                             [](const visible_value& value) { return value.type.starts_with("memref"); });
  visible_.erase(dangling.begin(), dangling.end());
}

}  // namespace regraft::test
