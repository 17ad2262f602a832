// The side of a pass that knows the reference IR.
#pragma once

#include <optional>
#include <ostream>
#include <string>
#include <string_view>
#include <unordered_set>

#include <regraft/passes/name_list.hpp>
#include <regraft/reference/adapter.hpp>
#include <regraft/reference/diagnostic.hpp>

#include "driver/backends_file.hpp"
#include "driver/files.hpp"
#include "driver/json_writer.hpp"
#include "driver/progress_line.hpp"

namespace regraft::opt {

/// Serves one run of one pass, so that its options do not reach the next.
class host : public driver::json_writer, public driver::progress_line {
 public:
  using ir_type = reference::adapter;
  static constexpr bool offers_dry_run = true;

  host(reference::module& program, driver::tool_files& files, std::ostream& messages)
      : ir_(program), files_(&files), messages_(&messages) {}

  ir_type& ir() { return ir_; }
  std::optional<std::string> write_file(const std::string& path, std::string_view bytes) {
    return files_->write_side_output(path, bytes);
  }
  std::optional<std::string> read_backends(const std::string& path, passes::backend_set& into) {
    return driver::read_backends(path, *files_, into);
  }
  static bool is_element_type(std::string_view name) { return ir_type::is_element_type(name); }
  bool failed() const { return failed_; }

  void remark(std::optional<reference::op*> at, const std::string& text) { report(at, "remark", text); }

  void warning(std::optional<reference::op*> at, const std::string& text) { report(at, "warning", text); }

  void error(std::optional<reference::op*> at, const std::string& text) {
    report(at, "error", text);
    failed_ = true;
  }

  std::optional<std::string> use_call_op(std::string_view name, std::string_view callee_attribute) {
    return ir_.use_call_op(name, callee_attribute);
  }

  void open_regions_of(const passes::name_list& names) {
    std::unordered_set<std::string_view> opened;
    for (const reference::op* const each : reference::ops_under(*ir_.program().root)) {
      if (each->regions.empty() || !names.matches(each->name) || !opened.insert(each->name).second) continue;
      reference::op_row row = ir_.table().find(each->name);
      row.name = each->name;
      row.regions.takes_ops = true;
      ir_.add_row(row);
    }
  }

 private:
  void report(std::optional<reference::op*> at, std::string_view severity, const std::string& text) {
    const reference::diagnostic message{ir_.program().file, at ? (*at)->source : reference::position{}, text};
    *messages_ << to_string(message, severity) + '\n';
  }

  ir_type ir_;
  driver::tool_files* files_;
  std::ostream* messages_;
  bool failed_ = false;
};

}  // namespace regraft::opt
