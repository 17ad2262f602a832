// Reads the file of the option `backends`: first as JSON, and then as a description of back ends.
#include "driver/backends_file.hpp"

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <set>
#include <stdexcept>
#include <string_view>
#include <utility>
#include <vector>

#include <nlohmann/json.hpp>

namespace regraft::driver {
namespace {

using json = nlohmann::json;
using passes::backend_rule;

constexpr std::uint64_t latest_version = 1;
constexpr std::size_t most_bytes = std::size_t{16} << 20U;
constexpr std::size_t deepest = 16;

struct bad_file : std::runtime_error {
  bad_file(const std::string& place, const std::string& cause)
      : runtime_error(place.empty() ? cause : place + ": " + cause) {}
};

std::string in_quotes(std::string_view text) { return std::string{"'"}.append(text).append("'"); }
std::string path_to(const std::string& path, const std::string& key) {
  return path.empty() ? key : path + '.' + key;
}
std::string path_to(const std::string& path, std::size_t index) {
  return path + '[' + std::to_string(index) + ']';
}

/// The library's own parser keeps the last of two equal keys, and gives no place for a number out of range.
class syntax_check final : public json::json_sax_t {
 public:
  explicit syntax_check(std::string_view text) : text_(text) {}

  bool null() override { return count_item(); }
  bool boolean(bool /*value*/) override { return count_item(); }
  bool number_integer(number_integer_t /*value*/) override { return count_item(); }
  bool number_unsigned(number_unsigned_t /*value*/) override { return count_item(); }
  bool number_float(number_float_t /*value*/, const string_t& /*text*/) override { return count_item(); }
  bool string(string_t& /*value*/) override { return count_item(); }
  bool binary(binary_t& /*value*/) override { return count_item(); }
  bool start_object(std::size_t /*size*/) override { return open(); }
  bool start_array(std::size_t /*size*/) override { return open(); }
  bool end_object() override { return close(); }
  bool end_array() override { return close(); }

  bool key(string_t& name) override {
    level& object = open_.back();
    if (!object.keys.insert(name).second)
      throw bad_file{object.path, "the key " + in_quotes(name) + " is repeated"};
    object.key = name;
    return true;
  }

  bool parse_error(std::size_t end, const std::string& /*token*/, const json::exception& error) override {
    const std::string_view before = text_.substr(0, std::max<std::size_t>(end, 1) - 1);
    const std::size_t column = before.size() - (before.rfind('\n') + 1) + 1;
    // The message starts with the library's name for the error, and may go on with a place of its own.
    std::string_view cause = error.what();
    cause.remove_prefix(cause.find(' ') + 1);
    if (cause.starts_with("parse error")) cause.remove_prefix(cause.find(": ") + 2);
    throw bad_file{
        "line " + std::to_string(std::ranges::count(before, '\n') + 1) + ", column " + std::to_string(column),
        std::string{cause.substr(0, 200)}};
  }

 private:
  struct level {
    std::string path;
    std::set<std::string> keys{};  // Empty for a list.
    std::string key{};
    std::size_t items = 0;
  };

  bool count_item() {
    if (!open_.empty()) ++open_.back().items;
    return true;
  }

  bool open() {
    std::string path;
    if (!open_.empty()) {
      const level& outer = open_.back();
      path = outer.keys.empty() ? path_to(outer.path, outer.items) : path_to(outer.path, outer.key);
    }
    if (open_.size() == deepest) throw bad_file{path, "it is nested too deeply"};
    open_.push_back({std::move(path)});
    return true;
  }

  bool close() {
    open_.pop_back();
    return count_item();
  }

  std::string_view text_;
  std::vector<level> open_;
};

/// A value in the file, with the keys that lead to it.
struct entry {
  const json* value;
  std::string path;

  [[noreturn]] void fail(const std::string& cause) const { throw bad_file{path, cause}; }

  void expect(bool holds, const std::string& wanted) const {
    if (holds) return;
    const std::string found = value->is_array() ? "a list" : value->dump().substr(0, 60);
    fail("expected " + wanted + ", not " + (value->is_object() ? "an object" : found));
  }

  void expect_object(std::initializer_list<std::string_view> keys) const {
    expect(value->is_object(), "an object");
    for (const auto& each : value->items()) {
      if (std::ranges::count(keys, each.key()) > 0) continue;
      std::string known;
      for (const std::string_view key : keys) known.append(known.empty() ? "" : ", ").append(key);
      fail("unknown key " + in_quotes(each.key()) + "; the keys are " + known);
    }
  }

  [[nodiscard]] std::optional<entry> find(const std::string& key) const {
    const auto found = value->find(key);
    return found != value->end() ? std::optional{entry{&*found, path_to(path, key)}} : std::nullopt;
  }

  [[nodiscard]] entry at(const std::string& key) const {
    std::optional<entry> found = find(key);
    if (!found) fail("the key " + in_quotes(key) + " is missing");
    return std::move(*found);
  }

  [[nodiscard]] std::vector<entry> items() const {
    expect(value->is_array(), "a list");
    std::vector<entry> all;
    for (const json& each : *value) all.push_back({&each, path_to(path, all.size())});
    return all;
  }

  /// For a list that would mean nothing if it were empty.
  [[nodiscard]] std::vector<entry> some_items() const {
    std::vector<entry> all = items();
    if (all.empty()) fail("the list is empty");
    return all;
  }

  [[nodiscard]] std::string name() const {
    expect(value->is_string(), "a string");
    const auto& text = value->get_ref<const std::string&>();
    if (text.find_first_not_of(' ') == std::string::npos) fail("the name is empty");
    if (std::ranges::any_of(text, [](unsigned char each) { return each < ' '; }))
      fail("the name holds a control character");
    return text;
  }

