// The rows for one small region in a large module, on the two hosts that read MLIR's generic syntax.

#include <string>
#include <string_view>
#include <vector>

#include <llvm/Support/FormatVariadic.h>
#include <mlir/Dialect/Arith/IR/Arith.h>
#include <mlir/Dialect/Func/IR/FuncOps.h>
#include <mlir/Dialect/SCF/IR/SCF.h>
#include <mlir/IR/BuiltinOps.h>
#include <mlir/IR/Verifier.h>
#include <mlir/Parser/Parser.h>

#include <regraft/adapters/mlir/adapter.hpp>
#include <regraft/reference/adapter.hpp>
#include <regraft/reference/parser.hpp>
#include <regraft/reference/verifier.hpp>
#include <regraft/transform/isolate.hpp>
#include <regraft/transform/outline.hpp>
#include <regraft/transform/sink_constants.hpp>

#include "one_region.hpp"

namespace regraft::bench {
namespace nested_sites {
namespace {

constexpr int site_size = 19;
constexpr std::string_view site_text = R"("scf.execute_region"() ({
  %a = "arith.muli"(%x, %one) : (i32, i32) -> i32
  %sinks = "arith.addi"(%a, %x) : (i32, i32) -> i32
  %dead = "arith.muli"(%a, %a) : (i32, i32) -> i32
  %b = "arith.subi"(%x, %one) : (i32, i32) -> i32
  %loop = "scf.for"(%one, %x, %one, %b) ({
  ^bb0(%i: i32, %carried: i32):
    %invariant = "arith.muli"(%a, %one) : (i32, i32) -> i32
    %next = "arith.addi"(%carried, %invariant) : (i32, i32) -> i32
    "scf.yield"(%next) : (i32) -> ()
  }) : (i32, i32, i32, i32) -> i32
  %cluster = "bench.cluster"() ({
    %inner = "arith.subi"(%loop, %x) : (i32, i32) -> i32
    "bench.yield"(%inner) : (i32) -> ()
  }) : () -> i32
  %chosen = "scf.if"(%condition) ({
    %sum = "arith.addi"(%sinks, %cluster) : (i32, i32) -> i32
    "scf.yield"(%sum) : (i32) -> ()
  }, {
    "scf.yield"(%loop) : (i32) -> ()
  }) : (i1) -> i32
  %result = "arith.addi"(%chosen, %one) : (i32, i32) -> i32
  "scf.yield"(%result) : (i32) -> ()
}) : () -> i32
)";

/// A chain of `padding` ops, with the sites in its middle. All read the constant that the sites read.
void write_function(llvm::raw_ostream& out, int number, int padding, int sites) {
  out << R"("func.func"() <{function_type = (i32, i1) -> i32, sym_name = "f)" << number << R"("}> ({
    ^bb0(%x: i32, %condition: i1):
    %one = "arith.constant"() <{value = 1 : i32}> : () -> i32
    %v0 = "arith.addi"(%x, %one) : (i32, i32) -> i32
  )";
  for (int i = 1; i <= padding; ++i) {
    for (int site = 0; i == padding / 2 && site < sites; ++site) out << "%s" << site << " = " << site_text;
    out << llvm::formatv("%v{0} = \"arith.addi\"(%v{1}, %one) : (i32, i32) -> i32\n", i, i - 1);
  }
  // The sites' results are in use, or else nothing in them would be.
  for (int site = 0; site < sites; ++site) out << "\"bench.keep\"(%s" << site << ") : (i32) -> ()\n";
  out << "\"func.return\"(%v" << padding << ") : (i32) -> ()\n}) : () -> ()\n";
}

/// Half of the other ops share the sites' block, and half are in small functions.
std::string module_text(int ops, int sites) {
  const int others = ops - (sites * site_size);
  std::string text;
  llvm::raw_string_ostream out{text};
  write_function(out, 0, others / 2, sites);
  for (int i = 1; i <= others / 2 / 20; ++i) write_function(out, i, 16, 0);
  return text;
}

template <navigable_ir Ir>
std::vector<region_t<Ir>> sites_of(Ir& ir) {
  std::vector<region_t<Ir>> sites;
  walk(ir, whole_program, [&](op_t<Ir> op) {
    if (ir.op_name(op) == "scf.execute_region") sites.push_back(*ir.regions(op).begin());
  });
  return sites;
}

struct mlir_host {
  mlir::MLIRContext context{mlir::MLIRContext::Threading::DISABLED};
  mlir::OwningOpRef<mlir::ModuleOp> module;
  mlir_adapter ir{*module};
  std::vector<mlir::Region*> sites = sites_of(ir);

  mlir_host(int ops, int site_count) : module(parse(context, module_text(ops, site_count))) {}
  [[nodiscard]] bool is_valid() const { return mlir::succeeded(mlir::verify(*module)); }

  static mlir::OwningOpRef<mlir::ModuleOp> parse(mlir::MLIRContext& context, const std::string& text) {
    context.allowUnregisteredDialects();
    context.loadDialect<mlir::func::FuncDialect, mlir::arith::ArithDialect, mlir::scf::SCFDialect>();
    auto parsed = mlir::parseSourceString<mlir::ModuleOp>(text, {&context, /*verifyAfterParse=*/false});
    if (!parsed) llvm::reportFatalUsageError("MLIR cannot read the module of sites");
    return parsed;
  }
};

struct reference_host {
  reference::parse_result parsed;
  reference::adapter ir{*parsed.program};
  std::vector<region_t<reference::adapter>> sites = sites_of(ir);

  reference_host(int ops, int site_count) : parsed(parse(module_text(ops, site_count))) {}
  [[nodiscard]] bool is_valid() const { return reference::verify(*parsed.program).empty(); }

  static reference::parse_result parse(const std::string& text) {
    reference::parse_result parsed = reference::parse(text, "sites");
    if (!parsed.program) llvm::reportFatalUsageError(to_string(parsed.error).c_str());
    return parsed;
  }
};

template <site_host Host>
void add_rows(row_list& rows, const std::string& host_name) {
  using adapter = decltype(Host::ir);
  using region = region_t<adapter>;
  one_region_rows<Host> made{rows, host_name};
  made.add("outline", [](adapter& ir, region site) { return outline_region(ir, site).functions.size(); });
  made.add("sink constants", [](adapter& ir, region site) { return sink_constants(ir, site).copies.size(); });
  made.add("isolate", [](adapter& ir, region site) {
    const auto is_cluster = [&](op_t<adapter> op) { return ir.op_name(op) == "bench.cluster"; };
    return isolate_if(ir, site, is_cluster).isolated.size();
  });
  made.add_portable("arith.addi", "arith.muli");
}

}  // namespace
}  // namespace nested_sites

void add_one_region_rows(row_list& rows) {
  nested_sites::add_rows<nested_sites::mlir_host>(rows, "MLIR");
  nested_sites::add_rows<nested_sites::reference_host>(rows, "reference IR");
}

}  // namespace regraft::bench
