// The edges that keep a sequence of ops in effect order, linear in number.
#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <vector>

#include <regraft/analysis/digraph.hpp>
#include <regraft/ir/effects.hpp>

namespace regraft::detail {

/// Fed ops in order, gives each the earlier ones that it must follow. Others follow by transitivity: a reader
/// waits for the last writer, and a writer for the readers since, or for the last writer if there are none.
///
/// Classes that no op has told apart share one lane, so an op that touches all of them costs one edge.
class effect_edges {
  using vertex = digraph::vertex;

 public:
  /// Such an op need not be added.
  static bool ignores(const op_effects& effects) {
    const footprint touched{effects};
    return (touched.reads | touched.writes) == 0;
  }

  void clear() {
    lanes_.resize(1);
    lanes_[0].classes = (footprint::running << 1U) - 1;
    lanes_[0].writer = digraph::null_vertex();
    lanes_[0].readers.clear();
  }

  template <std::invocable<vertex> Follow>
  void add(vertex v, const op_effects& effects, Follow follow) {
    const footprint touched{effects};
    split(touched.reads);
    split(touched.writes);
    for (auto& lane : lanes_) {
      const bool writes = (lane.classes & touched.writes) != 0;
      if (!writes && (lane.classes & touched.reads) == 0) continue;
      if (writes && !lane.readers.empty()) {
        for (const vertex reader : lane.readers) follow(reader);
        lane.readers.clear();
      } else if (lane.writer != digraph::null_vertex()) {
        follow(lane.writer);
      }
      if (writes) {
        lane.writer = v;
      } else {
        lane.readers.push_back(v);
      }
    }
  }

 private:
  struct lane {
    std::uint64_t classes = 0;
    vertex writer = 0;
    std::vector<vertex> readers;
  };

  void split(std::uint64_t classes) {
    for (std::size_t i = 0, count = lanes_.size(); i < count; ++i) {
      const auto inside = lanes_[i].classes & classes;
      if (inside == 0 || inside == lanes_[i].classes) continue;
      lanes_.push_back(lanes_[i]);
      lanes_.back().classes = inside;
      lanes_[i].classes &= ~inside;
    }
  }

  std::vector<lane> lanes_;
};

}  // namespace regraft::detail
