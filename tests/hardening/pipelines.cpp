// Random pipelines of every transform on generated programs, judged after each step.
#include <unistd.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <cstdlib>
#include <fstream>
#include <iomanip>
#include <optional>
#include <string>
#include <utility>

#include <doctest/doctest.h>

#include "hardening/pipelines_order.hpp"
#include "hardening/pipelines_steps.hpp"
#include "support/differential.hpp"
#include "support/programs.hpp"
#include "support/snippets.hpp"

namespace regraft::test::pipelines {
namespace {

constexpr std::uint64_t programs_in_ci = 2000;
constexpr std::size_t inputs_per_program = 3;
constexpr std::size_t faults_shown = 3;

struct form {
  std::string_view name;
  bool is_bare = false;
  bool keeps_view = false;
  bool shuffles = false;
};

constexpr form plain_form{"navigable"};
constexpr std::array other_forms{
    form{.name = "navigable, uses shuffled", .shuffles = true},
    form{.name = "navigable, view kept", .keeps_view = true}, form{.name = "bare, rehashed", .is_bare = true},
    form{.name = "bare, rehashed, view kept", .is_bare = true, .keeps_view = true}};

/// One copy of a program, behind one form of the adapter, which lasts for the whole pipeline.
class specimen {
 public:
  specimen(std::string_view text, const form& kind, bool calls_on_device) : program(parsed_unverified(text)) {
    const auto open = [&](auto& adapter, auto& view) {
      adapter.emplace(program);
      if (calls_on_device) REQUIRE_FALSE(adapter->use_call_op("tf_device.cluster_func", "").has_value());
      ir_ = kind.keeps_view ? any_adapter{&view.emplace(*adapter)} : any_adapter{&*adapter};
    };
    if (kind.is_bare) {
      open(bare_, bare_view_);
    } else {
      open(navigable_, navigable_view_);
      navigable_->shuffles = kind.shuffles;
    }
  }

  turn_record take(const step& next, std::uint64_t seed) {
    turn now{program, seed};
    next.run(ir_, now);
    return std::move(now.record);
  }

  reference::module program;

 private:
  std::optional<shuffling_adapter> navigable_;
  std::optional<rehashed_adapter> bare_;
  std::optional<indexed<shuffling_adapter>> navigable_view_;
  std::optional<indexed<rehashed_adapter>> bare_view_;
  any_adapter ir_;
};

/// Mostly small, since a fault needs few ops and many tries. Each feature is off now and then, which makes
/// the others denser; the bulky ones are on mainly when a step has nothing to do without them.
program_shape some_shape(dice& random, std::string_view step_names) {
  const auto mostly = [&] { return !random.one_in(5); };
  const auto has_step = [&](auto... parts) {
    return ((step_names.find(parts) != std::string_view::npos) || ...);
  };
  return {.statements = 3 + static_cast<int>(random.below(random.one_in(12) ? 40 : 10)),
          .depth = 2 + static_cast<int>(random.below(3)),
          .regions = has_step("dissolve") || mostly(),
          .loops = mostly(),
          .whiles = mostly(),
          .cfgs = has_step("argument", "operands", "blocks") || random.one_in(2),
          .calls = has_step("parameter", "function_result", "deduplicate", "inline_call") || random.one_in(6),
          .recursion = random.one_in(3),
          .effects = mostly(),
          .cells = mostly(),
          .asserts = mostly(),
          .shared_constants = mostly(),
          .tensorflow = has_step("isolate") || random.one_in(4),
          .opaque_regions = has_step("isolate", "sink_constants") || random.one_in(3),
          .views = mostly(),
          .attributes = true,
          .dead_cycles = true,
          .mentions = random.one_in(3),
          .risky = has_step("defer", "isolate") || random.one_in(2),
          .buffers = random.one_in(2)};
}

/// What is printed if a transform crashes.
std::string trail;

/// An interrupted run still writes its summary and shows its faults.
volatile std::sig_atomic_t interrupted = 0;

class crash_reporter {
 public:
  crash_reporter() {
    struct sigaction action{};
    action.sa_handler = report;
    action.sa_flags = SA_RESETHAND;
    for (std::size_t i = 0; i < signals.size(); ++i) sigaction(signals[i], &action, &previous_[i]);
  }
  crash_reporter(const crash_reporter&) = delete;
  crash_reporter& operator=(const crash_reporter&) = delete;
  ~crash_reporter() {
    for (std::size_t i = 0; i < signals.size(); ++i) sigaction(signals[i], &previous_[i], nullptr);
  }

