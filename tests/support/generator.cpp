// The program generator's module: its declarations, private functions and entry point.
#include "support/generator.hpp"

#include "support/function_generator.hpp"

namespace regraft::test {
namespace {

class module_generator {
 public:
  module_generator(std::uint64_t seed, const program_shape& shape) : shape_(shape), random_(seed) {}

  std::string generate() {
    out_.write({.name = "builtin.module", .regions = {[&] { functions(); }}});
    return out_.take();
  }

 private:
  void functions() {
    if (shape_.effects) write("print", {integer_type}, 0, [] {});
    if (shape_.tensorflow) assert_branches();
    if (shape_.calls) {
      for (std::uint64_t count = 1 + random_() % 2; count > 0; --count) private_function(false);
      if (shape_.recursion && random_() % 2 == 0) private_function(true);
    }
    const generated_function entry{{"main"}, type_list(3, integer_type), 2};
    write("main", entry.parameters, entry.results, [&] {
      function_generator{out_, shape_, callees_, random_(), 0}.body(entry, shape_.statements, false);
    });
  }

  void assert_branches() {
    for (const std::string name : {"guard", "idle", "guard_twin"}) {
      if (name == "guard_twin" && !shape_.mentions) continue;
      write(name, {"i1"}, 0, [&] {
        const typed_names parameters = out_.start_block(out_.fresh_label(), {"i1"});
        if (name != "idle") out_.write({"tf.Assert", parameters});
        out_.write({"func.return"});
      });
    }
  }

  void private_function(bool recursive) {
    const std::string name = "f" + std::to_string(callees_.size());
    generated_function function{
        {name}, type_list(recursive ? 3 : 1 + random_() % 3, integer_type), 1 + random_() % 2, recursive};
    if (shape_.cells && shape_.aliasing && !recursive) {
      function.parameters.insert(function.parameters.begin(), random_() % 3, cell_type);
    }
    const std::uint64_t seed = random_();
    const auto write_as = [&](const std::string& own_name, std::size_t variant, bool rewired) {
      generated_function copy = function;
      copy.names = {own_name};
      write(own_name, copy.parameters, copy.results, [&] {
        function_generator{out_, shape_, callees_, seed, variant}.body(copy, shape_.statements / 6, rewired);
      });
      return copy;
    };

    write_as(name, 0, false);
    if (shape_.twins && random_() % 2 == 0) {
      function.names.push_back(write_as(name + "_twin", 1, false).names[0]);
      if (random_() % 2 == 0) callees_.push_back(write_as(name + "_rewired", 0, true));
    }
    callees_.push_back(function);
  }

  void write(const std::string& name, const type_list& parameters, std::size_t results,
             const std::function<void()>& body) {
    const std::string type = program_writer::function_type(parameters, type_list(results, integer_type));
    const std::string visibility = name == "main" ? "" : ", sym_visibility = \"private\"";
    out_.write(
        {.name = "func.func",
         .properties = "function_type = " + type + ", sym_name = \"" + name + '"' + visibility,
         .regions = {body},
         .attributes = name == "main" && !mentioned_.empty() ? "mentions = [" + mentioned_ + ']' : ""});
    if (shape_.mentions && random_() % 3 != 0)
      mentioned_.append(mentioned_.empty() ? "@" : ", @").append(name);
  }

  const program_shape& shape_;
  std::mt19937_64 random_;
  program_writer out_;
  std::string mentioned_;
  std::vector<generated_function> callees_;
};

}  // namespace

std::string generate_program(std::uint64_t seed, const program_shape& shape) {
  return module_generator{seed, shape}.generate();
}

}  // namespace regraft::test
