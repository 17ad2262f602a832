// Which operands reach which arguments and results, for the op shapes of the table.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include <regraft/reference/detail/row_cache.hpp>
#include <regraft/reference/detail/text.hpp>
#include <regraft/reference/ir.hpp>
#include <regraft/reference/op_table.hpp>

namespace regraft::reference::detail {

inline constexpr std::string_view operand_segments = "operandSegmentSizes";
inline constexpr std::string_view result_segments = "resultSegmentSizes";
inline constexpr std::string_view case_segments = "case_operand_segments";

/// Consecutive operands of one op.
struct operand_run {
  op* user = nullptr;
  std::size_t first = 0;
  std::size_t count = 0;

  std::span<value* const> values() const { return std::span(user->operands).subspan(first, count); }
};

/// Consecutive arguments of `owner`, or if that is null, results of `producer`.
struct value_run {
  op* producer = nullptr;
  block* owner = nullptr;
  std::size_t first = 0;
  std::size_t count = 0;

  std::span<value* const> values() const {
    return std::span(owner != nullptr ? owner->arguments : producer->results).subspan(first, count);
  }
};

/// Value i of any sender may become value i of any receiver, so all have one length and one list of types.
struct channel {
  std::vector<operand_run> senders;
  std::vector<value_run> receivers;
};

/// How many of `values` come before the control tokens.
inline std::size_t data_count(const module& program, const op_row& row, std::span<value* const> values) {
  std::size_t count = values.size();
  while (!row.token_type.empty() && count > 0 && program.resolve(values[count - 1]->type) == row.token_type)
    --count;
  return count;
}

/// The operands between the control operands and the control tokens.
inline operand_run passed_operands(const module& program, const op_row& row, op& user) {
  const std::size_t end = data_count(program, row, user.operands);
  const std::size_t first = std::min<std::size_t>(row.control_operands, end);
  return {&user, first, end - first};
}

/// What a `branch` passes to each successor. Empty if its segment sizes do not fit its operands and
/// successors.
inline std::optional<std::vector<operand_run>> successor_operands(const module& program, const op_row& row,
                                                                  op& branch) {
  const operand_run all = passed_operands(program, row, branch);
  auto sizes = integer_array(attribute_text(program, branch, operand_segments));
  if (!sizes) {
    sizes.emplace(branch.successors.size(),
                  branch.successors.size() == 1 ? static_cast<std::int64_t>(all.count) : 0);
  } else if (sizes->size() >= row.control_operands) {
    sizes->erase(sizes->begin(), sizes->begin() + row.control_operands);
  }
  if (const auto cases = integer_array(attribute_text(program, branch, case_segments));
      cases && !sizes->empty()) {
    sizes->pop_back();
    sizes->insert(sizes->end(), cases->begin(), cases->end());
  }
  if (sizes->size() != branch.successors.size()) return std::nullopt;

  std::vector<operand_run> runs;
  std::size_t used = 0;
  for (const std::int64_t size : *sizes) {
    if (size < 0 || static_cast<std::size_t>(size) > all.count - used) return std::nullopt;
    runs.push_back({&branch, all.first + used, static_cast<std::size_t>(size)});
    used += runs.back().count;
  }
  return used == all.count ? std::optional(runs) : std::nullopt;
}

/// Adds what leaves `body` through terminators of the given shape.
inline void add_exits(const module& program, row_cache& rows, const region& body, op_shape shape,
                      channel& into) {
  for (const block* const each : body.blocks) {
    if (each->last != nullptr && rows(*each->last).shape == shape) {
      into.senders.push_back(passed_operands(program, rows(*each->last), *each->last));
    }
  }
}

/// Adds the data arguments of `body`, but for the first `skipped`.
inline void add_entry(const module& program, const op_row& row, const region& body, std::size_t skipped,
                      channel& into) {
  if (body.blocks.empty()) return;
  block* const entry = body.blocks.front();
  const std::size_t end = data_count(program, row, entry->arguments);
  const std::size_t first = std::min(skipped, end);
  into.receivers.push_back({nullptr, entry, first, end - first});
}

/// The channels of a `scope`, `for_loop` or `while_loop`: first the one that its operands enter, last the one
/// that gives its results. In a `for_loop`, and in a loop of StableHLO or TOSA, they are the same. Other
/// shapes have none.
inline std::vector<channel> channels_of(const module& program, row_cache& rows, op& owner) {
  const op_row& row = rows(owner);
  channel in{{passed_operands(program, row, owner)}, {}};
  channel out{{}, {{&owner, nullptr, 0, data_count(program, row, owner.results)}}};
  if (row.shape == op_shape::scope) {
    for (const region* const body : owner.regions) {
      add_entry(program, row, *body, 0, in);
      add_exits(program, rows, *body, op_shape::yield, out);
    }
    return {in, out};
  }
  if (row.shape == op_shape::for_loop && owner.regions.size() == 1) {
    add_entry(program, row, *owner.regions[0], 1, in);
    add_exits(program, rows, *owner.regions[0], op_shape::yield, in);
    in.receivers.push_back(out.receivers.front());
    return {in};
  }
  if (row.shape == op_shape::while_loop && owner.regions.size() == 2) {
    add_entry(program, row, *owner.regions[0], 0, in);
    add_exits(program, rows, *owner.regions[1], op_shape::yield, in);
    if (form_of(row) == rules::op_form::loop) {
      add_entry(program, row, *owner.regions[1], 0, in);
      in.receivers.push_back(out.receivers.front());
      return {in};
    }
    add_entry(program, row, *owner.regions[1], 0, out);
    add_exits(program, rows, *owner.regions[0], op_shape::condition, out);
    return {in, out};
  }
  return {};
}

inline std::optional<function_type> signature_of(const module& program, const op& function) {
  return split_function_type(attribute_text(program, function, "function_type"));
}

}  // namespace regraft::reference::detail
