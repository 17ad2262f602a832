// Counts of ops and of bytes, and the words for them.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <limits>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace regraft::detail {

inline std::string counted(std::size_t count, std::string_view noun) {
  return std::to_string(count).append(" ").append(noun).append(count == 1 ? "" : "s");
}

/// `1023 B`, `1.5 KiB`, `12 MiB`: two digits at least.
inline std::string in_byte_units(std::uint64_t bytes) {
  constexpr std::array<std::string_view, 7> units{" B", " KiB", " MiB", " GiB", " TiB", " PiB", " EiB"};
  std::size_t power = 0;
  std::uint64_t unit = 1;
  for (; bytes / unit >= 1024; unit *= 1024) ++power;
  const std::uint64_t tenths = (bytes / unit * 10) + (((bytes % unit * 10) + (unit / 2)) / unit);
  if (tenths >= 100 || tenths % 10 == 0) return std::to_string((tenths + 5) / 10).append(units[power]);
  return std::to_string(tenths / 10).append(".").append(std::to_string(tenths % 10)).append(units[power]);
}

/// The sizes of some values. One that is unknown is counted apart, and never guessed.
struct byte_tally {
  std::uint64_t bytes = 0;  ///< It stops at the largest number.
  std::size_t values = 0;
  std::size_t unsized = 0;  ///< Of the `values`.

  void add(std::optional<std::uint64_t> size) { add({size.value_or(0), 1, size ? 0U : 1U}); }

  void add(const byte_tally& more) {
    bytes += std::min(more.bytes, std::numeric_limits<std::uint64_t>::max() - bytes);
    values += more.values;
    unsized += more.unsized;
  }

  /// `2 KiB`, `2 KiB + 1 value`, or `3 values` if no size is known.
  [[nodiscard]] std::string text() const {
    if (unsized == 0) return in_byte_units(bytes);
    return (unsized < values ? in_byte_units(bytes).append(" + ") : std::string{})
        .append(counted(unsized, "value"));
  }
};

struct name_count {
  std::string name;
  std::size_t count = 0;
};

/// Counts ops by name.
class name_tally {
 public:
  void add(std::string_view name) {
    const auto found = counts_.find(name);
    ++(found != counts_.end() ? found : counts_.emplace(name, 0).first)->second;
  }

  [[nodiscard]] std::size_t count(std::string_view name) const {
    const auto found = counts_.find(name);
    return found != counts_.end() ? found->second : 0;
  }

  /// Ties are in the order of the names.
  [[nodiscard]] std::vector<name_count> commonest_first() const {
    std::vector<name_count> all;
    all.reserve(counts_.size());
    for (const auto& [name, count] : counts_) all.push_back({name, count});
    std::ranges::sort(all, [](const name_count& a, const name_count& b) {
      return a.count != b.count ? a.count > b.count : a.name < b.name;
    });
    return all;
  }

 private:
  std::map<std::string, std::size_t, std::less<>> counts_;
};

}  // namespace regraft::detail
