// Measures the heap. A program that uses this also compiles heap_meter.cpp, which replaces `operator new`.
#pragma once

#include <cstddef>

namespace regraft::test {

/// One at a time, on one thread.
class heap_meter {
 public:
  heap_meter();

  /// The most bytes in use at once since this was made, beyond those in use then.
  [[nodiscard]] std::size_t peak() const;

 private:
  std::size_t start_;
};

}  // namespace regraft::test
