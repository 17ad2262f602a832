// Fuzzes the parser of device names: a name that it accepts has one spelling, which reads back as that name.
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

#include <regraft/analysis/device_name.hpp>

#include "require.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  // A view of libFuzzer's own buffer, so that reading one byte too far is caught.
  const std::string_view text(reinterpret_cast<const char*>(data), size);
  const auto name = regraft::parse_device_name(text);
  if (!name) return 0;

  const std::string spelling = to_string(*name);
  require(regraft::parse_device_name(spelling) == name, "the spelling reads back", spelling);
  for (const auto& number : {name->replica, name->task, name->id})
    require(number.value_or(0) >= 0, "no number is negative", spelling);
  if (text != "/")
    require(regraft::parse_device_name(std::string(text).append(text)) == name, "the last part wins",
            spelling);
  return 0;
}
