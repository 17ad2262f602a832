// The rows for planning a partition. In every shape one op in a hundred is rejected.

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <string>
#include <utility>
#include <vector>

#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/Hashing.h>
#include <mlir/Dialect/Arith/IR/Arith.h>
#include <mlir/Dialect/Func/IR/FuncOps.h>

#include <regraft/adapters/mlir/adapter.hpp>
#include <regraft/analysis/partition.hpp>

#include "mlir_sides.hpp"

namespace regraft::bench {
namespace {

using mlir::Operation;
using operand_pair = std::array<std::uint32_t, 2>;

/// Gives the two earlier values that op `i` uses. Value 0 is the function's argument, and ops count from 1.
using wiring = operand_pair (*)(std::uint32_t i);

std::uint32_t scatter(std::uint32_t i, std::uint32_t bound) {
  return static_cast<std::uint32_t>((i * 0x9E3779B97F4A7C15ULL >> 32U) % bound);
}

operand_pair near_uses(std::uint32_t i) { return {i - 1, i - 1 - scatter(i, std::min(i, 8U))}; }
operand_pair far_uses(std::uint32_t i) { return {i - 1, scatter(i, i)}; }
operand_pair random_uses(std::uint32_t i) {
  return {i - 1 - scatter(~i, std::min(i, 64U)), i - 1 - scatter(i * i, std::min(i, 1024U))};
}
operand_pair chain(std::uint32_t i) { return {i - 1, i - 1}; }
operand_pair fan(std::uint32_t i) { return {std::min(i - 1, 1U), 0}; }
operand_pair diamonds(std::uint32_t i) {
  return i % 3 == 0 ? operand_pair{i - 1, i - 2} : operand_pair{i - (i % 3), i - (i % 3)};
}

/// One block of sums, or of unknown ops. Each hundredth is a product, or another unknown op.
shape flat_function(wiring operands, std::uint32_t ops, bool effectful = false) {
  return [=](mlir::OpBuilder& at) {
    const mlir::Type i32 = at.getI32Type();
    auto function = mlir::func::FuncOp::create(at, at.getUnknownLoc(), "flat", at.getFunctionType(i32, i32));
    at.setInsertionPointToEnd(function.addEntryBlock());
    const auto accepted = at.getStringAttr(effectful ? "bench.effect" : "arith.addi");
    const auto rejected = at.getStringAttr(effectful ? "bench.rejected" : "arith.muli");
    std::vector<mlir::Value> values{function.getArgument(0)};
    for (std::uint32_t i = 1; i <= ops; ++i) {
      const auto [a, b] = operands(i);
      values.push_back(
          at.create(at.getUnknownLoc(), i % 100 == 0 ? rejected : accepted, {values[a], values[b]}, i32)
              ->getResult(0));
    }
    mlir::func::ReturnOp::create(at, at.getUnknownLoc(), values.back());
  };
}

mlir::Block& body_of(mlir::ModuleOp module) { return module.getBody()->front().getRegion(0).front(); }

/// Accepts the ops that are of the first one's kind.
auto policy_for(mlir::Block& block) {
  return [name = block.front().getName()](Operation* op) { return op->getName() == name; };
}

using group_list = std::vector<std::vector<Operation*>>;

std::string digest_of(mlir::Block& block, const group_list& groups) {
  llvm::DenseMap<Operation*, std::size_t> numbers;
  for (std::size_t i = 0; i < groups.size(); ++i) {
    for (Operation* const member : groups[i]) numbers[member] = i + 1;
  }
  llvm::hash_code hash{0};
  for (Operation& op : block) hash = llvm::hash_combine(hash, numbers.lookup(&op));
  return std::to_string(groups.size()) + " groups, " + std::to_string(hash);
}

side planning(shape input, const partition_options_t<mlir_adapter>& options = {}) {
  return analysing(std::move(input), [options](mlir::ModuleOp module) -> digest_maker {
    mlir_adapter ir{module};
    mlir::Block& block = body_of(module);
    return [&block, plan = plan_partition(ir, block.getParent(), policy_for(block), options)] {
      group_list groups;
      for (const auto& group : plan.groups) groups.push_back(group.ops);
      return digest_of(block, groups);
    };
  });
}

/// The peer: a union-find that joins ops along def-use edges, and for each merge scans all the block's
/// members to see whether the merged group could stand at its last op. It knows nothing of effects or nested
/// uses, and finds no boundaries or reasons. TensorFlow's also compares devices and pushes constraints
/// through the group at each merge; the policy here has neither, so the peer is spared that.
class rescanning_union_find {
 public:
  explicit rescanning_union_find(mlir::Block& block) {
    const auto accepts = policy_for(block);
    for (Operation& op : block) {
      if (!accepts(&op)) continue;
      const std::size_t own = members_.size();
      numbers_[&op] = own;
      members_.push_back({&op, own});
    }
    for (std::size_t user = 0; user < members_.size(); ++user) {
      for (const mlir::Value operand : members_[user].op->getOperands()) {
        const auto producer = numbers_.find(operand.getDefiningOp());
        if (producer != numbers_.end()) try_merge(find(producer->second), find(user));
      }
    }
  }

