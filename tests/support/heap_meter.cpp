// Counts the bytes that `operator new` has handed out.
#include "heap_meter.hpp"

#include <malloc.h>

#include <algorithm>
#include <atomic>
#include <cstdlib>
#include <new>

namespace {

// Other tests of the same program run threads. A meter is right while only one allocates.
std::atomic<std::size_t> in_use = 0;
std::atomic<std::size_t> most_in_use = 0;

}  // namespace

void* operator new(std::size_t size, const std::nothrow_t& /*tag*/) noexcept {
  void* const memory = std::malloc(std::max<std::size_t>(size, 1));
  const std::size_t now = in_use += malloc_usable_size(memory);
  if (now > most_in_use) most_in_use = now;
  return memory;
}

void* operator new(std::size_t size) {
  void* const memory = operator new(size, std::nothrow);
  if (memory == nullptr) std::abort();
  return memory;
}

void operator delete(void* memory) noexcept {
  in_use -= malloc_usable_size(memory);
  std::free(memory);
}

void operator delete(void* memory, std::size_t /*size*/) noexcept { operator delete(memory); }

namespace regraft::test {

heap_meter::heap_meter() : start_(in_use) { most_in_use = start_; }

std::size_t heap_meter::peak() const { return most_in_use - start_; }

}  // namespace regraft::test
