// The reference adapter's members that read: navigation, and facts from the op table.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <unordered_map>
#include <utility>
#include <vector>

#include <range/v3/view/transform.hpp>

#include <regraft/adapters/detail/mlir_rules/contents.hpp>
#include <regraft/ir/effects.hpp>
#include <regraft/ir/handles.hpp>
#include <regraft/ir/region_facts.hpp>
#include <regraft/reference/detail/order_table.hpp>
#include <regraft/reference/detail/row_cache.hpp>
#include <regraft/reference/detail/scopes.hpp>
#include <regraft/reference/detail/shapes.hpp>
#include <regraft/reference/detail/text.hpp>
#include <regraft/reference/ir.hpp>
#include <regraft/reference/op_table.hpp>

namespace regraft::reference::detail {

/// The ops of a block, for a range-for.
struct op_range {
  struct iterator {
    op* at;

    op* operator*() const { return at; }
    iterator& operator++() {
      at = at->next;
      return *this;
    }
    friend bool operator==(const iterator&, const iterator&) = default;
  };

  op* first;

  iterator begin() const { return {first}; }
  static iterator end() { return {nullptr}; }
};

class reading_adapter {
 public:
  using op = reference::op*;
  using value = reference::value*;
  using block = reference::block*;
  using region = reference::region*;

  reading_adapter(module& program, op_table table) : program_(&program), rows_(std::move(table)) {
    const std::vector<op> all = ops_under(*program.root);
    note_undefined_values(all);
    for (op each : all) {
      if (is_terminator(each)) mark_terminator(each);
      has_affine_ops_ = has_affine_ops_ || is_affine(each);
      has_chained_applies_ = has_chained_applies_ || is_chained_apply(each);
      has_sealed_regions_ = has_sealed_regions_ || (!each->regions.empty() && is_sealed(each));
      has_unseen_loops_ =
          has_unseen_loops_ || (!each->regions.empty() && rules::may_repeat_unseen(each->name));
      has_destinations_ = has_destinations_ || writes_destination(each) ||
                          each->name == "bufferization.materialize_in_destination";
      if (!is_tensor_bridge(each)) continue;
      has_shared_tensors_ = true;
      has_writable_tensors_ = has_writable_tensors_ || find_attribute(*each, "writable") != nullptr;
    }
    order_.add(program, all);
    terminators_.resize(program.op_id_bound());
    terminators_known_ = true;
  }

  module& program() const { return *program_; }
  const op_table& table() const { return rows_.table(); }

  /// Adds a row to this adapter's table.
  void add_row(const op_row& added) {
    rows_.add(added);
    scopes_.forget_surroundings();
    forget_nests();
  }

  std::span<const region> roots() const { return program_->root->regions; }
  static std::span<const value> operands(op subject) { return subject->operands; }
  static std::span<const value> results(op subject) { return subject->results; }
  static std::span<const region> regions(op subject) { return subject->regions; }
  static std::span<const block> blocks(region body) { return body->blocks; }
  static std::span<const value> arguments(block owner) { return owner->arguments; }
  static op_range ops(block owner) { return {owner->first}; }
  static std::span<const block> successors(block from) {
    return from->last != nullptr ? std::span<const block>(from->last->successors) : std::span<const block>();
  }

  /// A valid program has no such value. In a broken one, this keeps the library from asking for its place.
  bool is_ambient(value subject) const { return subject->id < undefined_.size() && undefined_[subject->id]; }

  static std::optional<op> defining_op(value defined) { return maybe(defined->producer); }
  static block defining_block(value defined) {
    return defined->producer != nullptr ? defined->producer->parent : defined->owner;
  }
  static auto uses(value used) {
    return ranges::views::transform(used->uses, [](const reference::use& site) {
      return regraft::use<op, block>::operand(site.user, site.index);
    });
  }
  static block parent_block(op subject) { return subject->parent; }
  static region parent_region(block subject) { return subject->parent; }
  std::optional<op> parent_op(region body) const {
    return maybe(body->parent != program_->root ? body->parent : nullptr);
  }
  static std::optional<op> first_op(block owner) { return maybe(owner->first); }
  static std::optional<op> last_op(block owner) { return maybe(owner->last); }
  static std::optional<op> next_op(op subject) { return maybe(subject->next); }
  static std::optional<op> previous_op(op subject) { return maybe(subject->previous); }

  bool same_type(value a, value b) const { return same_text(*program_, a->type, b->type); }
  bool has_rank(value subject) const {
    const auto found = shape_of(*program_, subject->type);
    return found && found->has_rank;
  }
  bool has_static_shape(value subject) const {
    const auto found = shape_of(*program_, subject->type);
    return found && found->is_static;
  }

  /// An estimate in bytes, in which a dynamic dimension counts as 1. `size_in_bytes` never guesses.
  std::size_t size_of(value subject) const { return estimated_size(*program_, subject->type); }

