// Gives each op its role in a partition: a member for some back end, a copy, or a *tail*, which is a
// quantizer that is tied to the op whose result it quantizes (its *head*).
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <iterator>
#include <optional>
#include <utility>
#include <vector>

#include <regraft/analysis/legality.hpp>
#include <regraft/ir/handle_map.hpp>
#include <regraft/ir/walk.hpp>
#include <regraft/passes/detail/partition/op_facts.hpp>

namespace regraft::passes::detail {

/// Back ends are numbered. Without the option `backends` there is one.
template <handle Op>
struct assignment_rules {
  /// The back end of an op that is no copy and no quantizer; empty for the host.
  std::function<std::optional<std::size_t>(Op)> choose{};
  /// Whether a back end can run the op as a copy, or as the tail of a unit.
  std::function<bool(std::size_t, Op)> takes{};
  /// The producers that the user wants copied.
  std::function<bool(Op)> is_cheap{};
  /// Whether `assignment::is_copied_into` may differ between the users of one op. The caller then takes
  /// copies out of the finished plan, so this must be false if anything limits the inputs of a group.
  bool may_drop_copies = false;
};

/// A quantizer is never assigned on its own. One that dequantizes, or that quantizes a constant, is copied
/// into the groups of its users. Any other is tied to the op whose result it quantizes.
template <host Host>
class op_assignment {
  using ir_type = ir_t<Host>;
  using op = op_t<ir_type>;
  using value = value_t<ir_type>;
  using backend_list = std::vector<std::size_t>;

 public:
  op_assignment(Host& tool, const assignment_rules<op>& rules) : facts_(tool), ir_(tool.ir()) {
    std::vector<op> copies;
    std::vector<op> tails;
    regraft::walk(ir_, whole_program, [&](op o) {
      if (may_be_copied(o, rules)) {
        copies.push_back(o);
      } else if (facts_.quantizes(o)) {
        tails.push_back(o);
      } else if (!facts_.dequantizes(o)) {
        place(o, rules);
      }
    });
    assign_copies(copies, rules);
    for (const op o : tails) tie(o, rules);
  }

  [[nodiscard]] bool accepts(op o) const { return members_.contains(o) || is_copied(o); }
  [[nodiscard]] bool is_copied(op o) const { return copied_into_.contains(o); }
  [[nodiscard]] bool has_copies() const { return !copied_into_.empty(); }
  [[nodiscard]] bool has_ties() const { return !heads_.empty(); }

  /// The op must have been assigned. For a copy, this is the back end of its first user.
  [[nodiscard]] std::size_t backend_of(op o) const {
    const std::size_t* own = members_.find(o);
    return own != nullptr ? *own : copied_into_.find(o)->front();
  }

  [[nodiscard]] bool is_copied_into(op o, std::size_t backend) const {
    const backend_list* targets = copied_into_.find(o);
    return targets != nullptr && std::ranges::count(*targets, backend) > 0;
  }

  /// The op that this one is tied to, or else itself.
  [[nodiscard]] op head_of(op o) const {
    const op* head = heads_.find(o);
    return head != nullptr ? *head : o;
  }

 private:
  bool may_be_copied(op o, const assignment_rules<op>& rules) const {
    const bool quantizes_constant =
        facts_.quantizes(o) && facts_.is_constant(*facts_.data_of(o)) && facts_.has_constant_parameters(o);
    const bool is_wanted =
        facts_.quantizes(o) ? quantizes_constant : facts_.dequantizes(o) || rules.is_cheap(o);
    return is_wanted && !regraft::why_not_copy(ir_, o) && is_effect_free(regraft::own_effects(ir_, o)) &&
           !ir_traits<ir_type>::is_frame_bound(ir_, o);
  }

  /// Users first, since a copy goes wherever its users do, and the program need not list them last.
  void assign_copies(const std::vector<op>& copies, const assignment_rules<op>& rules) {
    map_of<ir_type, op, std::size_t> open_uses;  // By those of `copies` that have no part yet.
    for (const op o : copies) open_uses[o] = 0;
    const auto for_each_maker = [&](op user, const auto& visit) {
      for (const value operand : ir_.operands(user)) {
        const std::optional<op> maker = facts_.producer(operand);
        if (std::size_t* count = maker ? open_uses.find(*maker) : nullptr) visit(*maker, *count);
      }
    };
    for (const op o : copies) for_each_maker(o, [](op /*maker*/, std::size_t& count) { ++count; });
    std::vector<op> ready;
    std::ranges::copy_if(copies, std::back_inserter(ready), [&](op o) { return open_uses[o] == 0; });
    while (!ready.empty()) {
      const op o = ready.back();
      ready.pop_back();
      if (!copy(o, rules) && !facts_.is_quantizer(o)) place(o, rules);
      for_each_maker(o, [&](op maker, std::size_t& count) {
        if (--count == 0) ready.push_back(maker);
      });
    }
    // These are on a cycle, or feed one.
    for (const op o : copies) {
      if (open_uses[o] > 0 && !facts_.is_quantizer(o)) place(o, rules);
    }
  }

