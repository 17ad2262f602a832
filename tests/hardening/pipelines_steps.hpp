// The steps of a random pipeline, and the forms of the reference adapter that each must serve.
//
// The steps lie in four files, so that a change to one transform compiles only its own family again.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <string_view>
#include <variant>
#include <vector>

#include <range/v3/view/iota.hpp>
#include <range/v3/view/transform.hpp>

#include <regraft/ir/indexed.hpp>
#include <regraft/reference/adapter.hpp>

#include "hardening/pipelines_turn.hpp"
#include "support/both_ways.hpp"

namespace regraft::test::pipelines {

/// The reference adapter. Once told to, it lists a value's uses in another order at every call.
class shuffling_adapter : public reference::adapter {
 public:
  using adapter::adapter;

  bool shuffles = false;

  /// A view of the live list, as a host's is, so that an edit during the loop shows.
  // NOLINTNEXTLINE(bugprone-derived-method-shadowing-base-method): the library calls it by name.
  auto uses(value used) {
    static constexpr std::array<std::size_t, 4> primes{100'003, 100'019, 100'043, 100'049};
    const std::size_t count = used->uses.size();
    const std::size_t first = shuffles ? dice_.below(count + 1) : 0;
    const std::size_t stride = shuffles ? primes[dice_.below(primes.size())] : 1;
    return ranges::views::transform(ranges::views::iota(std::size_t{0}, count), [=](std::size_t i) {
      const reference::use site = used->uses.at((first + (i * stride)) % count);
      return use<op, block>::operand(site.user, site.index);
    });
  }

 private:
  dice dice_{0};
};

/// The bare adapter, with a hash that ignores addresses and often collides.
class rehashed_adapter : public bare_adapter {
 public:
  using bare_adapter::bare_adapter;

  struct hash {
    template <class Part>
    std::size_t operator()(const Part* part) const {
      return part != nullptr ? scramble(part->id / 3) : 0;
    }
  };
};

static_assert(navigable_ir<shuffling_adapter> && !navigable_ir<rehashed_adapter>);

using any_adapter = std::variant<shuffling_adapter*, indexed<shuffling_adapter>*, rehashed_adapter*,
                                 indexed<rehashed_adapter>*>;

struct step {
  std::string_view name;
  std::size_t weight;  ///< How often it is drawn.
  void (*run)(any_adapter, turn&);
  bool can_refuse = true;
};

/// `Use` is the type of a lambda `(auto& ir, turn&)`.
template <class Use>
step step_of(std::string_view name, std::size_t weight, Use /*use*/, bool can_refuse = true) {
  const auto run = [](any_adapter form, turn& now) { std::visit([&](auto* ir) { Use{}(*ir, now); }, form); };
  return {name, weight, run, can_refuse};
}

namespace motion {
std::vector<step> steps();
}
namespace boundary {
std::vector<step> steps();
}
namespace calls {
std::vector<step> steps();
}
namespace lists {
std::vector<step> steps();
}

}  // namespace regraft::test::pipelines
