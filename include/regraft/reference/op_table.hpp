// The kinds of op that the verifier and the adapter know, one row a kind.
#pragma once

#include <cstddef>
#include <string_view>
#include <vector>

#include <regraft/reference/detail/described_rows.hpp>
#include <regraft/reference/detail/standard_rows.hpp>
#include <regraft/reference/op_row.hpp>

namespace regraft::reference {

/// Starts with `builtin`, `func`, `arith`, `math`, `cf`, `scf`, `memref`, `tensor`, `linalg`, `tosa`,
/// `stablehlo`, `chlo` and a few TensorFlow ops.
class op_table {
 public:
  op_table() : rows_(detail::standard_rows()), standard_count_(rows_.size()) {}

  /// Takes the place of an earlier row of the same name.
  void add(const op_row& row) { rows_.push_back(row); }

  /// The row of this name, or else the one with the longest prefix of it. Valid until the next `add`.
  ///
  /// A prefix that was added also takes the place of the standard rows of the tensor dialects that it covers.
  const op_row& find(std::string_view name) const {
    const op_row* best = nullptr;
    for (std::size_t i = rows_.size(); i-- > 0;) {
      const op_row& row = rows_[i];
      if (row.name == name) return row;
      const bool covers =
          row.name.ends_with('*') && name.starts_with(row.name.substr(0, row.name.size() - 1));
      if (covers && (best == nullptr || row.name.size() > best->name.size())) best = &row;
    }
    if (best == nullptr || best < rows_.data() + standard_count_) {
      if (const op_row* const described = detail::described_rows::find(name)) return *described;
    }
    return best != nullptr ? *best : rows_.front();
  }

 private:
  std::vector<op_row> rows_;
  std::size_t standard_count_;
};

}  // namespace regraft::reference
