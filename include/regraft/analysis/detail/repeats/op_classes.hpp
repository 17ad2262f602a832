// Sorts ops into classes of those that differ only in the values that they use.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <vector>

#include <regraft/analysis/structure.hpp>

namespace regraft::detail {

template <readable_ir Ir>
class op_classes {
 public:
  explicit op_classes(Ir& ir) : ir_(ir), reader_(ir) {}

  /// Classes are numbered as they are met. `setting` is whatever else their ops must share. Gives `no_index`
  /// for an op that equals no other.
  std::uint32_t classify(op_t<Ir> o, const std::vector<std::uint64_t>& setting) {
    reader_.read_op(o, shape_);
    if (!shape_.is_comparable()) return no_index;
    std::uint64_t hash = shape_.hash_but_for_captures();
    for (const region_t<Ir> callee : shape_.callees()) hash = mix_hash(hash, handle_hash<Ir>(callee));
    for (const std::uint64_t word : setting) hash = mix_hash(hash, word);
    std::vector<std::uint32_t>& bucket = buckets_[hash];
    for (const std::uint32_t number : bucket) {
      const op_class& known = classes_[number];
      if (known.setting == setting && std::ranges::equal(known.shape.callees(), shape_.callees()) &&
          known.shape.matches_but_for_captures(ir_, shape_))
        return number;
    }
    if (bucket.size() == most_with_one_hash) return no_index;
    bucket.push_back(static_cast<std::uint32_t>(classes_.size()));
    classes_.push_back({shape_, setting});
    return bucket.back();
  }

 private:
  /// The hash need not cover the types of operands, and to compare all pairs would be quadratic.
  static constexpr std::size_t most_with_one_hash = 128;

  struct op_class {
    code_structure<Ir> shape;
    std::vector<std::uint64_t> setting;
  };

  Ir& ir_;
  structure_reader<Ir> reader_;
  code_structure<Ir> shape_;
  std::vector<op_class> classes_;
  handle_map<std::uint64_t, std::hash<std::uint64_t>, std::vector<std::uint32_t>> buckets_;
};

}  // namespace regraft::detail
