// What metadata promises within one trip of a loop must not come to cover all trips. Each program exits with 64.
// RUN: clang -O1 -S -emit-llvm $s -o in.ll && grep -qE 'noalias.scope.decl|access.group' in.ll
// RUN: llvm regraft-partition in.ll | opt -O2 | status 64 lli
// RUN: llvm 'regraft-outline<ops=load+store>,regraft-deduplicate' in.ll | opt -O2 | status 64 lli
// RUN: through_mlir regraft-partition in.ll | opt -O2 | status 64 lli
// -----
// A promise for one trip must not come to cover all trips when accesses leave their noalias.scope.decl.
static inline void step(int *restrict to, const int *restrict from) { *to = *from + 1; }
__attribute__((noinline)) void run(int *a, int *b, int n) {
  for (int i = 0; i < n; i++) step(a + i, b + i);
}
int main(int argc, char **argv) {
  int v[65] = {0};
  run(v + 1, v, 63 + argc);
  return v[64];
}
// -----
// Only the pointer that is written through is restrict.
static inline void step(int *restrict to, const int *from) { *to = *from + 1; }
__attribute__((noinline)) void run(int *a, int *b, int n) {
  for (int i = 0; i < n; i++) step(a + i, b + i);
}
int main(int argc, char **argv) {
  int v[65] = {0};
  run(v + 1, v, 63 + argc);
  return v[64];
}
// -----
// Only the pointer that is read through is restrict.
static inline void step(int *to, const int *restrict from) { *to = *from + 1; }
__attribute__((noinline)) void run(int *a, int *b, int n) {
  for (int i = 0; i < n; i++) step(a + i, b + i);
}
int main(int argc, char **argv) {
  int v[65] = {0};
  run(v + 1, v, 63 + argc);
  return v[64];
}
// -----
// The loop runs downwards.
static inline void step(int *restrict to, const int *restrict from) { *to = *from + 1; }
__attribute__((noinline)) void run(int *a, int *b, int n) {
  for (int i = n - 1; i >= 0; i--) step(a + i, b + i);
}
int main(int argc, char **argv) {
  int v[65] = {0};
  run(v, v + 1, 63 + argc);
  return v[0];
}
// -----
// Two functions with restrict parameters are inlined into each other.
static inline void step(short *restrict to, const short *restrict from) { *to = *from + 1; }
static inline void outer(short *restrict to, const short *restrict from) { step(to, from); }
__attribute__((noinline)) void run(short *a, short *b, int n) {
  for (int i = 0; i < n; i++) outer(a + i, b + i);
}
int main(int argc, char **argv) {
  short v[65] = {0};
  run(v + 1, v, 63 + argc);
  return v[64];
}
// -----
// The store is under a condition, in another block than the declaration.
static inline void step(int *restrict to, const int *restrict from) {
  if (*from >= 0) *to = *from + 1;
}
__attribute__((noinline)) void run(int *a, int *b, int n) {
  for (int i = 0; i < n; i++) step(a + i, b + i);
}
int main(int argc, char **argv) {
  int v[65] = {0};
  run(v + 1, v, 63 + argc);
  return v[64];
}
// -----
// The accesses have no type.
static inline void step(int *restrict to, const int *restrict from) {
  int value;
  __builtin_memcpy(&value, from, sizeof value);
  value++;
  __builtin_memcpy(to, &value, sizeof value);
}
__attribute__((noinline)) void run(int *a, int *b, int n) {
  for (int i = 0; i < n; i++) step(a + i, b + i);
}
int main(int argc, char **argv) {
  int v[65] = {0};
  run(v + 1, v, 63 + argc);
  return v[64];
}
