// Structural equality: a region, or an op with its regions, flattened so that two compare in one pass.
#pragma once

#include <algorithm>
#include <cstdint>
#include <functional>
#include <span>
#include <utility>
#include <vector>

#include <regraft/ir/detail/compiler.hpp>
#include <regraft/ir/equivalence.hpp>
#include <regraft/ir/flow.hpp>
#include <regraft/ir/handle_map.hpp>
#include <regraft/ir/hashing.hpp>
#include <regraft/ir/navigation.hpp>
#include <regraft/ir/walk.hpp>

namespace regraft {

template <readable_ir Ir>
class structure_reader;

/// What a `structure_reader` found. It holds handles, so it is stale once its code has been edited.
///
/// Callees are not compared here. They are listed in `callees`, so that the caller can treat two different
/// ones as equal.
template <readable_ir Ir>
class code_structure {
 public:
  /// Equal for structures that match.
  [[nodiscard]] std::uint64_t hash() const { return hash_; }
  /// One for each call that `call_of` knows, in an order that matching structures share.
  [[nodiscard]] std::span<const region_t<Ir>> callees() const { return callees_; }
  /// False before a reader has filled it in, and for code that defines a function. Such a structure matches
  /// nothing.
  [[nodiscard]] bool is_comparable() const { return is_comparable_; }

  /// Whether the two have equal ops, blocks and arguments, wired alike, with the same must-follow edges, and
  /// use the same values from outside. Linear.
  [[nodiscard]] bool matches(Ir& ir, const code_structure& other) const {
    return hash_ == other.hash_ && outside_ == other.outside_ && has_same_code(ir, other);
  }

  /// Like `hash` and `matches`, but captured values need only have the same types. Ambient values must still
  /// be the same.
  [[nodiscard]] std::uint64_t hash_but_for_captures() const { return hash_but_for_captures_; }
  [[nodiscard]] bool matches_but_for_captures(Ir& ir, const code_structure& other) const {
    const auto is_alike = [&](value a, value b) {
      return a == b ||
             (!traits::is_ambient(ir, a) && !traits::is_ambient(ir, b) && traits::same_type(ir, a, b));
    };
    return hash_but_for_captures_ == other.hash_but_for_captures_ &&
           std::ranges::equal(outside_, other.outside_, is_alike) && has_same_code(ir, other);
  }

 private:
  friend structure_reader<Ir>;
  using traits = ir_traits<Ir>;
  using op = op_t<Ir>;
  using value = value_t<Ir>;

  [[nodiscard]] bool has_same_code(Ir& ir, const code_structure& other) const {
    return is_comparable_ && other.is_comparable_ && wiring_ == other.wiring_ &&
           std::ranges::equal(arguments_, other.arguments_,
                              [&](value a, value b) { return traits::same_argument(ir, a, b); }) &&
           std::ranges::equal(ops_, other.ops_,
                              [&](op a, op b) { return traits::same_operation(ir, a, b); }) &&
           std::ranges::equal(calls_, other.calls_, [&](op a, op b) { return traits::same_call(ir, a, b); });
  }

  // Values and blocks are numbered as they are first met, so equal wiring gives equal numbers.
  std::vector<std::uint32_t> wiring_;
  std::vector<op_t<Ir>> ops_;  // All but the calls.
  std::vector<op_t<Ir>> calls_;
  std::vector<region_t<Ir>> callees_;
  std::vector<value_t<Ir>> arguments_;
  std::vector<value_t<Ir>> outside_;  // Ambient or captured.
  std::uint64_t hash_ = 0;
  std::uint64_t hash_but_for_captures_ = 0;
  bool is_comparable_ = false;
};

/// Parts of the code that a reader leaves blank, for the caller to compare. It is asked in an order that
/// matching structures share.
template <names_handles Ir>
struct structure_blanks {
  /// Returns true for an op to leave blank. Only its operands, results and regions are then compared.
  std::function<bool(op_t<Ir>)> op{};
  /// Returns true for a use of an ambient value to leave blank. It then matches any other blank use.
  std::function<bool(const use_t<Ir>&, value_t<Ir>)> use{};
};

/// Fills in a `code_structure`, in linear time at any depth. Each read replaces the contents of `out`, and
/// reuses its memory.
template <readable_ir Ir>
class structure_reader {
  using traits = ir_traits<Ir>;
  using op = op_t<Ir>;
  using value = value_t<Ir>;
  using block = block_t<Ir>;
  using region = region_t<Ir>;

 public:
  explicit structure_reader(Ir& ir) : walker_(ir), writer_{.ir = ir} {}

  /// The region may be the body of a function, whose header does not count.
  void read_region(region body, code_structure<Ir>& out) {
    start(out);
    for (const block each : traits::blocks(writer_.ir, body)) walker_.walk_block(each, writer_);
    finish();
  }

  void read_region(region body, code_structure<Ir>& out, const structure_blanks<Ir>& blanks) {
    writer_.blanks = &blanks;
    read_region(body, out);
    writer_.blanks = nullptr;
  }

  /// The op and all inside it. Its must-follow edges to the ops around it do not count.
  void read_op(op top, code_structure<Ir>& out) {
    start(out);
    walker_.walk_op(top, writer_);
    finish();
  }

 private:
  /// Above every number, so that the wiring can be read in only one way.
  enum marker : std::uint32_t {
    region_start = no_index - 11,
    region_end,
    region_later,
    block_start,
    outputs_start,
    successors_start,
    op_start,
    call_start,
    results_start,
    edges_start,
    blank,
  };

