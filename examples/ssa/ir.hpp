// A flat SSA IR of pointers, with phis, immediates and use lists. It knows nothing of regraft.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <deque>
#include <map>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <boost/intrusive/list.hpp>

namespace ssa {

/// Those up to `load` have a result. A call of a function that returns several values gives a tuple, and
/// `pick tuple, index` takes one out. `dispatch` goes to the label that its input numbers.
enum class opcode : std::uint8_t {
  add,
  sub,
  mul,
  div,
  less,
  pick,
  phi,
  load,
  store,
  print,
  call,
  jump,
  branch,
  dispatch,
  ret,
  parameter,
  immediate
};
inline constexpr std::array<std::string_view, 15> opcode_names{"add",  "sub",  "mul",    "div",      "less",
                                                               "pick", "phi",  "load",   "store",    "print",
                                                               "call", "jump", "branch", "dispatch", "ret"};

struct block;
struct function;

/// An instruction, which is also its own result; or a phi, a parameter or an immediate.
struct node : boost::intrusive::list_base_hook<boost::intrusive::link_mode<boost::intrusive::normal_link>> {
  opcode code{};
  bool has_result = false;
  std::string name;
  block* parent = nullptr;
  std::vector<node*> inputs;
  std::vector<block*> labels;  ///< Where a terminator goes, or where each input of a phi comes from.
  function* callee = nullptr;
  std::vector<std::pair<node*, std::size_t>> users;
};

struct block {
  std::string name;
  function* parent = nullptr;
  std::vector<node*> phis;  ///< In a function's first block, the parameters.
  boost::intrusive::list<node> code;
};

struct function {
  std::string name;
  std::size_t result_count = 0;
  std::vector<block*> blocks;
};

inline void set_input(node* user, std::size_t index, node* value) {
  if (node* old = user->inputs[index]) std::erase(old->users, std::pair{user, index});
  user->inputs[index] = value;
  if (value != nullptr) value->users.emplace_back(user, index);
}

inline void set_inputs(node* user, const std::vector<node*>& values) {
  for (std::size_t i = 0; i < user->inputs.size(); ++i) set_input(user, i, nullptr);
  user->inputs.assign(values.size(), nullptr);
  for (std::size_t i = 0; i < values.size(); ++i) set_input(user, i, values[i]);
}

inline auto place_of(node* n) { return n->parent->code.iterator_to(*n); }

inline void detach(node* n) {
  if (n->parent != nullptr) n->parent->code.erase(place_of(n));
  n->parent = nullptr;
}

/// Which input of the phi comes from that block.
inline std::size_t incoming(const node* phi, const block* from) {
  return static_cast<std::size_t>(std::ranges::find(phi->labels, from) - phi->labels.begin());
}

/// Owns everything, and frees nothing until it ends. Only `main` is called from outside.
class program {
 public:
  std::vector<function*> functions;

  node* make(opcode code, const std::vector<node*>& inputs = {}, block* parent = nullptr) {
    node& made = nodes_.emplace_back();
    made.code = code;
    made.has_result = code <= opcode::load;
    made.name = "t" + std::to_string(nodes_.size());
    made.parent = parent;
    set_inputs(&made, inputs);
    return &made;
  }
  node* immediate(const std::string& digits) {
    node*& known = immediates_[digits];
    if (known == nullptr) (known = make(opcode::immediate))->name = digits;
    return known;
  }
  [[nodiscard]] std::string unused_name(const std::string& wish) const {
    std::string name = wish;
    for (int n = 0; std::ranges::count(functions, name, &function::name) != 0; ++n)
      name = wish + '_' + std::to_string(n);
    return name;
  }
  [[nodiscard]] std::string unused_label() const { return "b" + std::to_string(blocks_.size()); }
  function* add_function(const std::string& name, std::size_t result_count) {
    return functions.emplace_back(&functions_.emplace_back(function{name, result_count, {}}));
  }
  block* add_block(function* parent, const std::string& name) {
    return parent->blocks.emplace_back(&blocks_.emplace_back(block{name, parent, {}, {}}));
  }

 private:
  std::deque<node> nodes_;
  std::deque<block> blocks_;
  std::deque<function> functions_;
  std::map<std::string, node*> immediates_;
};

}  // namespace ssa
