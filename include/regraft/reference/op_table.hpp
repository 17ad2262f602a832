// The kinds of op that the verifier and the adapter know, one row a kind.
#pragma once

#include <cstddef>
#include <string_view>
#include <vector>

#include <regraft/reference/detail/standard_rows.hpp>
#include <regraft/reference/op_row.hpp>

namespace regraft::reference {

/// Starts with `builtin`, `func`, `arith`, `math`, `cf`, `scf`, `memref` and a few TensorFlow ops.
class op_table {
 public:
  op_table() : rows_(detail::standard_rows()) {}

  /// Takes the place of an earlier row of the same name.
  void add(const op_row& row) { rows_.push_back(row); }

  /// The row of this name, or else the one with the longest prefix of it. Valid until the next `add`.
  const op_row& find(std::string_view name) const {
    const op_row* best = nullptr;
    for (std::size_t i = rows_.size(); i-- > 0;) {
      const op_row& row = rows_[i];
      if (row.name == name) return row;
      const bool covers =
          row.name.ends_with('*') && name.starts_with(row.name.substr(0, row.name.size() - 1));
      if (covers && (best == nullptr || row.name.size() > best->name.size())) best = &row;
    }
    return best != nullptr ? *best : rows_.front();
  }

 private:
  std::vector<op_row> rows_;
};

}  // namespace regraft::reference
