// Runs every transform on samples of given sizes, each in a process of its own. docs/scaling.md says how.

#include <fnmatch.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <charconv>
#include <cstdio>
#include <cstdlib>
#include <ctime>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <regraft/reference/verifier.hpp>

#include "support/heap_meter.hpp"
#include "trials.hpp"

// Only bench/scaling counts instructions, and it installs this header.
#if __has_include(<valgrind/callgrind.h>)
#include <valgrind/callgrind.h>
#else
#define CALLGRIND_ZERO_STATS
#define CALLGRIND_DUMP_STATS_AT(label)
#endif

namespace regraft::scaling {
namespace {

constexpr const char* usage = R"(usage: scaling check|count PATTERN SHAPE SIZE...

check  prints "transform, shape, size, ops, work, bytes, seconds" with tabs, and fails if a transform crashes,
       does no work, takes too much memory or leaves an invalid program
count  runs under callgrind, and dumps the count of each transform as "transform, shape, size"

PATTERN picks transforms by name, and SHAPE shapes, as the shell picks files.
)";

/// A trial that takes this long has a fault of scale.
constexpr rlim_t most_seconds = 60;
/// How many times as long it may take under callgrind.
constexpr rlim_t counting_cost = 10;
/// Tables that every transform makes, whatever the size of its input.
constexpr std::size_t fixed_bytes = 64 << 10;

struct request {
  bool counts = false;
  const char* transforms = nullptr;
  const char* shapes = nullptr;
  std::vector<std::size_t> sizes;
};

bool matches(const char* pattern, std::string_view name) {
  return fnmatch(pattern, std::string{name}.c_str(), 0) == 0;
}

bool fail(const std::string& label, const std::string& cause) {
  std::fprintf(stderr, "error: %s: %s\n", label.c_str(), cause.c_str());
  return false;
}

bool check(const trial& tried, sample& input, const std::string& label) {
  const std::size_t ops = input.program.op_id_bound();
  std::size_t bytes = 0;
  double seconds = 0;
  const std::size_t work = tried.run(input, [&](const auto& transform) {
    const test::heap_meter heap;
    const std::clock_t start = std::clock();
    transform();
    seconds = static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC;
    bytes = heap.peak();
  });
  std::printf("%s\t%zu\t%zu\t%zu\t%.2f\n", label.c_str(), ops, work, bytes, seconds);
  if (const auto faults = reference::verify(input.program); !faults.empty())
    return fail(label, to_string(faults.front()));
  if (work < ops / 100) return fail(label, "it did next to nothing");
  if (bytes > (tried.bytes_an_op * ops) + fixed_bytes)
    return fail(label, "it took more than " + std::to_string(tried.bytes_an_op) + " bytes an op");
  return true;
}

bool count(const trial& tried, sample& input, [[maybe_unused]] const std::string& label) {
  tried.run(input, [&](const auto& transform) {
    CALLGRIND_ZERO_STATS;
    transform();
    CALLGRIND_DUMP_STATS_AT(label.c_str());
    _exit(EXIT_SUCCESS);  // Counting the work would take as long again.
  });
  return fail(label, "it ran no transform");
}

/// The child edits its own copy of the input, so that is built once, and no trial sees another's heap.
bool run_in_child(const request& asked, const trial& tried, sample& input, const std::string& label) {
  const pid_t child = fork();
  if (child == 0) {
    const rlim_t seconds = most_seconds * (asked.counts ? counting_cost : 1);
    const rlimit limit{seconds, seconds};
    setrlimit(RLIMIT_CPU, &limit);
    const bool passed = (asked.counts ? count : check)(tried, input, label);
    std::fflush(stdout);
    _exit(passed ? EXIT_SUCCESS : EXIT_FAILURE);
  }
  int status = 0;
  if (child < 0 || waitpid(child, &status, 0) < 0) return fail(label, "no process could be started");
  if (WIFSIGNALED(status)) return fail(label, "it was ended by signal " + std::to_string(WTERMSIG(status)));
  return WEXITSTATUS(status) == EXIT_SUCCESS;
}

/// Callgrind translates code when it first runs. Done here, that is not done again in each child.
void warm_up(const std::vector<trial>& picked, shape kind) {
  for (const trial& tried : picked) {
    sample input = make_sample(kind, tried.wanted, 100);
    tried.run(input, [](const auto& transform) { transform(); });
  }
}

bool run_all(const request& asked, const std::vector<trial>& picked, shape kind, std::size_t size) {
  bool passed = true;
  std::optional<setting> built;
  std::optional<sample> input;
  for (const trial& tried : picked) {
    if (built != tried.wanted) {
      input.reset();
      input = make_sample(kind, tried.wanted, size);
      built = tried.wanted;
    }
    std::string label{tried.name};
    label.append("\t")
        .append(shape_names[static_cast<std::size_t>(kind)])
        .append("\t")
        .append(std::to_string(size));
    passed = run_in_child(asked, tried, *input, label) && passed;
  }
  return passed;
}

std::optional<request> read_request(const std::vector<const char*>& words) {
  if (words.size() < 4) return std::nullopt;
  const std::string_view mode = words[0];
  if (mode != "check" && mode != "count") return std::nullopt;
  request asked{mode == "count", words[1], words[2], {}};
  for (std::size_t i = 3; i < words.size(); ++i) {
    const char* const end = words[i] + std::string_view{words[i]}.size();
    std::size_t& size = asked.sizes.emplace_back();
    if (std::from_chars(words[i], end, size).ptr != end || size < 100) return std::nullopt;
  }
  return asked;
}

int run(const request& asked) {
  std::vector<trial> picked{trials().begin(), trials().end()};
  std::erase_if(picked, [&](const trial& each) { return !matches(asked.transforms, each.name); });
  const auto is_picked = [&](std::string_view name) { return matches(asked.shapes, name); };
  if (picked.empty() || std::none_of(shape_names.begin(), shape_names.end(), is_picked)) {
    std::fprintf(stderr, "error: no transform matches '%s', or no shape '%s'\n", asked.transforms,
                 asked.shapes);
    return 2;
  }
  bool passed = true;
  for (std::size_t i = 0; i < shape_names.size(); ++i) {
    if (!is_picked(shape_names[i])) continue;
    if (asked.counts) warm_up(picked, static_cast<shape>(i));
    for (const std::size_t size : asked.sizes)
      passed = run_all(asked, picked, static_cast<shape>(i), size) && passed;
  }
  return passed ? EXIT_SUCCESS : EXIT_FAILURE;
}

}  // namespace
}  // namespace regraft::scaling

int main(int argc, char** argv) {
  if (const auto asked = regraft::scaling::read_request({argv + 1, argv + argc}))
    return regraft::scaling::run(*asked);
  std::fputs(regraft::scaling::usage, stderr);
  return 2;
}
