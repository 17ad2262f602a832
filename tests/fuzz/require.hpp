// How a fuzz target reports a wrong answer: libFuzzer keeps the input of a run that aborts.
#pragma once

#include <cstdlib>
#include <iostream>
#include <string_view>

inline void require(bool holds, std::string_view claim, std::string_view evidence = {}) {
  if (holds) return;
  std::cerr << "It does not hold that " << claim << ":\n" << evidence << '\n';
  std::abort();
}
