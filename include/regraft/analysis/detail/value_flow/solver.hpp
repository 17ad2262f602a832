// The fixed-point iteration behind every propagation.
#pragma once

#include <algorithm>
#include <boost/container/vector.hpp>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <queue>
#include <span>
#include <tuple>
#include <utility>
#include <vector>

#include <regraft/analysis/detail/value_flow/flow_graph.hpp>
#include <regraft/analysis/policies.hpp>
#include <regraft/analysis/propagation_report.hpp>

namespace regraft::detail {

enum class direction : std::uint8_t { backward, forward };

/// Sweeps over the ops in the direction of flow: first over all, and then over those whose inputs rose. Facts
/// cross links at once. That alone always terminates, so only sweeps count towards the limits.
template <direction Way, readable_ir Ir, lattice Lattice, flow_policy<op_t<Ir>, fact_t<Lattice>> Policy>
class solver {
  using fact = fact_t<Lattice>;
  using facts = boost::container::vector<fact>;  // Facts may be `bool`, and policies take spans.
  using report = propagation_report<Ir, fact>;
  static constexpr bool forward = Way == direction::forward;

 public:
  solver(const flow_graph<Ir>& graph, const Lattice& order, const Policy& policy,
         const propagation_options& options)
      : g_(graph),
        order_(order),
        policy_(policy),
        options_(options),
        facts_(graph.value_count()),
        states_(graph.value_count()),
        marks_(graph.site_count()) {
    if constexpr (forward) index_readers();
  }

  /// Sites past the first `roots` are visited only if one of their inputs rises.
  report run(fact_map_t<Ir, fact>& known, id roots) {
    for (id s = 0; s < roots; ++s) marks_[s].queued = true;
    start(known);
    for (id rank = 0; rank < g_.site_count() && !report_.error; ++rank) {
      cursor_ = rank;
      if (marks_[site_at(rank)].queued) visit(site_at(rank));
    }
    while (!later_.empty() && !report_.error) {
      std::tie(sweep_, cursor_) = later_.top();
      later_.pop();
      visit(site_at(cursor_));
    }
    if (!report_.error) find_unanswered();
    if (!report_.error) publish(known);
    return std::move(report_);
  }

 private:
  struct value_state {
    id sweep = no_index;  // The last in which it rose.
    id rises = 0;
    id cause = no_index;  // Its latest entry in the log.
    bool queued = false;
  };
  struct site_state {
    bool queued = false;
    bool declined = false;
  };

  /// Its own inverse: it also gives a site's rank in a sweep.
  [[nodiscard]] id site_at(id rank) const { return forward ? rank : g_.site_count() - 1 - rank; }

  void index_readers() {
    std::vector<digraph::edge> edges;
    edges.reserve(g_.uses.size());
    for (id use = 0; use < g_.uses.size(); ++use) edges.push_back({g_.uses[use].value, use});
    readers_ = digraph{std::max<std::size_t>(g_.uses.size(), g_.value_count()), edges};
  }

  void start(const fact_map_t<Ir, fact>& known) {
    for (id v = 0; v < g_.handles.size() && (forward || !known.values().empty()); ++v) {
      fact first = known.at(g_.handle_of(v));
      if constexpr (forward) {
        if (first == fact{}) first = assumed(v);
      }
      raise(v, std::move(first), no_index, no_index);
    }
    cross_links();
  }

  /// What holds for a value on account of the sources that are not in the graph.
  [[nodiscard]] fact assumed(id v) const
    requires bounded_lattice<Lattice>
  {
    if constexpr (requires { order_.of_ambient(g_.handle_of(v)); }) {
      if (g_.value(v).ambient) return order_.of_ambient(g_.handle_of(v));
    }
    return g_.value(v).open || !g_.value(v).defined ? order_.top() : fact{};
  }

  void visit(id s) {
    marks_[s].queued = false;
    const auto& site = g_.sites[s];
    known_.clear();
    for_each_end<!forward>(s, [&](id v, bool /*own*/) { known_.push_back(facts_[v]); });
    derived_.assign(forward ? site.made.size : site.uses.size, fact{});
    const bool accepted = g_.op_at(s) && ask(s, known_, derived_);
    marks_[s].declined = !accepted;
    if (!accepted) {
      if constexpr (!bounded_lattice<Lattice>) {
        return;
      } else {
        derived_.assign(derived_.size(), order_.top());
      }
    }
    visiting_ = s;
    const std::vector<id> causes = accepted && options_.keep_causes ? find_causes(s) : std::vector<id>{};
    std::size_t index = 0;
    for_each_end<forward>(s, [&](id v, bool own) {
      if (own && !(derived_[index] == fact{})) {
        raise(v, derived_[index], s, causes.empty() ? no_index : causes[index]);
      }
      ++index;
    });
    cross_links();
  }

