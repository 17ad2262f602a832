// Every compiler extension that the library uses. All are hints, so other compilers can do without them.
#pragma once

#if defined(__GNUC__) || defined(__clang__)

#define REGRAFT_ALWAYS_INLINE [[gnu::always_inline]]
#define REGRAFT_NOINLINE [[gnu::noinline]]
#define REGRAFT_FLATTEN [[gnu::flatten]]
#define REGRAFT_COLD [[gnu::cold]]
#define REGRAFT_PURE [[gnu::pure]]
#define REGRAFT_PREFETCH(address) __builtin_prefetch(address)

#else

#define REGRAFT_ALWAYS_INLINE
#define REGRAFT_NOINLINE
#define REGRAFT_FLATTEN
#define REGRAFT_COLD
#define REGRAFT_PURE
#define REGRAFT_PREFETCH(address) static_cast<void>(address)

#endif
