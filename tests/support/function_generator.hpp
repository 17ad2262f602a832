// The program generator's state while it writes one function.
//
// No expression here draws two random numbers outside a braced list: their order would be the compiler's.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <random>
#include <set>
#include <string>
#include <vector>

#include "support/generator.hpp"
#include "support/program_writer.hpp"

namespace regraft::test {

inline constexpr const char* integer_type = "i32";
inline constexpr const char* cell_type = "memref<2xi32>";

struct generated_function {
  std::vector<std::string> names;  ///< More than one when it has twins.
  type_list parameters;
  std::size_t results = 1;
  bool recursive = false;  ///< Then its first parameter counts down to zero.
};

class function_generator {
 public:
  /// Equal seeds give equal bodies, except that `variant` picks among the twins of each callee.
  function_generator(program_writer& out, const program_shape& shape,
                     const std::vector<generated_function>& callees, std::uint64_t seed, std::size_t variant)
      : out_(out), shape_(shape), callees_(callees), random_(seed), variant_(variant) {}

  /// Writes the function's blocks. `rewired` swaps the operands of one subtraction at each return.
  void body(const generated_function& function, int statements, bool rewired);

 private:
  using ending = std::function<void()>;
  enum class predicate { equal = 0, not_equal = 1, less = 2, greater = 4 };

  // Values, in statements.cpp.
  std::size_t below(std::size_t bound) { return random_() % bound; }
  bool one_in(std::size_t odds) { return below(odds) == 0; }
  typed_names define(op_text op);
  typed_name apply(const std::string& name, const typed_names& operands);
  typed_name constant(int value, const std::string& type = integer_type);
  typed_name compare(predicate kind, const typed_name& left, const typed_name& right);
  typed_name as_index(const typed_name& value);
  typed_name integer();
  typed_names integers(std::size_t count);
  typed_name condition();
  typed_name cell();
  typed_name digest(std::size_t first);

  // Statements without regions, in statements.cpp.
  void statement();
  void arithmetic();
  void effect();
  void access();
  void view();
  void assertion(const typed_name& holds);
  void call();
  void trap();
  void divide(const typed_name& divisor);

  // Allocations and their views, in buffers.cpp.
  typed_name view_of(const typed_name& buffer);
  void buffers();

  // Control flow, in control_flow.cpp.
  typed_names enter(const std::string& label, const type_list& types);
  void statements(std::size_t count);
  void scoped(const std::function<void()>& write);
  ending region(const char* terminator, std::size_t results, const ending& prologue = {});
  void leave(const char* terminator, std::size_t results, std::size_t first);
  void conditional();
  void opaque_conditional();
  void yield_cell();
  void stale_load();
  void guarded_assertion();
  void selection();
  void run_once();
  void counted_loop(const typed_name& trips, const ending& prologue = {});
  void while_loop();
  void blocks(const ending& exit);
  void dead_cycle();
  void recurse(const generated_function& function, const typed_names& parameters);

  program_writer& out_;
  const program_shape& shape_;
  const std::vector<generated_function>& callees_;
  std::mt19937_64 random_;
  std::size_t variant_;
  struct visible_value : typed_name {
    std::string constant{};
  };
  std::vector<visible_value> visible_;  ///< All that dominates the next op.
  std::set<std::string> used_;
  int budget_ = 0;
  int depth_ = 0;
};

}  // namespace regraft::test