  struct writer {
    Ir& ir;
    code_structure<Ir>* out = nullptr;
    const structure_blanks<Ir>* blanks = nullptr;
    std::vector<region> postponed{};  // The walker would take them in the op's own order.
    map_of<Ir, value, bool> defined{};
    set_of<Ir, block> blocks{};
    std::vector<order_edge_t<Ir>> edges{};
    map_of<Ir, op, std::uint32_t> edge_ends{};  // Where each op that has an edge stands in the wiring.

    bool enter_region(region inner) {
      if (traits::region_info(ir, inner).is_function) out->is_comparable_ = false;
      put(region_start);
      return out->is_comparable_;
    }

    void leave_region(region /*inner*/) { put(region_end); }

    void enter_block(block b) {
      put(block_start);
      put(blocks.insert(b).first);
      for (const value argument : ir.arguments(b)) {
        define(argument);
        out->arguments_.push_back(argument);
        mix(traits::argument_hash(ir, argument));
      }
    }

    void leave_block(block b) {
      put(outputs_start);
      put_uses(traits::outputs(ir, b), use_t<Ir>::output(b, 0));
      put(successors_start);
      for (const block next : traits::successors(ir, b)) put(blocks.insert(next).first);
    }

    bool enter_op(op o) {
      const std::size_t known_edges = edges.size();
      traits::order_edges(ir, o, edges);
      if (edges.size() != known_edges) edge_ends[o] = static_cast<std::uint32_t>(out->wiring_.size());
      if (blanks != nullptr && blanks->op && blanks->op(o)) [[unlikely]] {
        put(blank);
      } else {
        add_op(o);
      }
      put_uses(ir.operands(o), use_t<Ir>::operand(o, 0));
      put(results_start);
      for (const value result : ir.results(o)) define(result);
      if constexpr (supplies::regions_to_compare<Ir>) {
        for (const region inner : ir.regions_to_compare(o)) {
          put(region_later);
          postponed.push_back(inner);
        }
      }
      return !supplies::regions_to_compare<Ir>;
    }

    void add_op(op o) {
      mix(traits::exact_hash(ir, o));
      if (add_call(o)) return;
      put(op_start);
      out->ops_.push_back(o);
      mix(traits::operation_hash(ir, o));
    }

    bool add_call([[maybe_unused]] op o) {
      if constexpr (call_ir<Ir>) {
        if (const auto call = ir.call_of(o)) {
          put(call_start);
          out->calls_.push_back(o);
          out->callees_.push_back(call->callee);
          return true;
        }
      }
      return false;
    }

    template <range_of<value> Values>
    REGRAFT_ALWAYS_INLINE void put_uses(Values&& values, use_t<Ir> site) {
      for (const value used : values) {
        put(blanks != nullptr && is_blank(site, used) ? blank : defined.intern(used));
        ++site.index;
      }
    }

    REGRAFT_NOINLINE bool is_blank(const use_t<Ir>& site, value used) {
      return blanks->use && traits::is_ambient(ir, used) && blanks->use(site, used);
    }

    void put(std::uint32_t word) { out->wiring_.push_back(word); }

    void mix(std::uint64_t word) { out->hash_ = mix_hash(out->hash_, word); }

    void define(value v) {
      const std::uint32_t number = defined.intern(v);
      defined.at_index(number) = !traits::is_ambient(ir, v);
      put(number);
    }
  };

  void start(code_structure<Ir>& out) {
    writer_.out = &out;
    writer_.defined.clear();
    writer_.blocks.clear();
    writer_.edges.clear();
    writer_.edge_ends.clear();
    out.wiring_.clear();
    out.ops_.clear();
    out.calls_.clear();
    out.callees_.clear();
    out.arguments_.clear();
    out.outside_.clear();
    out.hash_ = 0;
    out.is_comparable_ = true;
  }

  void finish() {
    while (!writer_.postponed.empty()) {
      const region next = writer_.postponed.back();
      writer_.postponed.pop_back();
      walker_.walk_region(next, writer_);
    }
    if (!writer_.edges.empty()) put_edges();
    code_structure<Ir>& out = *writer_.out;
    std::uint64_t captures = 0;
    for (std::uint32_t v = 0; v < writer_.defined.size(); ++v) {
      if (writer_.defined.at_index(v)) continue;
      const value outside = out.outside_.emplace_back(writer_.defined.keys()[v]);
      std::uint64_t& hash = traits::is_ambient(writer_.ir, outside) ? out.hash_ : captures;
      hash = mix_hash(hash, handle_hash<Ir>(outside));
    }
    for (const std::uint32_t word : out.wiring_) out.hash_ = mix_hash(out.hash_, word);
    out.hash_but_for_captures_ = std::exchange(out.hash_, mix_hash(out.hash_, captures));
  }

  /// An adapter lists each edge at both ends, and in any order.
  void put_edges() {
    std::vector<std::pair<std::uint32_t, std::uint32_t>> inner;
    for (const order_edge_t<Ir>& edge : writer_.edges) {
      const std::uint32_t* const first = writer_.edge_ends.find(edge.first);
      const std::uint32_t* const then = writer_.edge_ends.find(edge.then);
      if (first != nullptr && then != nullptr) inner.emplace_back(*first, *then);
    }
    std::ranges::sort(inner);
    inner.erase(std::ranges::unique(inner).begin(), inner.end());
    for (const auto& [first, then] : inner) {
      writer_.put(edges_start);
      writer_.put(first);
      writer_.put(then);
    }
  }

  walker<Ir> walker_;
  writer writer_;
};

}  // namespace regraft
