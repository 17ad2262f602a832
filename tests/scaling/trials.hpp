// One trial for each transform: the setting that it needs, how to run it, and how much memory it may take.
#pragma once

#include <cstddef>
#include <functional>
#include <span>
#include <string_view>

#include "samples.hpp"

namespace regraft::scaling {

/// Runs its argument, which is the transform alone, and measures it.
using meter = std::function<void(const std::function<void()>&)>;

struct trial {
  std::string_view name;
  setting wanted;
  /// The most heap that it may take for each op of the input. The ops that it creates count too.
  std::size_t bytes_an_op = 0;
  /// Calls the meter once, and leaves a valid program. Gives the work done: the ops moved, made or erased,
  /// the facts found, or the entries of the lists that were edited.
  std::size_t (*run)(sample&, const meter&) = nullptr;
};

/// Those with the same setting are adjacent.
std::span<const trial> trials();

}  // namespace regraft::scaling