  static std::string_view op_name(op subject) { return subject->name; }
  bool is_constant(op subject) { return row(subject).shape == op_shape::constant; }

  /// An unknown op that ended its block when the adapter was made may be a terminator, and stays one.
  bool is_terminator(op subject) {
    const op_shape shape = row(subject).shape;
    if (shape != op_shape::unknown) return ends_block(shape);
    if (terminators_known_) return subject->id < terminators_.size() && terminators_[subject->id];
    op owner = reference::parent_op(*subject);
    return owner != nullptr && subject->next == nullptr && row(owner).shape != op_shape::symbol_table;
  }

  bool is_yield(op subject) {
    const op_row& kind = row(subject);
    if (kind.shape != op_shape::unknown) return kind.shape == op_shape::yield;
    return !kind.fixed_operands && subject->successors.empty() && is_terminator(subject);
  }

  region_facts region_info(region body) {
    op owner = body->parent;
    const op_row& kind = row(owner);
    region_facts facts = kind.regions;
    facts.ordered = facts.ordered || body->blocks.size() > 1;
    const bool sure =
        kind.shape == op_shape::while_loop ? body == owner->regions.front() : has_constant_trips(owner, kind);
    if (sure) facts.runs = frequency::at_least_once;
    const bool is_arm =
        kind.shape == op_shape::scope && kind.control_operands > 0 && facts.runs == frequency::at_most_once;
    facts.runs_first = facts.runs_first || is_arm || sure;
    return facts;
  }

  bool same_operation(op a, op b) const { return same_but_for(a, b, {}); }

  std::optional<std::string> attribute_text(op subject, std::string_view name) const {
    return string_contents(detail::attribute_text(*program_, *subject, name));
  }

  std::optional<std::string> printed_attribute(op subject, std::string_view name) const {
    const attribute* const found = find_attribute(*subject, name);
    if (found == nullptr) return std::nullopt;
    return found->value.empty() ? "unit" : canonical(*program_, found->value);
  }

  std::optional<attribute_contents> attribute_value(op subject, std::string_view name) const {
    if (auto text = attribute_text(subject, name)) return attribute_contents{{std::move(*text)}};
    const auto printed = printed_attribute(subject, name);
    return printed ? std::optional{rules::contents_in(*printed)} : std::nullopt;
  }

  std::optional<std::string> element_type_of(value subject) const {
    return rules::element_type_in(canonical(*program_, subject->type));
  }

  /// Whether `element_type_of` could give this text.
  static bool is_element_type(std::string_view name) { return rules::is_element_type(name); }

  std::optional<std::string> backend_of(region body) const {
    return attribute_text(body->parent, rules::backend_attribute);
  }

  std::optional<std::string> result_attribute_text(region function, std::size_t index,
                                                   std::string_view name) {
    const auto list =
        array_items(detail::attribute_text(*program_, *function->parent, row(function->parent).result_list));
    if (!list || index >= list->size()) return std::nullopt;
    for (const attribute& entry : dictionary_entries(program_->resolve((*list)[index]))) {
      if (entry.name == name) return string_contents(program_->resolve(entry.value));
    }
    return std::nullopt;
  }

  std::optional<region> function_named(op subject, std::string_view name) {
    op target = scopes_.resolve_attribute(*program_, rows_, *subject, name);
    if (target == nullptr || row(target).shape != op_shape::function ||
        target->regions.front()->blocks.empty())
      return std::nullopt;
    return target->regions.front();
  }

 protected:
  static std::optional<op> maybe(op subject) {
    return subject != nullptr ? std::optional(subject) : std::nullopt;
  }
  static bool is_affine(op subject) { return subject->name.starts_with("affine."); }
  /// Whether the op ties a tensor to memory. This runs on every op, so it tests a cheap prefix first.
  static bool is_tensor_bridge(op subject) {
    const std::string_view name = subject->name;
    return (name.starts_with('b') || name.starts_with("ml_") || name.starts_with("tosa.v")) &&
           rules::has_word(rules::tensor_bridges, name);
  }

  const op_row& row(op subject) { return rows_(*subject); }
  bool is_sealed(op subject) {
    const op_description* const description = description_of(row(subject));
    return description != nullptr && description->is_sealed;
  }
  bool is_memref(value subject) const { return program_->resolve(subject->type).starts_with("memref"); }
  bool is_tensor(value subject) const { return program_->resolve(subject->type).starts_with("tensor"); }

  std::optional<std::int64_t> integer_in(value subject) {
    if (subject->producer == nullptr || !is_constant(subject->producer)) return std::nullopt;
    return integer_of(detail::attribute_text(*program_, *subject->producer, "value"));
  }