  void place(op o, const assignment_rules<op>& rules) {
    const std::optional<std::size_t> backend = rules.choose(o);
    if (backend) members_[o] = *backend;
    if (!regraft::has_regions(ir_, o)) return;
    backend_list carriers = carriers_of(ir_.parent_block(o));
    if (backend) add(carriers, *backend);
    if (!carriers.empty()) carriers_[o] = std::move(carriers);
  }

  static void add(backend_list& list, std::size_t backend) {
    if (std::ranges::count(list, backend) == 0) list.push_back(backend);
  }

  /// The back ends of the ops around the block, with any of which it may travel.
  backend_list carriers_of(block_t<ir_type> place) const {
    const std::optional<op> parent = ir_.parent_op(ir_.parent_region(place));
    const backend_list* found = parent ? carriers_.find(*parent) : nullptr;
    return found != nullptr ? *found : backend_list{};
  }

  /// In increasing order.
  backend_list backends_of_users(op o) const {
    backend_list found;
    for (const value result : ir_.results(o)) {
      for (const use_t<ir_type> site : ir_.uses(result)) {
        const auto place = regraft::block_of_use(ir_, site);
        if (!(place == ir_.parent_block(o))) {
          for (const std::size_t backend : carriers_of(place)) add(found, backend);
        }
        if (!site.op) continue;
        if (const std::size_t* own = members_.find(*site.op)) add(found, *own);
        if (const backend_list* targets = copied_into_.find(*site.op)) {
          for (const std::size_t backend : *targets) add(found, backend);
        }
      }
    }
    std::ranges::sort(found);
    return found;
  }

  bool copy(op o, const assignment_rules<op>& rules) {
    backend_list targets;
    for (const std::size_t backend : backends_of_users(o)) {
      if (rules.takes(backend, o)) {
        targets.push_back(backend);
      } else if (!can_use_original(backend, o, rules)) {
        return false;
      }
    }
    if (targets.empty()) return false;
    copied_into_[o] = std::move(targets);
    return true;
  }

  /// The plan is made as if this back end got a copy too. The original can serve it instead if none of its
  /// groups can hold the producer of an operand, since no cycle then runs through the original.
  bool can_use_original(std::size_t backend, op o, const assignment_rules<op>& rules) const {
    if (!rules.may_drop_copies || !facts_.dequantizes(o) || !facts_.has_constant_parameters(o)) return false;
    const std::optional<op> maker = facts_.producer(*facts_.data_of(o));
    return !maker || facts_.is_constant(*facts_.data_of(o)) ||
           (facts_.quantizes(*maker) && !rules.takes(backend, *maker));
  }

  /// A computed scale may depend on the head, and the unit could then be in no group.
  void tie(op tail, const assignment_rules<op>& rules) {
    const std::optional<op> head = facts_.producer(*facts_.data_of(tail));
    if (!head || !members_.contains(*head) || facts_.is_quantizer(*head) ||
        ir_traits<ir_type>::is_constant(ir_, *head) || !(ir_.parent_block(*head) == ir_.parent_block(tail))) {
      return;
    }
    for (const value operand : ir_.operands(tail)) {
      if (const auto maker = facts_.producer(operand);
          maker && !(*maker == *head) && !facts_.is_constant(operand))
        return;
    }
    const std::size_t backend = *members_.find(*head);
    if (!rules.takes(backend, tail)) return;
    members_[tail] = backend;
    heads_[tail] = *head;
  }

  op_facts<Host> facts_;
  ir_type& ir_;
  map_of<ir_type, op, std::size_t> members_;
  map_of<ir_type, op, backend_list> copied_into_;
  map_of<ir_type, op, backend_list> carriers_;  // For the regions of an op.
  map_of<ir_type, op, op> heads_;
};

}  // namespace regraft::passes::detail
