// The verifier's checks of one op against its row: counts, types, attribute lists and symbols.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <regraft/reference/detail/row_cache.hpp>
#include <regraft/reference/detail/scopes.hpp>
#include <regraft/reference/detail/text.hpp>
#include <regraft/reference/detail/wiring.hpp>
#include <regraft/reference/diagnostic.hpp>
#include <regraft/reference/ir.hpp>
#include <regraft/reference/op_table.hpp>

namespace regraft::reference::detail {

class op_checker {
 public:
  op_checker(const module& program, const op_table& table) : program_(&program), rows_(table) {}

  std::vector<diagnostic> faults;

  const op_row& row(const op& subject) { return rows_(subject); }

  void fail(const op& at, const std::string& cause) {
    faults.push_back({program_->file, at.source, '\'' + std::string(at.name) + "' " + cause});
  }

  void check(op& subject) {
    check_dictionaries(subject);
    check_symbol_definition(subject);
    const op_row& kind = row(subject);
    check_segments(subject, kind, operand_segments, subject.operands.size());
    check_segments(subject, kind, result_segments, subject.results.size());
    if (kind.shape == op_shape::unknown || !check_counts(subject, kind)) return;
    check_place(subject, kind);
    check_region_ends(subject, kind);
    check_symbol_uses(subject, kind);
    if (kind.shape == op_shape::function) {
      check_function(subject, kind);
    } else {
      check_region_lists(subject, kind);
    }
    if (kind.shape == op_shape::branch) check_branch(subject, kind);
    for (const channel& each : channels_of(*program_, rows_, subject)) check_channel(each, kind);
  }

 private:
  using types = std::vector<std::string_view>;

  void check_types(const op& at, const std::string& what, const types& actual, const types& wanted) {
    const auto same = [&](std::string_view a, std::string_view b) { return same_text(*program_, a, b); };
    if (!std::ranges::equal(actual, wanted, same)) {
      fail(at, what + " (" + join_list(actual) + ") where (" + join_list(wanted) + ") is expected");
    }
  }

  void check_dictionaries(const op& subject) {
    for (const auto* list : {&subject.properties, &subject.attributes}) {
      if (const auto name = repeated_name(*list))
        fail(subject, "has the key '" + std::string(*name) + "' twice");
    }
  }

  void check_segments(const op& subject, const op_row& kind, std::string_view name, std::size_t total) {
    const auto sizes = integer_array(attribute_text(*program_, subject, name));
    // On a stock op the name has a meaning only as a property; real files carry stale attributes of it.
    const bool is_property = std::ranges::count(subject.properties, name, &attribute::name) != 0;
    if (!sizes || (!is_property && kind.fixed_operands && kind.token_type.empty())) return;
    std::int64_t sum = 0;
    for (const std::int64_t size : *sizes) {
      if (size < 0 || size > INT32_MAX)
        return fail(subject, "has a size out of range in " + std::string(name));
      sum += size;
    }
    if (std::cmp_not_equal(sum, total)) {
      fail(subject, "has " + std::string(name) + " that add up to " + std::to_string(sum) + ", not " +
                        std::to_string(total));
    }
  }

  bool check_counts(const op& subject, const op_row& kind) {
    const std::size_t before = faults.size();
    const auto require = [&](bool holds, const char* cause) {
      if (!holds) fail(subject, cause);
    };
    using enum op_shape;
    require(subject.operands.size() >= kind.control_operands, "has too few operands");
    require(subject.successors.empty() != (kind.shape == branch),
            kind.shape == branch ? "needs a successor" : "cannot have successors");
    if (kind.shape == constant)
      require(subject.operands.empty() && subject.results.size() == 1, "needs no operands and one result");
    if (ends_block(kind.shape)) require(subject.results.empty(), "cannot have results");
    if (kind.shape == symbol_table || kind.shape == function || kind.shape == for_loop)
      require(subject.regions.size() == 1, "needs one region");
    if (kind.shape == while_loop) require(subject.regions.size() == 2, "needs two regions");
    if (kind.shape == scope) require(!subject.regions.empty(), "needs a region");
    if (kind.regions.runs == frequency::undescribed && !kind.regions.takes_ops)
      require(subject.regions.empty(), "cannot have regions");
    if (kind.memory == memory_role::in_place)
      require(!subject.operands.empty() && !subject.results.empty(), "needs an operand and a result");
    if (kind.binary) {
      require(subject.operands.size() == 2 && subject.results.size() == 1,
              "needs two operands and one result");
      if (faults.size() == before)
        check_types(subject, "takes", types_of(subject.operands), types(2, subject.results[0]->type));
    }
    return faults.size() == before;
  }

