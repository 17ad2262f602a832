// Judges a transform by running programs before and after it.
#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include <regraft/reference/execution.hpp>
#include <regraft/reference/ir.hpp>

#include "support/generator.hpp"

namespace regraft::test {

/// What a transform may change. By default, only the order of stores to different cells with no other
/// effect between them.
struct tolerance {
  /// A run that failed an assert may now do more before it stops: for deferring asserts across effects.
  bool later_asserts = false;
};

/// Why `after` is not a faithful run of the program that gave `before`. Empty if it is.
///
/// A failed assert is defined behaviour and must be kept. A trap is not: then only the calls and unknown ops
/// before it, any of which might have ended the program, must still happen.
std::string disagreement(const reference::execution& before, const reference::execution& after,
                         tolerance allowed = {});

/// Why `after` is no faithful version of `before`, or empty. It must verify and survive printing and parsing,
/// and each public function with integer parameters must do the same on a range of inputs. A function that
/// the interpreter cannot run beforehand is passed over, except `@main`.
std::string fault_in_transformed(const reference::module& before, const reference::module& after,
                                 tolerance allowed = {});

/// What `@main` does on each of these inputs.
std::vector<reference::execution> runs_of(const reference::module& program,
                                          const std::vector<std::vector<std::int64_t>>& inputs);

/// FNV-1a, going on from an earlier digest.
std::uint64_t digest_of(std::string_view text, std::uint64_t earlier);

/// The number in an environment variable, if that is set.
std::uint64_t from_environment(const char* name, std::uint64_t fallback);

using module_transform = std::function<void(reference::module&)>;

/// Applies each transform to its own copy of `text`. Checks that the result is faithful, and the same for all
/// of them. Gives the result's text, or nothing after a failure.
std::string check_behaviour(std::string_view text, const std::vector<module_transform>& transforms,
                            tolerance allowed = {});

struct campaign {
  int programs = 100;  ///< The environment variable `REGRAFT_PROGRAMS` overrides this.
  program_shape shape{};
  tolerance allowed{};
  std::uint64_t first_seed = 0;  ///< `REGRAFT_SEED` overrides this.
};

/// `check_behaviour` on generated programs, up to the first failure, whose seed and program it prints.
/// Gives the share of programs that changed, from 0 to 1: check it, or doing nothing would pass.
[[nodiscard]] double check_campaign(const campaign& plan, const std::vector<module_transform>& transforms);

}  // namespace regraft::test
