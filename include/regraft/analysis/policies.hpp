// The inputs of a propagation: a lattice, policies (transfer functions) for ops, and the facts known so far.
#pragma once

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <functional>
#include <span>
#include <utility>
#include <vector>

#include <regraft/ir/handle_map.hpp>
#include <regraft/ir/readable.hpp>

namespace regraft {

/// A join-semilattice of `fact`s. The default `fact{}` is its bottom. Optional members:
///
///     fact top()                      what an unknown op or caller gives. Without it they are errors.
///     fact widen(fact old, fact now)  at least `now`, and settling in finitely many steps
///     fact resolve(value, fact)       the part of a fact that the value does not meet already
///     fact of_ambient(value)          forwards, the fact of an ambient value; otherwise `top()`
template <class Lattice>
concept lattice =
    std::regular<typename Lattice::fact> && requires(const Lattice& order, const typename Lattice::fact& a) {
      { order.join(a, a) } -> std::convertible_to<typename Lattice::fact>;
    };

template <class Lattice>
concept bounded_lattice = lattice<Lattice> && requires(const Lattice& order) {
  { order.top() } -> std::convertible_to<typename Lattice::fact>;
};

template <lattice Lattice>
using fact_t = typename Lattice::fact;

/// A transfer function. `policy(op, known, derived)` declines the op by returning false, or fills in
/// `derived`, which starts as all bottom. It must be monotone in `known`.
///
/// Backwards, `known` has the op's results and `derived` its operands; forwards it is the other way round.
/// After the results come the entry arguments of the op's regions, unless those are functions. What a policy
/// derives for a linked operand or value is ignored: the links decide.
template <class Policy, class Op, class Fact>
concept flow_policy = std::predicate<const Policy&, Op, std::span<const Fact>, std::span<Fact>>;

namespace detail {

/// Runs a policy, and wipes what it wrote if it then declines.
template <handle Op, std::regular Fact, flow_policy<Op, Fact> Policy>
bool offer(const Policy& policy, Op op, std::span<const Fact> known, std::span<Fact> derived) {
  if (policy(op, known, derived)) return true;
  std::ranges::fill(derived, Fact{});
  return false;
}

}  // namespace detail

/// Combines policies that are known at compile time. The first that accepts an op wins.
template <std::copy_constructible... Policies>
auto first_of(Policies... policies) {
  return [... policies = std::move(policies)]<handle Op, std::regular Fact>(
             Op op, std::span<const Fact> known, std::span<Fact> derived) {
    return (detail::offer(policies, op, known, derived) || ...);
  };
}

/// Limits a policy to the ops for which `picks` returns true, and declines all others.
template <std::copy_constructible Predicate, std::copy_constructible Policy>
auto only_for(Predicate picks, Policy policy) {
  return [picks = std::move(picks), policy = std::move(policy)]<handle Op, std::regular Fact>(
             Op op, std::span<const Fact> known, std::span<Fact> derived) {
    return picks(op) && policy(op, known, derived);
  };
}

/// Policies added at run time. The first that accepts an op wins.
template <handle Op, std::regular Fact>
class policy_set {
 public:
  template <flow_policy<Op, Fact> Policy>
  policy_set& add(Policy policy) {
    policies_.emplace_back(std::move(policy));
    return *this;
  }

  bool operator()(Op op, std::span<const Fact> known, std::span<Fact> derived) const {
    return std::ranges::any_of(policies_,
                               [&](const auto& policy) { return detail::offer(policy, op, known, derived); });
  }

 private:
  std::vector<std::function<bool(Op, std::span<const Fact>, std::span<Fact>)>> policies_;
};

/// A fact for each value: bottom, unless another was set.
template <handle Value, hash_for<Value> Hash, std::regular Fact>
class fact_map {
 public:
  [[nodiscard]] Fact at(Value value) const {
    const Fact* fact = facts_.find(value);
    return fact != nullptr ? *fact : Fact{};
  }

  void set(Value value, Fact fact) {
    if (!(fact == Fact{}) || facts_.contains(value)) facts_[value] = std::move(fact);
  }

  /// Every value that has had a fact above bottom, in the order in which each first did.
  [[nodiscard]] std::span<const Value> values() const { return facts_.keys().keys(); }

  void reserve(std::size_t count) { facts_.reserve(count); }

 private:
  handle_map<Value, Hash, Fact> facts_;
};

template <names_handles Ir, std::regular Fact>
using fact_map_t = fact_map<value_t<Ir>, hash_t<Ir, value_t<Ir>>, Fact>;

}  // namespace regraft
