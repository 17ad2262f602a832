// Draws the arguments of one call in a random pipeline, and writes its report down.
#include "hardening/pipelines_turn.hpp"

#include <algorithm>
#include <numeric>
#include <utility>

namespace regraft::test::pipelines {
namespace {

constexpr std::size_t unnumbered = SIZE_MAX;

template <class Items, class Item>
std::size_t place_in(const Items& items, Item item) {
  return static_cast<std::size_t>(std::find(items.begin(), items.end(), item) - items.begin());
}

/// One that is `wanted`. Now and then, and if there is none, any.
template <class Item>
Item draw(dice& random, std::vector<Item> items, const std::function<bool(Item)>& wanted) {
  std::vector<Item> candidates;
  if (wanted && !random.one_in(10))
    std::copy_if(items.begin(), items.end(), std::back_inserter(candidates), wanted);
  if (!candidates.empty()) items = std::move(candidates);
  return items[random.below(items.size())];
}

bool has_blocks(turn::op subject) {
  return !subject->regions.empty() && !subject->regions[0]->blocks.empty();
}

}  // namespace

turn::turn(reference::module& program, std::uint64_t seed)
    : dice(seed), ops_(ops_under(*program.root)), numbers_(program.op_id_bound(), unnumbered), salt_(next()) {
  for (std::size_t i = 0; i < ops_.size(); ++i) numbers_[ops_[i]->id] = i;
}

std::size_t turn::number_of(op subject) const {
  return subject->id < numbers_.size() ? numbers_[subject->id] : unnumbered;
}

std::string turn::name_of(op subject) const {
  const std::size_t place = number_of(subject);
  return std::string{subject->name}.append("#").append(place == unnumbered ? "new" : std::to_string(place));
}

std::string turn::name_of(region subject) const {
  return name_of(subject->parent)
      .append("/")
      .append(std::to_string(place_in(subject->parent->regions, subject)));
}

std::string turn::name_of(block subject) const {
  return name_of(subject->parent)
      .append("^")
      .append(std::to_string(place_in(subject->parent->blocks, subject)));
}

void turn::argument(std::string_view name, std::string_view text) {
  record.arguments.append(" ").append(name).append("=").append(text);
}

std::vector<std::size_t> turn::listed(std::string_view name, std::vector<std::size_t> numbers) {
  std::string text;
  for (const std::size_t each : numbers) text.append(text.empty() ? "" : ",").append(std::to_string(each));
  argument(name, text);
  return numbers;
}

std::size_t turn::number(std::string_view name, std::size_t bound) {
  return listed(name, {below(bound)}).front();
}

bool turn::flag(std::string_view name, std::size_t odds) {
  const bool set = one_in(odds);
  if (set) argument(name, "true");
  return set;
}

std::string_view turn::word(std::string_view name, std::initializer_list<std::string_view> words) {
  const std::string_view chosen = words.begin()[below(words.size())];
  argument(name, chosen);
  return chosen;
}

std::vector<std::size_t> turn::indices(std::size_t size) {
  std::vector<std::size_t> chosen(one_in(4) ? 2 : 1);
  for (std::size_t& index : chosen) {
    // The generator leaves the last of a list unused more often than the others.
    index = size == 0 || one_in(16) ? size : size - 1 - below(one_in(2) ? 1 : size);
  }
  return listed("indices", std::move(chosen));
}

std::vector<std::size_t> turn::order(std::size_t size) {
  std::vector<std::size_t> chosen(size + (one_in(16) ? 1 : 0));
  std::iota(chosen.begin(), chosen.end(), 0);
  for (std::size_t i = chosen.size(); i > 1; --i) std::swap(chosen[i - 1], chosen[below(i)]);
  if (!chosen.empty() && one_in(16)) chosen.front() = chosen.back();
  return listed("order", std::move(chosen));
}

turn::op turn::some_op(std::string_view name, const op_filter& wanted) {
  op chosen = draw(*this, {ops_.begin() + 1, ops_.end()}, wanted);
  argument(name, name_of(chosen));
  return chosen;
}

std::vector<turn::op> turn::some_ops() {
  std::vector<op> chosen{some_op("op", [](op each) { return each->next != nullptr; })};
  const std::size_t gaps = 1 + below(3);
  std::size_t left = below(10);
  for (op each = chosen[0]->next; each != nullptr && each->next != nullptr && left-- > 0; each = each->next) {
    if (!one_in(gaps)) continue;
    chosen.insert(chosen.begin() + static_cast<std::ptrdiff_t>(below(chosen.size() + 1)), each);
    argument("op", name_of(each));
  }
  if (one_in(16)) chosen.push_back(some_op("op"));
  return chosen;
}

turn::region turn::some_region() {
  std::vector<region> regions;
  for (op each : ops_) regions.insert(regions.end(), each->regions.begin(), each->regions.end());
  region chosen = regions[below(regions.size())];
  argument("region", name_of(chosen));
  return chosen;
}

turn::block turn::some_block(const std::function<bool(block)>& wanted) {
  std::vector<block> all;
  for (op each : ops_) {
    for (region body : each->regions) all.insert(all.end(), body->blocks.begin(), body->blocks.end());
  }
  block chosen = draw(*this, std::move(all), wanted);
  argument("block", name_of(chosen));
  return chosen;
}

std::optional<turn::region> turn::scope() {
  if (!one_in(3)) return std::nullopt;
  return one_in(2) ? function([](region body) { return !body->blocks.empty(); }) : some_region();
}

turn::region turn::function(const std::function<bool(region)>& wanted) {
  std::vector<region> bodies;
  for (op each : ops_) {
    if (each->name == "func.func") bodies.push_back(each->regions[0]);
  }
  region chosen = draw(*this, std::move(bodies), wanted);
  argument("function", name_of(chosen));
  return chosen;
}

turn::value turn::value_near(op place, value like) const {
  dice own{salt_ + number_of(place)};
  const bool any_type = like == nullptr || own.one_in(16);
  const std::size_t start = std::min(number_of(place) + (own.one_in(8) ? 3 : 0), ops_.size() - 1);
  std::size_t skipped = own.below(6);
  value found = nullptr;
  // Backwards and around, so that some value is always found.
  for (std::size_t distance = 1; distance <= ops_.size(); ++distance) {
    op each = ops_[(start + ops_.size() - distance) % ops_.size()];
    const auto& values =
        each->results.empty() && has_blocks(each) ? each->regions[0]->blocks[0]->arguments : each->results;
    if (values.empty()) continue;
    value candidate = values[own.below(values.size())];
    if (!any_type && candidate->type != like->type) continue;
    found = candidate;
    if (skipped-- == 0 || each->name == "func.func") break;
  }
  return found != nullptr ? found : like;
}

std::function<std::uint64_t(turn::op)> turn::ranks() {
  return [this, salt = next()](op subject) { return scramble(salt + number_of(subject)); };
}

turn::op_filter turn::pick(std::string_view name) {
  const std::string_view kind = word(name, {"all", "all", "most", "most", "some", "arith.", "scf.", "tf"});
  if (kind == "all") return [](op /*subject*/) { return true; };
  if (kind != "most" && kind != "some") return [kind](op subject) { return subject->name.starts_with(kind); };
  return [rank = ranks(), share = kind == "most" ? 6U : 2U](op subject) { return rank(subject) % 8 < share; };
}

std::function<bool(turn::op, turn::block)> turn::placement() {
  if (!flag("choosy", 3)) return [](op /*subject*/, block /*target*/) { return true; };
  return [rank = ranks()](op subject, block target) {
    return scramble(rank(subject) + rank(target->parent->parent) + place_in(target->parent->blocks, target)) %
               3 !=
           0;
  };
}

void turn::note(std::string_view text) { record.report.append(text).append(" "); }

void turn::note(std::size_t count) { note(std::to_string(count)); }

void turn::note(op subject) {
  expect(!subject->erased, "the report names an erased op");
  note(name_of(subject));
}

void turn::note(block subject) {
  expect(!subject->parent->parent->erased, "the report names an erased block");
  note(name_of(subject));
}

void turn::note(region subject) {
  expect(!subject->parent->erased, "the report names an erased region");
  note(name_of(subject));
}

void turn::note(value subject) {
  expect(subject->producer != nullptr || subject->owner != nullptr, "the report names an erased value");
  if (subject->producer != nullptr) note(subject->producer);
  if (subject->owner != nullptr) note(subject->owner);
  note(std::size_t{subject->index});
}

void turn::note(const refusal<op>& refused) {
  note(reason(refused.kind));
  note(refused.op);
  note(refused.witness);
  note(refused.index);
}

void turn::conclude(std::size_t done, const std::vector<refusal<op>>& refusals) {
  note(done);
  note(refusals);
  record.may_have_changed = record.may_have_changed || done > 0;
  record.refused = record.refused || !refusals.empty();
}

bool turn::conclude_unit(const std::vector<refusal<op>>& refusals) {
  conclude(refusals.empty() ? 1 : 0, refusals);
  return refusals.empty();
}

void turn::expect(bool holds, std::string_view otherwise) {
  if (!holds && record.fault.empty()) record.fault = otherwise;
}

}  // namespace regraft::test::pipelines
