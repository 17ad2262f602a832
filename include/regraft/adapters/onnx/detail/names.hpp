// ONNX's names: looking one up in nested scopes, and making a fresh one.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <unordered_map>
#include <utility>
#include <vector>

namespace regraft::detail::onnx_ir {

struct value;

/// Every name of one kind that the model has or had.
class name_pool {
 public:
  /// The text lives as long as the pool.
  std::string_view keep(const std::string& name) { return next_suffix_.try_emplace(name).first->first; }

  /// The first of `wish`, `wish_0`, `wish_1` that is new.
  std::string fresh(const std::string& wish) {
    const auto [entry, added] = next_suffix_.try_emplace(wish);
    if (added) return wish;
    std::size_t& suffix = entry->second;
    for (;;) {
      std::string name = wish + "_" + std::to_string(suffix++);
      if (next_suffix_.try_emplace(name).second) return name;
    }
  }

 private:
  std::unordered_map<std::string, std::size_t> next_suffix_;
};

/// The names in scope during a walk through nested graphs.
class scope_stack {
 public:
  void open() { marks_.push_back(hidden_.size()); }

  void close() {
    for (; hidden_.size() > marks_.back(); hidden_.pop_back()) *hidden_.back().first = hidden_.back().second;
    marks_.pop_back();
  }

  void bind(const std::string& name, value* meaning) {
    binding& slot = bindings_[name];
    hidden_.emplace_back(&slot, std::exchange(slot, {meaning, marks_.size()}));
  }

  [[nodiscard]] bool contains(const std::string& name) const { return lookup(name).depth != 0; }
  [[nodiscard]] value* find(const std::string& name) const { return lookup(name).meaning; }

  /// Looks in the innermost scope only.
  [[nodiscard]] value* find_local(const std::string& name) const {
    const binding found = lookup(name);
    return found.depth == marks_.size() ? found.meaning : nullptr;
  }

 private:
  struct binding {
    value* meaning = nullptr;
    std::size_t depth = 0;
  };

  [[nodiscard]] binding lookup(const std::string& name) const {
    const auto found = bindings_.find(name);
    return found != bindings_.end() ? found->second : binding{};
  }

  std::unordered_map<std::string, binding> bindings_;
  std::vector<std::pair<binding*, binding>> hidden_;
  std::vector<std::size_t> marks_;
};

}  // namespace regraft::detail::onnx_ir