 private:
  static constexpr std::array signals{SIGSEGV, SIGABRT, SIGILL, SIGTERM};

  static void report(int number) {
    [[maybe_unused]] const auto written = write(STDERR_FILENO, trail.data(), trail.size());
    raise(number);
  }

  std::array<struct sigaction, signals.size()> previous_{};
};

struct tally {
  std::size_t calls = 0;
  std::size_t changed = 0;
  std::size_t refused = 0;
  std::size_t faults = 0;
};

class pipeline_runner {
 public:
  pipeline_runner() {
    for (const auto& family : {motion::steps(), boundary::steps(), lists::steps(), calls::steps()}) {
      steps.insert(steps.end(), family.begin(), family.end());
    }
    tallies.resize(steps.size());
    for (std::size_t i = 0; i < steps.size(); ++i) lots_.insert(lots_.end(), steps[i].weight, i);
  }

  std::vector<step> steps;
  std::vector<tally> tallies;
  std::vector<std::string> faults;  ///< The shortest few.

  /// Runs one pipeline on the plain adapter and on one other form, in step, up to its first fault.
  void run(std::uint64_t seed) {
    dice random{seed};
    const form& other_form = other_forms[seed % other_forms.size()];
    std::vector<std::size_t> pipeline(2 + random.below(random.one_in(8) ? 10 : 4));
    std::string names;
    for (std::size_t& index : pipeline) {
      index = lots_[random.below(lots_.size())];
      names.append(steps[index].name).append(" ");
    }
    std::string source = generate_program(seed, some_shape(random, names));
    if (random.one_in(3)) source = with_order_edges(source, seed);
    const bool calls_on_device = random.one_in(4);
    trail.assign("REGRAFT_SEED=").append(std::to_string(seed)).append(" (").append(other_form.name);
    trail.append(")\n--- program\n").append(source).append("--- pipeline\n");

    specimen plain{source, plain_form, calls_on_device};
    specimen other{source, other_form, calls_on_device};
    inputs_.resize(inputs_per_program);
    for (auto& input : inputs_) {
      input.resize(3);
      for (auto& number : input) number = static_cast<std::int64_t>(random.below(11)) - 3;
    }
    text_ = text_of(plain.program);
    runs_ = runs_of(plain.program, inputs_);
    ops_ += plain.program.op_id_bound();
    ++programs_;
    for (const std::size_t index : pipeline) {
      if (!take(index, random.next(), plain, other)) break;
    }
  }

  /// It holds no times, so two builds must write the same.
  void summarize(std::ostream& out) const {
    const auto line = [&](std::string_view name, const auto&... columns) {
      out << std::left << std::setw(26) << name << std::right;
      ((out << std::setw(10) << columns), ...) << '\n';
    };
    line("step", "calls", "changed", "refused", "faults");
    tally all;
    for (std::size_t i = 0; i < steps.size(); ++i) {
      const tally& each = tallies[i];
      line(steps[i].name, each.calls, each.changed, each.refused, each.faults);
      all = {all.calls + each.calls, all.changed + each.changed, all.refused + each.refused,
             all.faults + each.faults};
    }
    line("all", all.calls, all.changed, all.refused, all.faults);
    out << "programs " << programs_ << "\nops " << ops_ << "\ndigest " << std::hex << digest_ << '\n';
  }

 private:
  bool take(std::size_t index, std::uint64_t seed, specimen& plain, specimen& other) {
    trail.append(steps[index].name).append("\n");
    const order_watch edges{plain.program};
    const turn_record record = plain.take(steps[index], seed);
    trail.insert(trail.size() - 1, record.arguments);
    std::string text = text_of(plain.program);
    std::string fault = fault_in_step(record, plain.program, text);
    if (fault.empty()) fault = edges.fault();
    if (fault.empty()) fault = difference(record, text, other.take(steps[index], seed), other.program);

    tally& counts = tallies[index];
    ++counts.calls;
    counts.changed += text != text_ ? 1 : 0;
    counts.refused += record.refused ? 1 : 0;
    absorb(record.report);
    if (!fault.empty()) {
      ++counts.faults;
      keep_fault(fault.append("\n").append(trail).append("--- report\n").append(record.report), text);
      return false;
    }
    if (text != text_) absorb(text);
    text_ = std::move(text);
    return true;
  }

