// Numbers a program's values and blocks, and writes its lines.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <regraft/reference/detail/text.hpp>
#include <regraft/reference/ir.hpp>

namespace regraft::reference::detail {

class printer {
 public:
  explicit printer(const module& program)
      : program_(&program),
        value_numbers_(program.value_id_bound(), unnumbered),
        block_numbers_(program.block_id_bound(), unnumbered) {}

  std::string run() && {
    for (const attribute& alias : program_->aliases())
      out_.append(alias.name).append(" = ").append(alias.value) += '\n';
    if (program_->root != nullptr) {
      const std::vector<step> steps = steps_under(*program_->root);
      number(steps);
      for (const step& each : steps) write(each);
    }
    for (const std::string_view section : program_->resources) out_.append("\n").append(section) += '\n';
    return std::move(out_);
  }

 private:
  static constexpr std::uint32_t unnumbered = UINT32_MAX;
  // Indenting all the way would make the text quadratic in the depth.
  static constexpr std::uint32_t deepest_indent = 40;

  enum class part : std::uint8_t { op_start, block_start, region_break, op_end };

  struct step {
    part kind;
    std::uint32_t depth;
    const op* subject;
    const block* header;
  };

  /// The lines of the text, in order.
  static std::vector<step> steps_under(const op& top) {
    std::vector<step> steps;
    std::vector<step> pending{{part::op_start, 0, &top, nullptr}};
    while (!pending.empty()) {
      const step current = steps.emplace_back(pending.back());
      pending.pop_back();
      if (current.kind == part::block_start && current.header->first != nullptr) {
        pending.push_back({part::op_start, current.depth + 1, current.header->first, nullptr});
      }
      if (current.kind != part::op_start) continue;
      const op& subject = *current.subject;
      if (&subject != &top && subject.next != nullptr)
        pending.push_back({part::op_start, current.depth, subject.next, nullptr});
      for (std::size_t r = subject.regions.size(); r-- > 0;) {
        pending.push_back({r + 1 == subject.regions.size() ? part::op_end : part::region_break, current.depth,
                           &subject, nullptr});
        const block_list& blocks = subject.regions[r]->blocks;
        for (std::size_t b = blocks.size(); b-- > 0;)
          pending.push_back({part::block_start, current.depth, &subject, blocks[b]});
      }
    }
    return steps;
  }

  /// Runs before writing, since a use or a branch may come before what it names.
  void number(std::span<const step> steps) {
    std::uint32_t results = 0;
    std::uint32_t arguments = 0;
    for (const step& each : steps) {
      if (each.kind == part::block_start) {
        for (const value* const argument : each.header->arguments) value_numbers_[argument->id] = arguments++;
      } else if (each.kind == part::op_start) {
        for (const value* const result : each.subject->results) value_numbers_[result->id] = results;
        if (!each.subject->results.empty()) ++results;
        for (const region* const body : each.subject->regions) {
          for (std::uint32_t b = 0; b < body->blocks.size(); ++b) block_numbers_[body->blocks[b]->id] = b;
        }
      }
    }
  }

  void write(const step& each) {
    if (each.kind == part::block_start && !needs_header(*each.header)) return;
    out_.append(std::size_t{2} * std::min(each.depth, deepest_indent), ' ');
    switch (each.kind) {
      case part::op_start:
        write_op_start(*each.subject);
        if (each.subject->regions.empty()) {
          write_op_end(*each.subject);
        } else {
          out_ += " ({";
        }
        break;
      case part::block_start:
        write_block_header(*each.header);
        break;
      case part::region_break:
        out_ += "}, {";
        break;
      case part::op_end:
        out_ += "})";
        write_op_end(*each.subject);
        break;
    }
    out_ += '\n';
  }

  bool needs_header(const block& header) const {
    return block_numbers_[header.id] != 0 || !header.arguments.empty() || !header.predecessors.empty() ||
           header.first == nullptr;
  }

  /// Broken IR is printed too, to show what is wrong with it.
  void write_number(std::uint32_t number) {
    out_ += number == unnumbered ? "<<missing>>" : std::to_string(number);
  }

  void write_value(const value& named) {
    out_ += named.owner != nullptr ? "%arg" : "%";
    write_number(value_numbers_[named.id]);
    if (named.producer != nullptr && named.producer->results.size() > 1)
      out_ += '#' + std::to_string(named.index);
  }

  void write_label(const block& named) {
    out_ += "^bb";
    write_number(block_numbers_[named.id]);
  }

  void write_location(std::string_view location) {
    if (!location.empty()) out_.append(" loc(").append(location) += ')';
  }

  void write_dictionary(std::span<const attribute> entries) {
    out_ += '{';
    std::string_view separator;
    for (const attribute& entry : entries) {
      if (entry.name.empty()) continue;
      out_.append(std::exchange(separator, ", ")).append(spell_name(entry.name));
      if (!entry.value.empty()) out_.append(" = ").append(entry.value);
    }
    out_ += '}';
  }

  void write_block_header(const block& header) {
    write_label(header);
    for (const value* const argument : header.arguments) {
      out_ += argument->index == 0 ? "(" : ", ";
      write_value(*argument);
      out_.append(": ").append(argument->type);
      write_location(argument->location);
    }
    out_ += header.arguments.empty() ? ":" : "):";
  }

  void write_op_start(const op& subject) {
    if (!subject.results.empty()) {
      out_ += '%';
      write_number(value_numbers_[subject.results.front()->id]);
      if (subject.results.size() > 1) out_ += ':' + std::to_string(subject.results.size());
      out_ += " = ";
    }
    out_.append("\"").append(subject.name).append("\"(");
    for (std::size_t i = 0; i < subject.operands.size(); ++i) {
      if (i != 0) out_ += ", ";
      write_value(*subject.operands[i]);
    }
    out_ += ')';
    for (std::size_t i = 0; i < subject.successors.size(); ++i) {
      out_ += i == 0 ? "[" : ", ";
      write_label(*subject.successors[i]);
    }
    if (!subject.successors.empty()) out_ += ']';
    if (subject.properties.empty()) return;
    out_ += " <";
    if (subject.properties.size() == 1 && subject.properties.front().name.empty()) {
      out_ += subject.properties.front().value;
      if (out_.back() == '-') out_ += ' ';  // Or the bracket would make an arrow of it.
    } else {
      write_dictionary(subject.properties);
    }
    out_ += '>';
  }

  void write_op_end(const op& subject) {
    if (!subject.attributes.empty()) {
      out_ += ' ';
      write_dictionary(subject.attributes);
    }
    out_.append(" : ").append(spell_function_type({types_of(subject.operands), types_of(subject.results)}));
    write_location(subject.location);
  }

  const module* program_;
  std::vector<std::uint32_t> value_numbers_;
  std::vector<std::uint32_t> block_numbers_;
  std::string out_;
};

}  // namespace regraft::reference::detail
