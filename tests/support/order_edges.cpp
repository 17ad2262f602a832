// Adds must-follow edges to a generated program.
#include <cstddef>
#include <random>
#include <string>
#include <vector>

#include "support/differential.hpp"
#include "support/generator.hpp"
#include "support/programs.hpp"

namespace regraft::test {
namespace {

void order_some_pairs(reference::module& program, const std::vector<reference::op*>& ops,
                      std::mt19937_64& random) {
  for (std::size_t then = 1; then < ops.size(); ++then) {
    if (random() % 10 != 0) continue;
    std::string labels;
    for (std::size_t count = 1 + random() % 2; count > 0; --count) {
      const std::size_t first = random() % then;
      const std::string label = std::string{'"'}.append(std::to_string(first)).append("\"");
      program.set_attribute(ops[first]->attributes, "regraft.label", label);
      labels.append(labels.empty() ? "[" : ", ").append(label);
    }
    program.set_attribute(ops[then]->attributes, "regraft.after", labels + ']');
  }
}

}  // namespace

std::string with_order_edges(std::string_view text, std::uint64_t seed) {
  reference::module program = parsed_unverified(text);
  std::mt19937_64 random{seed};
  for (const reference::op* const owner : reference::ops_under(*program.root)) {
    if (owner == program.root) continue;
    for (const reference::region* const body : owner->regions) {
      for (const reference::block* const block : body->blocks) {
        // Equal blocks mostly get equal edges, so that some twins stay twins and some differ only in these.
        std::uint64_t digest = random() % 16 == 0 ? random() : seed;
        std::vector<reference::op*> ops;
        for (reference::op* op = block->first; op != nullptr; op = op->next) {
          ops.push_back(op);
          digest = digest_of(op->name, digest);
        }
        std::mt19937_64 own{digest};
        order_some_pairs(program, ops, own);
      }
    }
  }
  return text_of(program);
}

}  // namespace regraft::test