  std::string fault_in_step(const turn_record& record, const reference::module& program,
                            const std::string& text) {
    if (!record.fault.empty()) return record.fault;
    if (text != text_ && !record.may_have_changed)
      return "the text changed, though nothing was reported done";
    if (!record.may_have_changed) return {};
    if (const std::string found = faults_of(program); !found.empty()) return "it does not verify: " + found;
    if (text == text_) return {};
    const auto earlier = std::exchange(runs_, runs_of(program, inputs_));
    for (std::size_t i = 0; i < runs_.size(); ++i) {
      std::string why = disagreement(earlier[i], runs_[i], record.allowed);
      if (why.empty()) continue;
      why.append(" for ").append(to_string(reference::event{{}, "main", inputs_[i]}));
      return why.append("\nbefore: ")
          .append(to_string(earlier[i]))
          .append("\nafter:  ")
          .append(to_string(runs_[i]));
    }
    return {};
  }

  static std::string difference(const turn_record& record, const std::string& text,
                                const turn_record& other_record, const reference::module& other_program) {
    if (!other_record.fault.empty()) return "in the other form, " + other_record.fault;
    if (other_record.report != record.report)
      return "the other form reports otherwise:\n" + other_record.report;
    const std::string other_text = text_of(other_program);
    return other_text == text ? std::string{} : "the other form gives another text:\n" + other_text;
  }

  void keep_fault(std::string message, const std::string& text) {
    message.append("\n--- before the last step\n").append(text_).append("--- after it\n").append(text);
    faults.push_back(std::move(message));
    std::sort(faults.begin(), faults.end(), [](const auto& a, const auto& b) { return a.size() < b.size(); });
    if (faults.size() > faults_shown) faults.pop_back();
  }

  void absorb(std::string_view text) { digest_ = digest_of(text, digest_); }

  std::vector<std::size_t> lots_;
  std::vector<std::vector<std::int64_t>> inputs_;
  std::string text_;  // Of the program before the step in hand, as are the runs.
  std::vector<reference::execution> runs_;
  std::size_t programs_ = 0;
  std::size_t ops_ = 0;
  std::uint64_t digest_ = 0;
};

TEST_CASE("the watch on must-follow edges sees what the verifier cannot") {
  using reference::module;
  const auto fault_after = [](auto edit) {
    module program = parsed(procedure(R"(
      "scf.execute_region"() ({
        "t.inner"() : () -> ()
        "scf.yield"() : () -> ()
      }) {regraft.label = "a"} : () -> ()
      "t.then"() {regraft.after = ["a"]} : () -> ())"));
    const order_watch watch{program};
    edit(program, op_named(program, "t.then"));
    const std::string fault = watch.fault();
    return fault.substr(fault.find(", and ") == std::string::npos ? 0 : fault.find(", and "));
  };
  CHECK(fault_after([](module&, reference::op*) {}) == "");
  CHECK(fault_after([](module&, reference::op* then) {
          module::erase(then->previous);
          module::erase(then);
        }) == ", and has left its block");
  CHECK(fault_after([](module& program, reference::op* then) {
          module::move(reference::adapter{program}.clone(then), then->parent, then);
        }) == ", and was copied");
  CHECK(fault_after([](module& program, reference::op* then) {
          module::move(op_named(program, "t.inner"), then->parent, then);
        }) == ", and an op has left it");
}

TEST_CASE("random pipelines keep each program's meaning, and agree on every form of the adapter") {
  const std::uint64_t first = from_environment("REGRAFT_SEED", 0);
  const std::uint64_t count = from_environment("REGRAFT_PROGRAMS", programs_in_ci);
  pipeline_runner runner;
  {
    const crash_reporter reporter;
    const auto previous = std::signal(SIGINT, [](int /*number*/) { interrupted = 1; });
    for (std::uint64_t seed = first; seed < first + count && interrupted == 0; ++seed) runner.run(seed);
    std::signal(SIGINT, previous);
  }
  if (const char* const path = std::getenv("REGRAFT_SUMMARY")) {
    std::ofstream file{path};
    runner.summarize(file);
    CHECK_MESSAGE(file.flush().good(), "cannot write the summary to ", std::string{path});
  }
  for (const std::string& fault : runner.faults) FAIL_CHECK("fault: ", fault);
  REQUIRE_FALSE(static_cast<bool>(interrupted));

  // A transform that refused everything would pass all the above. Few programs say little about shares.
  for (std::size_t i = 0; i < runner.steps.size() && count >= programs_in_ci; ++i) {
    const tally& counts = runner.tallies[i];
    INFO(runner.steps[i].name);
    CHECK(counts.calls >= 40);
    CHECK(counts.changed * 12 >= counts.calls);
    if (runner.steps[i].can_refuse) CHECK(counts.refused * 30 >= counts.calls);
  }
}

}  // namespace
}  // namespace regraft::test::pipelines