  void check_place(const op& subject, const op_row& kind) {
    if (ends_block(kind.shape) && subject.next != nullptr) fail(subject, "must be the last op of its block");
    const op* const parent = parent_op(subject);
    if (!kind.parent.empty() && (parent == nullptr || !parent->name.starts_with(kind.parent))) {
      fail(subject,
           "must stand directly in '" + std::string(kind.parent) + (kind.parent.ends_with('.') ? "*'" : "'"));
    }
  }

  void check_region_ends(const op& subject, const op_row& kind) {
    const bool is_structured_loop = kind.shape == op_shape::for_loop || kind.shape == op_shape::while_loop;
    for (const region* const body : subject.regions) {
      if ((is_structured_loop || kind.shape == op_shape::symbol_table) && body->blocks.size() != 1) {
        fail(subject, "needs one block in each region");
      } else if (kind.shape == op_shape::scope && body->blocks.empty() && !subject.results.empty()) {
        fail(subject, "has results, so none of its regions may be empty");
      } else if (kind.shape == op_shape::for_loop && body->blocks.front()->arguments.empty()) {
        fail(subject, "has no induction variable");
      }
      if (!kind.regions.ordered) continue;
      const bool tests = kind.shape == op_shape::while_loop && description_of(kind) == nullptr &&
                         body == subject.regions.front();
      for (const block* const each : body->blocks) {
        const op_shape last = each->last != nullptr ? row(*each->last).shape : op_shape::plain;
        if (last == op_shape::unknown) continue;
        if (!ends_block(last)) {
          fail(subject, "has a block with no terminator");
        } else if (tests != (last == op_shape::condition)) {
          fail(*each->last, "cannot end this region of '" + std::string(subject.name) + '\'');
        }
      }
    }
  }

  void check_channel(const channel& wired, const op_row& kind) {
    if (wired.receivers.empty()) return;
    const types wanted = types_of(wired.receivers.back().values());
    // In StableHLO and TOSA a dynamic shape fits a static one.
    const auto is_dynamic = [&](std::string_view type) {
      return canonical(*program_, type).find_first_of("?*") != std::string::npos;
    };
    const auto types_in = [&](std::span<value* const> values) {
      types found = types_of(values);
      for (std::size_t i = 0; description_of(kind) != nullptr && i < std::min(found.size(), wanted.size());
           ++i) {
        if (found[i] != wanted[i] && (is_dynamic(found[i]) || is_dynamic(wanted[i]))) found[i] = wanted[i];
      }
      return found;
    };
    for (const operand_run& sender : wired.senders)
      check_types(*sender.user, "passes", types_in(sender.values()), wanted);
    for (const value_run& receiver : wired.receivers) {
      const op& owner = receiver.owner != nullptr ? *receiver.owner->parent->parent : *receiver.producer;
      check_types(owner, receiver.owner != nullptr ? "has region arguments" : "has results",
                  types_in(receiver.values()), wanted);
    }
  }

  void check_branch(op& subject, const op_row& kind) {
    const auto runs = successor_operands(*program_, kind, subject);
    if (!runs) return fail(subject, "has segment sizes that do not fit its operands and successors");
    for (std::size_t i = 0; i < runs->size(); ++i) {
      check_types(subject, "passes", types_of((*runs)[i].values()),
                  types_of(subject.successors[i]->arguments));
    }
  }

