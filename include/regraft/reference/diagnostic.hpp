// What the reference parser and verifier say about bad input.
#pragma once

#include <string>
#include <string_view>

#include <regraft/reference/ir.hpp>

namespace regraft::reference {

struct diagnostic {
  std::string file;
  position where;
  std::string message;
};

/// `file:line:column: error: message`, as editors and FileCheck expect it.
inline std::string to_string(const diagnostic& report, std::string_view severity = "error") {
  std::string text = report.file;
  if (report.where.line != 0) {
    text += ':' + std::to_string(report.where.line) + ':' + std::to_string(report.where.column);
  }
  return text.append(": ").append(severity).append(": ").append(report.message);
}

}  // namespace regraft::reference
