// One call of a transform in a random pipeline: its arguments are drawn here, and its report is written down.
//
// Ops and blocks go by their number in the text before the call, so no choice depends on an address or on the
// order in which a transform asks. No expression draws twice, other than in a braced list.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <regraft/ir/refusal.hpp>
#include <regraft/reference/ir.hpp>

#include "support/differential.hpp"

namespace regraft::test::pipelines {

/// SplitMix64's finalizer.
constexpr std::uint64_t scramble(std::uint64_t word) {
  word = (word ^ (word >> 30U)) * 0xBF58476D1CE4E5B9;
  word = (word ^ (word >> 27U)) * 0x94D049BB133111EB;
  return word ^ (word >> 31U);
}

/// Random numbers that are the same with every standard library, and free to seed.
class dice {
 public:
  explicit dice(std::uint64_t seed) : state_(scramble(seed)) {}

  std::uint64_t next() { return scramble(state_ += 0x9E3779B97F4A7C15); }
  std::size_t below(std::size_t bound) { return next() % bound; }
  bool one_in(std::size_t odds) { return below(odds) == 0; }

 private:
  std::uint64_t state_;
};

/// What a turn leaves behind for the judge.
struct turn_record {
  std::string arguments;
  std::string report;
  bool may_have_changed = false;  ///< By the report. If not, the text must be as it was.
  bool refused = false;
  tolerance allowed{};
  std::string fault;  ///< A broken promise that the turn saw by itself.
};

class turn : public dice {
 public:
  using op = reference::op*;
  using value = reference::value*;
  using block = reference::block*;
  using region = reference::region*;
  using op_filter = std::function<bool(op)>;

  turn(reference::module& program, std::uint64_t seed);

  turn_record record;

  // Drawing. Each choice goes into the record under `name`.

  std::size_t number(std::string_view name, std::size_t bound);
  bool flag(std::string_view name, std::size_t odds = 2);
  std::string_view word(std::string_view name, std::initializer_list<std::string_view> words);
  /// Indices into a list of this size, in any order. Now and then one is out of range.
  std::vector<std::size_t> indices(std::size_t size);
  /// A permutation. Now and then it is too long, or repeats an index.
  std::vector<std::size_t> order(std::size_t size);

  /// An op that is `wanted`. Now and then, and if there is none, any op.
  op some_op(std::string_view name, const op_filter& wanted = {});
  /// A few ops from around one, in any order. Now and then one is from another block.
  std::vector<op> some_ops();
  region some_region();
  block some_block(const std::function<bool(block)>& wanted = {});
  /// Mostly the whole program.
  std::optional<region> scope();
  region function(const std::function<bool(region)>& wanted = {});
  /// Mostly a value from before `place`, of the type of `like` if there is one. It need not be visible there.
  value value_near(op place, value like = nullptr) const;

  /// A fixed random number for each op.
  std::function<std::uint64_t(op)> ranks();
  /// Accepts all ops, those of some names, or a random share.
  op_filter pick(std::string_view name);
  /// Accepts all places, or a random share.
  std::function<bool(op, block)> placement();

  // Writing the report down.

  void note(std::size_t count);
  void note(std::string_view text);
  void note(op subject);
  void note(block subject);
  void note(region subject);
  void note(value subject);
  void note(const refusal<op>& refused);
  template <class Item>
  void note(const std::optional<Item>& item) {
    if (item) return note(*item);
    note("-");
  }
  template <class Item>
  void note(const std::vector<Item>& items) {
    note("[");
    for (const Item& item : items) note(item);
    note("]");
  }

  /// For a transform of many units, of which `done` were carried out.
  void conclude(std::size_t done, const std::vector<refusal<op>>& refusals);
  /// For a transform of one unit, which a refusal leaves undone. True if there was none.
  bool conclude_unit(const std::vector<refusal<op>>& refusals);
  void expect(bool holds, std::string_view otherwise);

 private:
  [[nodiscard]] std::size_t number_of(op subject) const;
  [[nodiscard]] std::string name_of(op subject) const;
  [[nodiscard]] std::string name_of(region subject) const;
  [[nodiscard]] std::string name_of(block subject) const;
  void argument(std::string_view name, std::string_view text);
  std::vector<std::size_t> listed(std::string_view name, std::vector<std::size_t> numbers);

  std::vector<op> ops_;  // The module first.
  std::vector<std::size_t> numbers_;
  std::uint64_t salt_;
};

}  // namespace regraft::test::pipelines