  /// Calls `visit(value, own)` for what the site makes, or for what it uses. Links decide what is not `own`.
  template <bool Made, std::invocable<id, bool> Visit>
  void for_each_end(id s, Visit visit) const {
    if constexpr (Made) {
      for (const id v : g_.made_by(s))
        visit(v, !g_.value(v).ambient && (!g_.value(v).received || g_.value(v).open));
    } else {
      for (const id use : g_.sites[s].uses) visit(g_.uses[use].value, !g_.uses[use].passed);
    }
  }

  bool ask(id s, const facts& known, facts& derived) const {
    return policy_(g_.sites[s].op, std::span<const fact>{known.data(), known.size()},
                   std::span<fact>{derived.data(), derived.size()});
  }

  /// Each call of the policy costs all the op's inputs, so trying each of thousands alone would be quadratic.
  [[nodiscard]] std::size_t inputs_tried_alone() const {
    constexpr std::size_t least = 32;
    constexpr std::size_t all_up_to = 256;
    return std::max(least, all_up_to * all_up_to / std::max(known_.size(), all_up_to));
  }

  /// The rise behind each derived fact: none if the policy derives it from nothing, else that of an input
  /// which is enough by itself, else the latest of any input. Among more than 256 inputs, one that is enough
  /// may be missed if another is enough too.
  [[nodiscard]] std::vector<id> find_causes(id s) const {
    std::vector<id> causes(derived_.size(), no_index);
    std::vector<std::size_t> open;
    for (std::size_t index = 0; index < derived_.size(); ++index) {
      if (!(derived_[index] == fact{})) open.push_back(index);
    }
    facts alone(known_.size());
    const auto try_as_cause = [&](id cause) {
      if (open.empty()) return;
      facts derived(derived_.size());
      if (!ask(s, alone, derived)) return;
      std::erase_if(open, [&](std::size_t index) {
        causes[index] = cause;
        return derived[index] == derived_[index];
      });
    };
    try_as_cause(no_index);
    id latest = no_index;
    std::vector<id> rises;  // Of each input.
    for_each_end<!forward>(s, [&](id v, bool /*own*/) { rises.push_back(states_[v].cause); });
    std::size_t tried = 0;
    for (std::size_t at = 0; at < rises.size(); ++at) {
      if (rises[at] == no_index) continue;
      if (latest == no_index || rises[at] > latest) latest = rises[at];
      if (++tried > inputs_tried_alone()) continue;
      alone[at] = known_[at];
      try_as_cause(rises[at]);
      alone[at] = fact{};
    }
    const bool has_more = tried > inputs_tried_alone() && !open.empty();
    const std::vector<std::size_t> sole = has_more ? find_sole_inputs(s) : std::vector<std::size_t>{};
    for (const std::size_t index : open) {
      const id own = has_more && sole[index] < rises.size() ? rises[sole[index]] : no_index;
      causes[index] = own != no_index ? own : latest;
    }
    return causes;
  }

  /// For each derived fact, the one input that is enough for it, or `unlimited` if there is no such one. Two
  /// questions settle each bit of that input's index, for all the facts at once.
  [[nodiscard]] std::vector<std::size_t> find_sole_inputs(id s) const {
    const auto derive_from = [&](std::size_t bit, bool is_set) {
      facts half(known_.size());
      for (std::size_t at = 0; at < half.size(); ++at) {
        if (((at & bit) != 0) == is_set) half[at] = known_[at];
      }
      facts derived(derived_.size());
      return ask(s, half, derived) ? derived : facts(derived_.size());
    };
    std::vector<std::size_t> sole(derived_.size());
    for (std::size_t bit = 1; bit < known_.size(); bit *= 2) {
      const facts without = derive_from(bit, false);
      const facts with = derive_from(bit, true);
      for (std::size_t index = 0; index < sole.size(); ++index) {
        const bool is_set = with[index] == derived_[index];
        if (is_set == (without[index] == derived_[index])) sole[index] = unlimited;
        if (is_set) sole[index] |= bit;
      }
    }
    return sole;
  }

