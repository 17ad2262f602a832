// What a group holds once it has its copies, and which values then come in.
#pragma once

#include <concepts>
#include <optional>
#include <span>
#include <vector>

#include <regraft/analysis/boundary_rules.hpp>
#include <regraft/analysis/captures.hpp>
#include <regraft/analysis/detail/partition/copies/copy_rules.hpp>

namespace regraft::detail {

template <names_handles Ir>
struct used_value {
  value_t<Ir> value;
  use_t<Ir> site;
};

/// The originals stand for their copies.
template <names_handles Ir>
struct group_body {
  std::vector<op_t<Ir>> ops;     ///< The members, with each copy just before the first of them that needs it.
  std::vector<op_t<Ir>> copies;  ///< In the same order.
  std::vector<used_value<Ir>> redirected;  ///< The uses in members, at any depth, that get a copy's result.
  std::optional<op_t<Ir>> on_cycle;        ///< A copy that needs itself.
};

template <names_handles Ir>
struct body_inputs {
  std::vector<use_t<Ir>> passed;        ///< The first use of each, in the order of the parameters.
  std::vector<op_t<Ir>> constants;      ///< Those that a new function copies without being told.
  std::optional<use_t<Ir>> unpassable;  ///< A use that can get its value in neither way.
};

/// The planner, `recheck` and `apply` all read a group here, so they agree on the order of its inputs. Each
/// member is linear in the ops and operands under the group.
template <navigable_ir Ir>
class body_reader {
  using op = op_t<Ir>;
  using value = value_t<Ir>;

 public:
  explicit body_reader(Ir& ir) : ir_(ir), finder_(ir), chains_(ir) {}

  /// `members` are in order. `is_copy` is asked only about the producers of what they and their copies use.
  template <op_predicate<Ir> IsCopy>
  group_body<Ir> read(std::span<const op> members, IsCopy is_copy) {
    group_body<Ir> body;
    chains_.clear();
    for (const op member : members) {
      for_each_capture(member, [&](value v, const use_t<Ir>& site) {
        const auto producer = ir_.defining_op(v);
        if (!producer || !is_copy(*producer)) return;
        body.redirected.push_back({v, site});
        const auto added = chains_.add(*producer, is_copy);
        body.ops.insert(body.ops.end(), added.begin(), added.end());
      });
      body.ops.push_back(member);
    }
    body.copies.assign(chains_.ops().begin(), chains_.ops().end());
    body.on_cycle = chains_.on_cycle();
    return body;
  }

  body_inputs<Ir> inputs_of(const group_body<Ir>& body, const boundary_rules<Ir>& rules) {
    struct uses {
      use_t<Ir> first{};
      std::optional<use_t<Ir>> unpassable;
    };
    map_of<Ir, value, uses> captures;
    set_of<Ir, op> inside;
    for (const op o : body.ops) {
      for_each_capture(o, [&](value v, const use_t<Ir>& site) {
        if (const auto producer = ir_.defining_op(v); producer && inside.contains(*producer)) return;
        if (!captures.contains(v)) captures[v].first = site;
        if (!rules.can_pass(v, site, crossing::in)) captures[v].unpassable = site;
      });
      inside.insert(o);
    }
    body_inputs<Ir> inputs;
    for (const value v : captures.keys().keys()) {
      const auto& [first, unpassable] = *captures.find(v);
      if ((unpassable || rules.target().clone_constants) && rules.can_copy_constant(v)) {
        inputs.constants.push_back(*ir_.defining_op(v));
      } else {
        inputs.passed.push_back(first);
        if (!inputs.unpassable) inputs.unpassable = unpassable;
      }
    }
    return inputs;
  }

 private:
  template <std::invocable<value, use_t<Ir>> Visit>
  void for_each_capture(op o, Visit visit) {
    if (!regraft::has_regions(ir_, o)) return regraft::for_each_operand(ir_, o, visit);
    finder_.scan_ops({&o, 1}, [](op /*op*/) { return true; });
    for (const auto& [site, number] : finder_.sites()) visit(finder_.values()[number], site);
  }

  Ir& ir_;
  capture_finder<Ir> finder_;
  copy_chains<Ir> chains_;
};

}  // namespace regraft::detail
