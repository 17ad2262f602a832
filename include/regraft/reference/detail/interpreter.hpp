// The interpreter's control flow: branches, regions, loops and calls.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <span>
#include <string>
#include <string_view>
#include <unordered_map>
#include <utility>
#include <vector>

#include <regraft/reference/detail/machine.hpp>
#include <regraft/reference/detail/text.hpp>
#include <regraft/reference/execution.hpp>
#include <regraft/reference/ir.hpp>

namespace regraft::reference::detail {

/// Adds control flow to the machine. Open regions and calls are a stack of its own, so depth costs no
/// recursion.
class interpreter : machine {
 public:
  interpreter(const module& program, std::size_t max_steps) : machine(program, max_steps) {}

  execution run(std::string_view name, std::span<const std::int64_t> arguments) && {
    const op* const entry = program_->root != nullptr ? find_function(*program_->root, {name}) : nullptr;
    if (entry == nullptr || !has_body(*entry)) {
      stop(outcome::cannot_run, op{}, std::string{"no function with a body is named @"}.append(name));
      return std::move(run_);
    }
    frames_.emplace_back();
    enter(*entry, *entry->regions[0], arguments);
    while (running() && !frames_.empty()) {
      if (open_.size() > max_depth) {
        stop(outcome::out_of_steps, *next_,
             "more than " + std::to_string(max_depth) + " open calls and regions");
      } else if (spend(*next_, 1)) {
        step(*next_);
      }
    }
    return std::move(run_);
  }

 private:
  /// Ends an endless recursion before memory does, however many steps it is given.
  static constexpr std::size_t max_depth = 1'000'000;

  /// A region in progress, and the op that waits for it.
  struct activation {
    const op* waiting;
    const region* body;
    bool is_call = false;
    std::size_t stack_cells = 0;  ///< How many its frame had on entry.
    numbers loop{};               ///< The counter, bound and step of an `scf.for`.
  };

  static bool is_any(const op& at, std::initializer_list<std::string_view> names) {
    return std::ranges::find(names, at.name) != names.end();
  }

  static bool has_body(const op& function) {
    return !function.regions.empty() && !function.regions[0]->blocks.empty();
  }

  void step(const op& at) {
    const numbers inputs = read_operands(at);
    if (!running()) return;
    if (is_any(at, {"func.return", "scf.yield", "scf.condition", "memref.alloca_scope.return", "tf.Yield",
                    "tf_device.return"})) {
      return leave(at, inputs);
    }
    if (!at.successors.empty()) return branch(at, inputs);
    if (!at.regions.empty()) return open(at, inputs);
    if (at.name == "func.call") return call(at, "callee", inputs);
    if (is_any(at, {"tf_device.cluster_func", "tf_device.launch_func"})) return call(at, "func", inputs);
    if (at.name == "tf.If") {
      if (!well_formed(at, !inputs.empty())) return;
      return call(at, inputs[0] != 0 ? "then_branch" : "else_branch", std::span{inputs}.subspan(1));
    }
    run_plain(at, inputs);
    advance(at);
  }

  void advance(const op& done) {
    next_ = done.next;
    if (next_ == nullptr) reject(done, "ends its block, and is no terminator");
  }

  void finish(const op& done, std::span<const std::int64_t> results) {
    bind(done, done.results, results);
    advance(done);
  }

  void jump(const op& from, const block& target, std::span<const std::int64_t> arguments) {
    bind(from, target.arguments, arguments);
    next_ = target.first;
    if (next_ == nullptr) reject(from, "leads to an empty block");
  }

  void enter(const op& from, const region& body, std::span<const std::int64_t> arguments) {
    if (well_formed(from, !body.blocks.empty())) jump(from, *body.blocks[0], arguments);
  }

  void start(const op& owner, std::size_t index, std::span<const std::int64_t> arguments, numbers loop = {}) {
    if (!well_formed(owner, index < owner.regions.size())) return;
    if (owner.regions[index]->blocks.empty()) return finish(owner, {});
    open_.push_back(
        {&owner, owner.regions[index], false, frames_.back().stack_cells.size(), std::move(loop)});
    enter(owner, *owner.regions[index], arguments);
  }

  /// The condition is followed by each successor's arguments in turn, so the blocks give the segments.
  void branch(const op& at, const numbers& inputs) {
    if (!is_any(at, {"cf.br", "cf.cond_br", "cf.switch"})) return unsupported(at);
    std::size_t first = at.name == "cf.br" ? 0 : 1;
    if (!well_formed(at, first <= inputs.size())) return;
    std::size_t taken = 0;
    if (at.name == "cf.cond_br") taken = inputs[0] != 0 ? 0 : 1;
    if (at.name == "cf.switch") taken = chosen_case(at, "case_values", inputs[0]);
    if (!well_formed(at, taken < at.successors.size())) return;
    for (std::size_t i = 0; i < taken; ++i) first += at.successors[i]->arguments.size();
    const std::size_t count = at.successors[taken]->arguments.size();
    if (well_formed(at, first + count <= inputs.size())) {
      jump(at, *at.successors[taken], std::span{inputs}.subspan(first, count));
    }
  }

  /// Counted from 1; the default is 0.
  [[nodiscard]] std::size_t chosen_case(const op& at, std::string_view cases, std::int64_t selector) const {
    const numbers values = literal_integers(attribute_of(at, cases));
    for (std::size_t i = 0; i < values.size(); ++i) {
      if (as_integer(at.operands[0], values[i]).canonical() == selector) return i + 1;
    }
    return 0;
  }