  void raise(id v, fact offered, id through, id cause) {
    const auto& node = g_.value(v);
    if (!forward && node.ambient) return;
    if constexpr (requires { order_.resolve(g_.handle_of(v), offered); }) {
      if (g_.has_handle(v)) offered = order_.resolve(g_.handle_of(v), offered);
    }
    fact joined = order_.join(facts_[v], offered);
    if (joined == facts_[v]) return;
    value_state& state = states_[v];
    if (std::exchange(state.sweep, sweep_) != sweep_) ++state.rises;
    if constexpr (requires { order_.widen(facts_[v], joined); }) {
      // Every cycle passes through a link, or through a use that comes before its definition.
      if ((node.received || node.used_early) && state.rises > options_.widen_after) {
        joined = order_.widen(facts_[v], joined);
      }
    }
    facts_[v] = std::move(joined);
    if (state.rises > options_.max_rises && g_.op_at(visiting_))
      fail(propagation_fault::unsettled, visiting_, v);
    if (options_.keep_causes) log(v, through, cause);
    if (!std::exchange(state.queued, true)) risen_.push_back(v);
  }

  void log(id v, id through, id cause) {
    auto& causes = report_writer::causes(report_);
    const auto handle = g_.has_handle(v) ? std::optional{g_.handle_of(v)} : std::nullopt;
    states_[v].cause = static_cast<id>(causes.rises.size());
    if (handle) causes.latest[*handle] = states_[v].cause;
    // A function's exit is no op: name the call that its result comes out of.
    if (through != no_index && g_.sites[through].kind == flow_graph<Ir>::site_kind::exit)
      through = g_.value(v).maker;
    causes.rises.push_back({handle, facts_[v], g_.op_at(through), cause});
  }

  void cross_links() {
    // NOLINTNEXTLINE(modernize-loop-convert): the list grows.
    for (std::size_t next = 0; next < risen_.size(); ++next) {
      const id v = risen_[next];
      states_[v].queued = false;
      if constexpr (forward) {
        for (const id use : readers_.successors(v)) {
          for (const id to : g_.receivers(use)) raise(to, facts_[v], g_.uses[use].site, states_[v].cause);
          schedule(g_.uses[use].site);
        }
      } else {
        for (const id use : g_.senders(v))
          raise(g_.uses[use].value, facts_[v], g_.uses[use].site, states_[v].cause);
        if (g_.value(v).maker != no_index) schedule(g_.value(v).maker);
      }
    }
    risen_.clear();
  }

  void schedule(id s) {
    if (std::exchange(marks_[s].queued, true)) return;
    const id rank = site_at(s);
    const bool ahead = cursor_ == no_index || rank > cursor_;
    if (!ahead || sweep_ > 0) later_.emplace(ahead ? sweep_ : sweep_ + 1, rank);
  }

  /// Finds the ops that no policy accepted. This runs last, since a policy may decline a fact and then accept
  /// the higher one that follows.
  void find_unanswered() {
    if constexpr (!bounded_lattice<Lattice>) {
      for (id s = 0; s < g_.site_count() && !report_.error; ++s) {
        if (!marks_[s].declined) continue;
        for_each_end<true>(s, [&](id v, bool own) {
          if (own && !(facts_[v] == fact{})) fail(propagation_fault::no_policy, s, v);
        });
      }
      for (const auto [v, s] : g_.strays) {
        if (!report_.error && g_.op_at(s) && !(facts_[v] == fact{})) fail(propagation_fault::no_policy, s, v);
      }
    }
  }

  void fail(propagation_fault fault, id s, id v) {
    if (!report_.error) report_.error = {.fault = fault, .op = g_.sites[s].op, .values = {}};
    if (g_.has_handle(v)) report_.error->values.push_back({g_.handle_of(v), facts_[v]});
  }

  void publish(fact_map_t<Ir, fact>& known) {
    if (known.values().empty()) known.reserve(g_.handles.size());
    for (id v = 0; v < g_.handles.size(); ++v) known.set(g_.handle_of(v), std::move(facts_[v]));
  }

  const flow_graph<Ir>& g_;
  const Lattice& order_;
  const Policy& policy_;
  propagation_options options_;
  digraph readers_;  // From a value's number to those of its uses.
  facts facts_;
  facts known_;
  facts derived_;
  std::vector<value_state> states_;
  std::vector<site_state> marks_;
  std::vector<id> risen_;
  std::priority_queue<std::pair<id, id>, std::vector<std::pair<id, id>>, std::greater<>>
      later_;  // Sweep, rank.
  id sweep_ = 0;
  id cursor_ = no_index;
  id visiting_ = no_index;
  report report_;
};

}  // namespace regraft::detail