  /// The constant, if it reads the same signed and unsigned: `255 : i8` is -1.
  std::optional<std::int64_t> natural_number_in(value subject) {
    const auto number = integer_in(subject);
    if (!number || *number < 0) return std::nullopt;
    const std::string_view type = program_->resolve(subject->type);
    const std::int64_t width = type == "index" ? 32 : integer_of(type.substr(1)).value_or(0);
    const bool fits = width > 0 && (width >= 64 || *number < (std::int64_t{1} << (width - 1)));
    return fits ? number : std::nullopt;
  }

  /// Call whenever an op enters or leaves a block, or gets other results.
  void forget_nests() {
    if (!gives_memref_.empty()) gives_memref_ = decltype(gives_memref_){};
    if (!naming_nests_.empty()) naming_nests_ = decltype(naming_nests_){};
  }

  void mark_terminator(op subject) {
    if (subject->id >= terminators_.size())
      terminators_.resize(std::max<std::size_t>(2 * terminators_.size(), subject->id + 1));
    terminators_[subject->id] = true;
  }

  /// Compares kinds, result types, and attributes in any order. A property equals an attribute of its name.
  bool same_but_for(op a, op b, std::initializer_list<std::string_view> ignored) const {
    const auto entries = [&](op subject) {
      std::vector<attribute> all = subject->properties;
      all.insert(all.end(), subject->attributes.begin(), subject->attributes.end());
      std::erase_if(all,
                    [&](const attribute& entry) { return std::ranges::count(ignored, entry.name) != 0; });
      std::ranges::sort(all, {}, [](const attribute& entry) { return std::pair(entry.name, entry.value); });
      return all;
    };
    const auto same_entry = [&](const attribute& x, const attribute& y) {
      return x.name == y.name && same_text(*program_, x.value, y.value);
    };
    const auto same_types = [&](value x, value y) { return same_type(x, y); };
    return a->name == b->name && std::ranges::equal(a->results, b->results, same_types) &&
           std::ranges::equal(entries(a), entries(b), same_entry);
  }

  /// Whether each tensor that the op gives is an operand, overwritten once it is bufferized.
  static bool writes_destination(op subject) {
    return subject->name.starts_with("linalg.") || subject->name.starts_with("tensor.insert") ||
           subject->name == "vector.transfer_write";
  }

  std::size_t hash_of(std::string_view text) const {
    return std::hash<std::string>{}(canonical(*program_, text));
  }

  /// Equal for ops that are `same_but_for` those attributes.
  std::size_t hash_but_for(op subject, std::initializer_list<std::string_view> ignored) const {
    std::size_t sum = hash_of(subject->name);
    for (value result : subject->results) sum = (sum * 31) + hash_of(result->type);
    for (const auto* list : {&subject->properties, &subject->attributes}) {
      for (const attribute& entry : *list) {
        if (std::ranges::count(ignored, entry.name) == 0)
          sum += (hash_of(entry.name) | 1U) * hash_of(entry.value);
      }
    }
    return sum;
  }

  module* program_;
  row_cache rows_;
  scope_cache scopes_;
  order_table order_;
  std::unordered_map<op, bool> naming_nests_;  // Whether a stock op in the nest names a symbol.
  std::unordered_map<op, bool> gives_memref_;  // Of ops with many results.
  bool has_affine_ops_ = false;
  bool has_chained_applies_ = false;
  bool has_sealed_regions_ = false;
  bool has_unseen_loops_ = false;  // Ops that may repeat their regions without bufferization's knowledge.
  bool has_destinations_ = false;  // Ops that write to the memory of a tensor operand.
  bool has_shared_tensors_ = false;
  bool has_writable_tensors_ = false;

 private:
  static bool is_chained_apply(op subject) {
    return subject->name == "affine.apply" && std::ranges::any_of(subject->operands, [](value operand) {
             return operand->producer != nullptr && is_affine(operand->producer);
           });
  }

  void note_undefined_values(const std::vector<op>& all) {
    std::vector<bool> defined(program_->value_id_bound());
    for (op each : all) {
      for (value result : each->results) defined[result->id] = true;
      for (region body : each->regions) {
        for (block owner : body->blocks) {
          for (value argument : owner->arguments) defined[argument->id] = true;
        }
      }
    }
    for (op each : all) {
      for (value used : each->operands) {
        if (defined[used->id]) continue;
        undefined_.resize(defined.size());
        undefined_[used->id] = true;
      }
    }
  }

  bool has_constant_trips(op loop, const op_row& kind) {
    if (kind.shape != op_shape::for_loop || kind.control_operands != 3) return false;
    const auto upper = natural_number_in(loop->operands[1]);
    return upper && natural_number_in(loop->operands[0]).value_or(*upper) < *upper;
  }

  std::vector<bool> undefined_;
  std::vector<bool> terminators_;
  bool terminators_known_ = false;
};

}  // namespace regraft::reference::detail