  void open(const op& at, const numbers& inputs) {
    const std::span<const std::int64_t> all{inputs};
    if (is_any(at, {"scf.execute_region", "scf.while", "memref.alloca_scope", "tf_device.cluster",
                    "tf_device.launch"})) {
      return start(at, 0, all);
    }
    if (!is_any(at, {"scf.if", "tf.IfRegion", "scf.index_switch", "scf.for"})) return unsupported(at);
    if (!well_formed(at, inputs.size() >= (at.name == "scf.for" ? 3U : 1U))) return;
    if (at.name == "scf.index_switch") return start(at, chosen_case(at, "cases", inputs[0]), all.subspan(1));
    if (at.name != "scf.for") return start(at, inputs[0] != 0 ? 0 : 1, all.subspan(1));

    if (!precedes(at, 0, inputs[2])) return stop(outcome::trapped, at, "a loop's step is not positive");
    if (!precedes(at, inputs[0], inputs[1])) return finish(at, all.subspan(3));
    iterate(at, {inputs[0], inputs[1], inputs[2]}, all.subspan(3));
  }

  [[nodiscard]] bool precedes(const op& loop, std::int64_t a, std::int64_t b) const {
    const integer x = as_integer(loop.operands[0], a);
    const integer y = as_integer(loop.operands[0], b);
    return find_attribute(loop, "unsignedCmp") != nullptr ? x.as_unsigned() < y.as_unsigned()
                                                          : x.as_signed() < y.as_signed();
  }

  void iterate(const op& loop, numbers state, std::span<const std::int64_t> carried) {
    numbers arguments{state[0]};
    arguments.insert(arguments.end(), carried.begin(), carried.end());
    start(loop, 0, arguments, std::move(state));
  }

  void leave(const op& terminator, const numbers& values) {
    if (open_.empty() || open_.back().is_call) return return_from_call(terminator, values);
    activation ended = std::move(open_.back());
    open_.pop_back();
    const op& owner = *ended.waiting;
    const bool tests_a_loop = owner.name == "scf.while" && ended.body == owner.regions[0];
    if (terminator.name == "func.return" || tests_a_loop != (terminator.name == "scf.condition")) {
      return reject(terminator, std::string{"cannot end a region of '"}.append(owner.name).append("'"));
    }

    if (tests_a_loop) {
      if (!well_formed(terminator, !values.empty())) return;
      const auto forwarded = std::span{values}.subspan(1);
      return values[0] != 0 ? start(owner, 1, forwarded) : finish(owner, forwarded);
    }
    if (owner.name == "scf.while") return start(owner, 0, values);
    if (owner.name == "memref.alloca_scope") release_stack(ended.stack_cells);
    if (owner.name == "scf.for") {
      const auto counter = static_cast<std::int64_t>(static_cast<std::uint64_t>(ended.loop[0]) +
                                                     static_cast<std::uint64_t>(ended.loop[2]));
      const bool wrapped = !precedes(owner, ended.loop[0], counter);
      ended.loop[0] = counter;
      if (!wrapped && precedes(owner, counter, ended.loop[1]))
        return iterate(owner, std::move(ended.loop), values);
    }
    finish(owner, values);
  }

  void call(const op& at, std::string_view callee_attribute, std::span<const std::int64_t> arguments) {
    const std::string_view symbol = attribute_of(at, callee_attribute);
    const op* const scope = module_around(at);
    const op* const callee = scope != nullptr && symbol.starts_with('@')
                                 ? find_function(*scope, read_symbol_reference(symbol, 0).path)
                                 : nullptr;
    if (callee == nullptr) return reject(at, std::string{"names no function: "}.append(symbol));
    if (!has_body(*callee)) {
      record_opaque(at, event_kind::call, symbol.substr(1), numbers(arguments.begin(), arguments.end()));
      return advance(at);
    }
    open_.push_back({&at, callee->regions[0], true});
    frames_.emplace_back();
    enter(at, *callee->regions[0], arguments);
  }

  void return_from_call(const op& terminator, const numbers& values) {
    if (terminator.name != "func.return") return reject(terminator, "cannot end a function");
    release_stack(0);
    frames_.pop_back();
    if (open_.empty()) {
      run_.results = values;
      return;
    }
    const op& caller = *open_.back().waiting;
    open_.pop_back();
    finish(caller, values);
  }

  /// Remembers each op on the way, so that a nest is climbed once for all its calls.
  const op* module_around(const op& inner) {
    std::vector<const op*> path;
    const op* at = parent_op(inner);
    for (; at != nullptr && at->name != "builtin.module" && !modules_.contains(at); at = parent_op(*at))
      path.push_back(at);
    if (const auto known = modules_.find(at); known != modules_.end()) at = known->second;
    for (const op* const passed : path) modules_[passed] = at;
    return at;
  }

  /// All but the last name of `path` are nested modules.
  const op* find_function(const op& outermost, const std::vector<std::string_view>& path) {
    const op* found = &outermost;
    for (const std::string_view name : path) {
      const auto& table = symbols_of(*found);
      const auto entry = table.find(name);
      if (entry == table.end()) return nullptr;
      found = entry->second;
    }
    return found->name == "func.func" ? found : nullptr;
  }

  const std::unordered_map<std::string_view, const op*>& symbols_of(const op& scope) {
    const auto [table, is_new] = symbols_.try_emplace(&scope);
    if (is_new && has_body(scope)) {
      for (const op* member = scope.regions[0]->blocks[0]->first; member != nullptr; member = member->next) {
        table->second.emplace(unquote(attribute_of(*member, "sym_name")), member);
      }
    }
    return table->second;
  }

  const op* next_ = nullptr;
  std::vector<activation> open_;
  std::unordered_map<const op*, const op*> modules_;
  std::unordered_map<const op*, std::unordered_map<std::string_view, const op*>> symbols_;
};

}  // namespace regraft::reference::detail
