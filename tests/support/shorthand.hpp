// A short way to write a function, for tests that are about where its ops stand and not about their types.
#pragma once

#include <string>
#include <string_view>

namespace regraft::test {

/// Gives `@f(%x, %y, %n, %k: i32, %p, %q: i1)` with this body, in MLIR's generic syntax.
///
/// Statements end at a newline, `;`, `{` or `}`. A missing `yield` or `return` is added. Values whose names
/// start with `p` or `q` are `i1`, with `m` `memref<i32>`, and all others `i32`.
/// `%zero`, `%one` and `%pfalse` exist.
///
///     %a = const 3        %b = addi %a %x      any other name without a dot is in `arith` too
///     %m = alloc          %v = load %m         store %v %m
///     print %v            assert %p            %r = any.name %a
///     ^b %argument:       br ^b %a             cond_br %p ^yes ^no
///     %r = if %p { yield %a } else { yield %b }
///     for %i { }          from 0 to `%n`; `once %i { }` is a loop with one trip
///     while { condition %p } do { }            scope { }            any.name { }
std::string expand(std::string_view body);

}  // namespace regraft::test
