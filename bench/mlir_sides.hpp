// Makes the sides of a row from a shape of MLIR and the work to do on it.
#pragma once

#include <cstddef>
#include <functional>
#include <initializer_list>
#include <string>

#include <mlir/IR/Builders.h>
#include <mlir/IR/BuiltinOps.h>

#include "table.hpp"

namespace regraft::bench {

/// Fills an empty module, at whose end the builder stands. `func`, `arith`, `scf` and `memref` are loaded,
/// and unregistered ops are allowed.
using shape = std::function<void(mlir::OpBuilder&)>;

using transform = std::function<void(mlir::ModuleOp)>;

/// Gives the digest of an analysis's result, once the clock has stopped.
using digest_maker = std::function<std::string()>;

/// The digest covers the module's wiring, attributes and nesting, but not the order within a block. A
/// transform that was to change something and did not fails the row.
side editing(shape input, transform edit, bool must_change = true);

/// A stock pipeline, such as `control-flow-sink`, run by a pass manager that does not verify.
transform stock_pass(std::string pipeline);

side analysing(shape input, std::function<digest_maker(mlir::ModuleOp)> analyse);

/// Reads every operand of every op, and gives no digest. It is the floor for any transform.
side bare_walk(shape input);

/// Adds the last row again, in a heap whose free chunks lie scattered as they do late in a compiler's run.
void repeat_in_fragmented_heap(row_list& rows, double target = 0);

/// Writes the shape as bytecode, and gives its number of ops.
std::size_t write_to_file(const shape& input, const std::string& path);

/// Adds the rows that set one transform against its peer.
struct comparison {
  row_list& rows;
  std::string work;
  transform ours;
  std::string peer_name;
  transform peer;

  void add(const std::string& name, double target, const shape& input, bool must_change = true) const {
    rows.push_back({work, name, peer_name, target, editing(input, ours, must_change),
                    editing(input, peer, must_change)});
  }

  void add_typical(double target, const shape& input, double fragmented_target = 1.5) const {
    add("typical", target, input);
    repeat_in_fragmented_heap(rows, fragmented_target);
  }

  /// One panel of the plot. `axis` says what the numbers are.
  void plot(const std::string& axis, std::initializer_list<int> points,
            const std::function<shape(int)>& input) const {
    for (const int at : points)
      rows.push_back({work, axis, peer_name, 0, editing(input(at), ours), editing(input(at), peer), 3, at});
  }
};

}  // namespace regraft::bench
