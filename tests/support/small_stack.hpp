// Shows that code does not recurse over its input.
#pragma once

#include <pthread.h>

#include <cstddef>
#include <functional>

#include <doctest/doctest.h>

namespace regraft::test {

/// Runs `work` to its end on a thread whose stack is 1 MB.
inline void on_small_stack(std::function<void()> work) {
  const auto start = [](void* argument) -> void* {
    (*static_cast<std::function<void()>*>(argument))();
    return nullptr;
  };
  pthread_attr_t attributes;
  REQUIRE(pthread_attr_init(&attributes) == 0);
  REQUIRE(pthread_attr_setstacksize(&attributes, std::size_t{1} << 20U) == 0);
  pthread_t thread{};
  REQUIRE(pthread_create(&thread, &attributes, start, &work) == 0);
  pthread_join(thread, nullptr);
  pthread_attr_destroy(&attributes);
}

}  // namespace regraft::test