  void check_list(const op& subject, std::string_view name, std::size_t wanted) {
    const std::string_view text = attribute_text(*program_, subject, name);
    const auto items = array_items(text);
    if (!text.empty() && (!items || items->size() != wanted)) {
      fail(subject, "needs " + std::to_string(wanted) + " entries in " + std::string(name));
    }
  }

  void check_region_lists(const op& subject, const op_row& kind) {
    if (!kind.result_list.empty())
      check_list(subject, kind.result_list, data_count(*program_, kind, subject.results));
    for (std::size_t r = 0; r < subject.regions.size(); ++r) {
      if (subject.regions[r]->blocks.empty()) continue;
      const std::vector<value*>& arguments = subject.regions[r]->blocks.front()->arguments;
      const std::size_t data = data_count(*program_, kind, arguments);
      if (r < kind.argument_lists.size()) check_list(subject, kind.argument_lists[r], data);
      if (!kind.token_type.empty() && arguments.size() != 2 * data)
        fail(subject, "needs one control token for each data argument");
    }
  }

  void check_function(const op& subject, const op_row& kind) {
    const auto signature = signature_of(*program_, subject);
    if (!signature || symbol_name(*program_, subject).empty())
      return fail(subject, "needs a sym_name and a function_type");
    check_list(subject, kind.argument_lists[0], signature->inputs.size());
    check_list(subject, kind.result_list, signature->results.size());
    const region& body = *subject.regions.front();
    if (body.blocks.empty()) {
      const std::string_view visibility = attribute_text(*program_, subject, "sym_visibility");
      if (visibility.empty() || visibility == "\"public\"")
        fail(subject, "has no body, so it cannot be public");
      return;
    }
    check_types(subject, "has arguments", types_of(body.blocks.front()->arguments), signature->inputs);
    channel returns;
    add_exits(*program_, rows_, body, op_shape::yield, returns);
    for (const operand_run& sender : returns.senders)
      check_types(*sender.user, "returns", types_of(sender.values()), signature->results);
  }

  void check_symbol_definition(const op& subject) {
    const std::string_view name = symbol_name(*program_, subject);
    op* const table = parent_op(subject);
    if (name.empty() || table == nullptr || row(*table).shape != op_shape::symbol_table) return;
    if (scopes_.find(*program_, table, name) != &subject)
      fail(subject, "defines '@" + std::string(name) + "' a second time");
  }

  void check_symbol_uses(op& subject, const op_row& kind) {
    for (const std::string_view name : kind.symbols) {
      if (name.empty()) continue;
      const std::string text{attribute_text(*program_, subject, name)};
      const op* const target = scopes_.resolve_attribute(*program_, rows_, subject, name);
      if (!text.starts_with('@')) {
        fail(subject, "needs a symbol in '" + std::string(name) + '\'');
      } else if (target == nullptr) {
        // An unknown op may be a symbol table with rules of its own.
        if (!scopes_.around(*program_, rows_, subject).under_unknown_op)
          fail(subject, "names '" + text + "', which is not defined in its scope");
      } else if (kind.shape == op_shape::call && row(*target).shape != op_shape::unknown) {
        check_call(subject, kind, *target);
      }
    }
  }

  void check_call(op& subject, const op_row& kind, const op& callee) {
    const auto signature = signature_of(*program_, callee);
    if (!signature) return fail(subject, "calls something that is not a function");
    check_types(subject, "passes", types_of(passed_operands(*program_, kind, subject).values()),
                signature->inputs);
    check_types(subject, "has results", types_of(subject.results), signature->results);
    check_list(subject, "arg_attrs", signature->inputs.size());
    check_list(subject, "res_attrs", signature->results.size());
  }

  const module* program_;
  row_cache rows_;
  scope_cache scopes_;
};

}  // namespace regraft::reference::detail