  group_list groups() {
    group_list found;
    llvm::DenseMap<std::size_t, std::size_t> places;
    for (std::size_t i = 0; i < members_.size(); ++i) {
      const auto [place, added] = places.try_emplace(find(i), found.size());
      if (added) found.emplace_back();
      found[place->second].push_back(members_[i].op);
    }
    return found;
  }

 private:
  struct member {
    Operation* op;
    std::size_t parent;  // A root is its group's last op.
  };

  std::size_t find(std::size_t at) {
    while (members_[at].parent != at) at = members_[at].parent = members_[members_[at].parent].parent;
    return at;
  }

  void try_merge(std::size_t earlier, std::size_t later) {
    if (earlier == later) return;
    const auto is_inside = [&](std::size_t at) { return find(at) == earlier || find(at) == later; };
    for (std::size_t i = 0; i < members_.size(); ++i) {
      if (find(i) != earlier) continue;
      for (Operation* const user : members_[i].op->getUsers()) {
        if (!user->isBeforeInBlock(members_[later].op)) continue;
        const auto found = numbers_.find(user);
        if (found == numbers_.end() || !is_inside(found->second)) return;
      }
    }
    members_[earlier].parent = later;
  }

  std::vector<member> members_;
  llvm::DenseMap<Operation*, std::size_t> numbers_;
};

side rescanning(shape input) {
  return analysing(std::move(input), [](mlir::ModuleOp module) -> digest_maker {
    mlir::Block& block = body_of(module);
    return [&block, groups = rescanning_union_find{block}.groups()] { return digest_of(block, groups); };
  });
}

}  // namespace

void add_partition_rows(row_list& rows) {
  const std::string work = "plan a partition";
  const shape small = flat_function(near_uses, 10'000);
  rows.push_back({work, "10,000 ops", "rescanning union-find", 100, planning(small), rescanning(small)});

  constexpr std::uint32_t million = 1'000'000;
  const auto add = [&](const char* name, const shape& input, double target,
                       const partition_options_t<mlir_adapter>& options = {}) {
    rows.push_back({work, name, "a bare walk", target, planning(input, options), bare_walk(input)});
  };
  constexpr double eighty_walks = 1.0 / 80;
  add("a million ops", flat_function(near_uses, million), eighty_walks);
  add("a chain", flat_function(chain, million), eighty_walks);
  add("a wide fan", flat_function(fan, million), eighty_walks);
  add("stacked diamonds", flat_function(diamonds, million), eighty_walks);
  add("all ops effectful", flat_function(near_uses, million, true), eighty_walks);
  add("uses from anywhere", flat_function(far_uses, million), 0);
  add("a random graph", flat_function(random_uses, million), 0);
  add("at most 8 inputs", flat_function(near_uses, million), 0, {.max_inputs = 8});
  add("fewest groups, a million ops", flat_function(near_uses, million), 1.0 / 30, {.merge_unrelated = true});
  add("fewest groups, a random graph", flat_function(random_uses, million), 0, {.merge_unrelated = true});
}

}  // namespace regraft::bench
