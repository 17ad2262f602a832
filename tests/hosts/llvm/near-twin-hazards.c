// Functions that differ in a constant or a callee become one, unless the program relies on what is in sight.
// RUN: clang -O1 -S -emit-llvm $s -o in.ll && llvm 'regraft-deduplicate<similar>' -S in.ll -o out.ll && check <out.ll
// RUN: opt -O2 out.ll | llc -relocation-model=pic -filetype=obj -o out.o && clang out.o -pthread -o out && status 42 timeout 20 ./out
// -----
// Two that call near twins of their own shape. A merge replaces those calls.
// RUN: clang -O1 -Xclang -disable-llvm-passes -emit-llvm -c $s -o in.bc
// RUN: llvm 'function(sroa),regraft-deduplicate<similar>' -S in.bc -o out.ll && check <out.ll && status 42 lli out.ll
// CHECK: define internal {{.*}} @first({{.*}}, ptr %{{.*}})
// CHECK-NOT: define {{.*}} @second
#define STEP(x) x = ((x ^ (x >> 3)) * 9 + 1) ^ 5;
#define TWIN(name, callee)                                        \
  __attribute__((noinline)) static unsigned name(unsigned x) {    \
    STEP(x) STEP(x) STEP(x) STEP(x) STEP(x) return callee(x) + 1; \
  }
volatile unsigned seen;
__attribute__((noinline)) unsigned much(unsigned x) { return seen = x, 36; }
__attribute__((noinline)) unsigned little(unsigned x) { return seen = x, 2; }
TWIN(first, much)
TWIN(second, little)
TWIN(outer_first, first)
TWIN(outer_second, second)
int main(int argc, char **argv) { return outer_first(argc) + outer_second(argc); }
// -----
// Through a parameter, an acquire would seem to touch only its own cell.
// CHECK-COUNT-2: define internal {{.*}} @hand_
#include <pthread.h>
#define STEP(x) x = ((x ^ (x >> 3)) * 9 + 1) ^ 5;
#define TWIN(name, mine, theirs)                               \
  __attribute__((noinline)) static unsigned name(unsigned x) { \
    STEP(x) STEP(x) STEP(x) STEP(x) STEP(x) STEP(x)            \
    __atomic_store_n(&theirs, 1, __ATOMIC_RELEASE);            \
    while (!__atomic_load_n(&mine, __ATOMIC_ACQUIRE)) {}       \
    return x;                                                  \
  }
int back, forth, payload;
volatile unsigned seen;
TWIN(hand_forth, back, forth)
TWIN(hand_back, forth, back)
unsigned unused(unsigned x) { return hand_back(x); }
void *other(void *nothing) {
  while (!__atomic_load_n(&forth, __ATOMIC_ACQUIRE)) {}
  payload = 42;
  __atomic_store_n(&back, 1, __ATOMIC_RELEASE);
  return 0;
}
__attribute__((noinline)) int probe(unsigned x) {
  int before = payload;
  unsigned mixed = hand_forth(x);
  int change = payload - before;
  seen = mixed;
  return change;
}
int main(int argc, char **argv) {
  pthread_t t;
  pthread_create(&t, 0, other, 0);
  int change = probe(argc);
  pthread_join(t, 0);
  return change;
}
// -----
// The constant becomes an immediate once the helper is inlined.
// RUN: clang --target=x86_64-linux -O1 -Xclang -disable-llvm-passes -emit-llvm -c $s -o in.bc
// RUN: llvm 'function(sroa),regraft-deduplicate<similar>' in.bc | opt -O2 | llc -o /dev/null
static inline __attribute__((always_inline)) unsigned rotate(unsigned x, int n) {
  __asm__("roll %1, %0" : "+r"(x) : "i"(n));
  return x;
}
#define STEP(x) x = ((x ^ (x >> 3)) * 9 + 1) ^ 5;
__attribute__((noinline)) static unsigned f(unsigned x) { STEP(x) STEP(x) STEP(x) STEP(x) return rotate(x, 3); }
__attribute__((noinline)) static unsigned g(unsigned x) { STEP(x) STEP(x) STEP(x) STEP(x) return rotate(x, 5); }
unsigned both(unsigned x) { return f(x) + g(x); }
// -----
// Under control-flow integrity, a new indirect call would have no check.
// RUN: clang -O1 -S -emit-llvm $s -o - | llvm 'regraft-deduplicate<similar>' -S | grep -c '^define' | grep -x 2
// RUN: clang -O1 -fsanitize=kcfi -S -emit-llvm $s -o - | llvm 'regraft-deduplicate<similar>' -S | grep -c '^define' | grep -x 3
unsigned p(unsigned), q(unsigned);
#define STEP(x) x = ((x ^ (x >> 3)) * 9 + 1) ^ 5;
__attribute__((noinline)) static unsigned f(unsigned x) { STEP(x) STEP(x) STEP(x) STEP(x) STEP(x) return p(x) + 1; }
__attribute__((noinline)) static unsigned g(unsigned x) { STEP(x) STEP(x) STEP(x) STEP(x) STEP(x) return q(x) + 1; }
unsigned both(unsigned x) { return f(x) + g(x); }
