// Finds the row of an op in constant time.
#pragma once

#include <unordered_map>
#include <utility>

#include <regraft/adapters/detail/mlir_rules/ops.hpp>
#include <regraft/reference/ir.hpp>
#include <regraft/reference/op_table.hpp>

namespace regraft::reference::detail {

constexpr bool ends_block(op_shape shape) {
  return shape == op_shape::yield || shape == op_shape::condition || shape == op_shape::exit ||
         shape == op_shape::branch;
}

/// Searches the table once for each kind of op. Names are interned, so an address stands for one.
class row_cache {
 public:
  explicit row_cache(op_table table) : table_(std::move(table)) {}
  row_cache(row_cache&&) = default;
  row_cache& operator=(row_cache&&) = default;
  row_cache(const row_cache& other) : table_(other.table_) {}
  row_cache& operator=(const row_cache& other) { return *this = row_cache(other); }
  ~row_cache() = default;

  const op_table& table() const { return table_; }

  void add(const op_row& row) {
    table_.add(row);
    found_.clear();
  }

  struct entry {
    const op_row* row = nullptr;
    bool is_listed = false;  ///< Among the ops of MLIR that are known to be harmless.
  };

  const entry& find(const op& subject) {
    entry& known = found_[subject.name.data()];
    if (known.row == nullptr)
      known = {&table_.find(subject.name),
               regraft::detail::mlir_rules::find_known_op(subject.name) != nullptr};
    return known;
  }

  const op_row& operator()(const op& subject) { return *find(subject).row; }

 private:
  op_table table_;
  std::unordered_map<const void*, entry> found_;
};

}  // namespace regraft::reference::detail