  /// Some programs write every number with a point.
  [[nodiscard]] std::uint64_t whole_number() const {
    const double number = value->is_number() ? value->get<double>() : -1;
    expect(0 <= number && number < 0x1p53 && number == std::floor(number), "a whole number");
    return value->get<std::uint64_t>();
  }
};

std::string read_op_name(const entry& at) {
  std::string name = at.name();
  if (name.find(',') != std::string::npos) at.fail("give each op a string of its own, with no comma");
  if (name.find_first_not_of("! ") == std::string::npos) at.fail("the name is empty");
  if (name.find('*') < name.find_last_not_of(' ')) at.fail("a '*' may only end a name");
  return name;
}

attribute_contents::item read_item(const entry& at) {
  const json& value = *at.value;
  if (value.is_string()) return value.get<std::string>();
  if (value.is_boolean()) return std::int64_t{value.get<bool>() ? 1 : 0};
  at.expect(value.is_number(), "a number, a string, true or false");
  const bool fits = value.is_number_integer() &&
                    (!value.is_number_unsigned() || std::in_range<std::int64_t>(value.get<std::uint64_t>()));
  if (fits) return value.get<std::int64_t>();
  return value.get<double>();
}

attribute_contents read_contents(const entry& at) {
  if (!at.value->is_array()) return {{read_item(at)}};
  attribute_contents list{.is_list = true};
  for (const entry& each : at.items()) list.items.push_back(read_item(each));
  return list;
}

class description_reader {
 public:
  passes::backend_set read(const entry& top) {
    top.expect(top.value->is_object(), "an object");
    // A later version may have keys that this one lacks, so it comes first.
    if (const auto version = top.find("version")) check_version(*version);
    top.expect_object({"version", "backends", "host"});
    passes::backend_set described;
    if (const auto host = top.find("host")) read_host(*host, described);
    for (const entry& each : top.at("backends").some_items())
      described.backends.push_back(read_backend(each));
    return described;
  }

 private:
  static void check_version(const entry& at) {
    const std::uint64_t version = at.whole_number();
    if (version == 0 || version > latest_version) {
      at.fail("this program reads version " + std::to_string(latest_version) + ", not " +
              std::to_string(version));
    }
  }

  void read_host(const entry& at, passes::backend_set& described) {
    at.expect_object({"cost", "rules"});
    has_costs_ = true;
    described.host_cost = read_cost(at.at("cost"));
    if (const auto rules = at.find("rules"))
      described.host_rules = read_rules(*rules, {.cost = *described.host_cost});
  }

  passes::backend read_backend(const entry& at) {
    at.expect_object({"name", "rules", "types", "static_shapes", "cost", "launch_cost", "byte_cost"});
    passes::backend made{.name = at.at("name").name()};
    if (made.name == "host") at.at("name").fail("'host' stands for what no back end takes");
    if (!names_.insert(made.name).second)
      at.at("name").fail("another back end is named " + in_quotes(made.name));
    backend_rule defaults;
    read_shared_keys(at, defaults);
    made.rules = read_rules(at.at("rules"), defaults);
    if (const auto cost = at.find("launch_cost")) made.launch_cost = read_cost(*cost);
    if (const auto cost = at.find("byte_cost")) made.byte_cost = read_cost(*cost);
    return made;
  }

  [[nodiscard]] std::vector<backend_rule> read_rules(const entry& at, const backend_rule& defaults) const {
    std::vector<backend_rule> rules;
    for (const entry& each : at.items()) read_rule(each, rules.emplace_back(defaults));
    return rules;
  }

  void read_rule(const entry& at, backend_rule& rule) const {
    at.expect_object({"ops", "types", "constant_inputs", "attributes", "static_shapes", "cost"});
    for (const entry& each : at.at("ops").some_items()) rule.ops.push_back(read_op_name(each));
    read_shared_keys(at, rule);
    if (const auto inputs = at.find("constant_inputs")) {
      for (const entry& each : inputs->items()) rule.constant_inputs.push_back(each.whole_number());
    }
    if (const auto attributes = at.find("attributes")) {
      attributes->expect(attributes->value->is_object(), "an object");
      for (const auto& named : attributes->value->items()) {
        for (const entry& each : attributes->at(named.key()).some_items())
          rule.attributes[named.key()].push_back(read_contents(each));
      }
    }
  }

  /// On a back end, these are the defaults of its rules.
  void read_shared_keys(const entry& at, backend_rule& rule) const {
    if (const auto types = at.find("types")) {
      rule.types.clear();
      for (const entry& each : types->some_items()) rule.types.push_back(each.name());
    }
    if (const auto flag = at.find("static_shapes")) {
      flag->expect(flag->value->is_boolean(), "true or false");
      rule.static_shapes = flag->value->get<bool>();
    }
    if (const auto cost = at.find("cost")) rule.cost = read_cost(*cost);
  }

  [[nodiscard]] double read_cost(const entry& at) const {
    at.expect(at.value->is_number() && at.value->get<double>() >= 0, "a number that is not negative");
    if (!has_costs_) at.fail(R"(costs need the host's to compare with; add "host": {"cost": N} at the top)");
    return at.value->get<double>();
  }

  std::set<std::string> names_;
  bool has_costs_ = false;
};

}  // namespace

std::optional<std::string> read_backends(const std::string& path, tool_files& files,
                                         passes::backend_set& into) {
  std::string text;
  if (auto cause = files.read_side_input(path, "the file of back ends", most_bytes, text)) return cause;
  try {
    syntax_check check{text};
    json::sax_parse(text, &check);
    const json top = json::parse(text);
    into = description_reader{}.read({&top, ""});
  } catch (const bad_file& fault) {
    return path + ": " + fault.what();
  }
  return std::nullopt;
}

}  // namespace regraft::driver
