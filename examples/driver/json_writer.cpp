// Spells the JSON files that the passes make.
#include "driver/json_writer.hpp"

#include <cstdint>
#include <string>
#include <variant>

#include <nlohmann/json.hpp>

namespace regraft::driver {
namespace {

nlohmann::ordered_json converted(const passes::json_value& value) {
  using json = nlohmann::ordered_json;
  if (const auto* flag = std::get_if<bool>(&value.content)) return *flag;
  if (const auto* number = std::get_if<std::uint64_t>(&value.content)) return *number;
  if (const auto* text = std::get_if<std::string>(&value.content)) return *text;
  json result;
  if (const auto* items = std::get_if<passes::json_value::list>(&value.content)) {
    result = json::array();
    for (const auto& item : *items) result.push_back(converted(item));
  } else if (const auto* fields = std::get_if<passes::json_value::object>(&value.content)) {
    result = json::object();
    // Its keys are constant, so an object that grows copies all that it holds.
    result.get_ref<json::object_t&>().reserve(fields->size());
    for (const auto& [key, field] : *fields) result[std::string{key}] = converted(field);
  }
  return result;
}

}  // namespace

std::string json_writer::json_text(const passes::json_value& document) {
  return converted(document).dump(1, ' ', false, nlohmann::json::error_handler_t::replace) + '\n';
}

std::string json_writer::as_utf8(const std::string& bytes) {
  return nlohmann::json::parse(json_text({bytes})).get<std::string>();
}

}  // namespace regraft::driver
