// No access passes an operation that may hand memory to another thread. Each program exits with 1.
// RUN: clang -O2 -S -emit-llvm $s -o in.ll
// RUN: llvm 'regraft-sink,regraft-hoist' in.ll | status 1 timeout 20 lli
// RUN: through_mlir 'regraft-sink,regraft-hoist' in.ll | status 1 timeout 20 lli
// -----
// A load must not pass a call that lacks nosync.
#include <pthread.h>
#include <stdatomic.h>
static atomic_int turn;
int payload = 1;
__attribute__((noinline)) void hand_over(atomic_int *t) {
  atomic_store(t, 1);
  while (atomic_load(t) != 2) {}
}
void *other(void *unused) {
  while (atomic_load(&turn) != 1) {}
  payload = 42;
  atomic_store(&turn, 2);
  return 0;
}
__attribute__((noinline)) int before_handing_over(int wanted) {
  int seen = payload;
  hand_over(&turn);
  if (wanted) { __asm__ volatile(""); return seen * wanted; }
  return 0;
}
int main(int argc, char **argv) {
  pthread_t t;
  pthread_create(&t, 0, other, 0);
  int seen = before_handing_over(argc);
  pthread_join(t, 0);
  return seen;
}
// -----
// The hand-over is a swap that releases, and a load that acquires.
#include <pthread.h>
#include <stdatomic.h>
static atomic_int turn;
int payload = 1;
__attribute__((noinline)) void hand_over(atomic_int *t) {
  atomic_exchange_explicit(t, 1, memory_order_release);
  while (atomic_load_explicit(t, memory_order_acquire) != 2) {}
}
void *other(void *unused) {
  while (atomic_load(&turn) != 1) {}
  payload = 42;
  atomic_store(&turn, 2);
  return 0;
}
__attribute__((noinline)) int probe(int wanted) {
  int seen = payload;
  hand_over(&turn);
  if (wanted) { __asm__ volatile(""); return seen * wanted; }
  return 0;
}
int main(int argc, char **argv) {
  pthread_t t;
  pthread_create(&t, 0, other, 0);
  int seen = probe(argc);
  pthread_join(t, 0);
  return seen;
}
// -----
// The read is a call too.
#include <pthread.h>
#include <stdatomic.h>
static atomic_int turn;
int payload = 1;
__attribute__((noinline)) void hand_over(atomic_int *t) {
  atomic_store(t, 1);
  while (atomic_load(t) != 2) {}
}
__attribute__((noinline)) int peek(const int *p) { return *p; }
void *other(void *unused) {
  while (atomic_load(&turn) != 1) {}
  payload = 42;
  atomic_store(&turn, 2);
  return 0;
}
__attribute__((noinline)) int probe(int wanted) {
  int seen = peek(&payload);
  hand_over(&turn);
  if (wanted) { __asm__ volatile(""); return seen * wanted; }
  return 0;
}
int main(int argc, char **argv) {
  pthread_t t;
  pthread_create(&t, 0, other, 0);
  int seen = probe(argc);
  pthread_join(t, 0);
  return seen;
}
// -----
// The cell is on the stack, and the other thread has its address.
#include <pthread.h>
#include <stdatomic.h>
static atomic_int turn;
int *shared;
__attribute__((noinline)) void hand_over(atomic_int *t) {
  atomic_store(t, 1);
  while (atomic_load(t) != 2) {}
}
__attribute__((noinline)) void fill(int *p) { *p = 1; }
void *other(void *unused) {
  while (atomic_load(&turn) != 1) {}
  *shared = 42;
  atomic_store(&turn, 2);
  return 0;
}
__attribute__((noinline)) int probe(int wanted) {
  int cell;
  fill(&cell);
  shared = &cell;
  int seen = cell;
  hand_over(&turn);
  if (wanted) { __asm__ volatile(""); return seen * wanted; }
  return 0;
}
int main(int argc, char **argv) {
  pthread_t t;
  pthread_create(&t, 0, other, 0);
  int seen = probe(argc);
  pthread_join(t, 0);
  return seen;
}
// -----
// A load stays in a loop that holds such a call.
// RUN: clang -O2 -Xclang -disable-llvm-passes -S -emit-llvm $s -o - | opt -passes='function(sroa,simplifycfg,loop-rotate),function-attrs' -o in.bc
// RUN: llvm regraft-hoist in.bc | status 1 timeout 20 lli
#include <pthread.h>
#include <stdatomic.h>
static atomic_int turn;
int payload = 1;
__attribute__((noinline)) void hand_over(atomic_int *t) {
  if (atomic_load(t) == 0) atomic_store(t, 1);
  while (atomic_load(t) != 2) {}
}
void *other(void *unused) {
  while (atomic_load(&turn) != 1) {}
  payload = 42;
  atomic_store(&turn, 2);
  return 0;
}
__attribute__((noinline)) int probe(int wanted) {
  int sum = 0;
#pragma clang loop unroll(disable)
  for (int i = 0; i <= wanted; i++) {
    sum += payload;
    hand_over(&turn);
  }
  return sum - 42;
}
int main(int argc, char **argv) {
  pthread_t t;
  pthread_create(&t, 0, other, 0);
  int seen = probe(argc);
  pthread_join(t, 0);
  return seen;
}
// -----
// No order of a block takes a load past such a call.
// RUN: clang -O2 -Xclang -disable-llvm-passes -S -emit-llvm $s -o - | opt -passes='function(sroa,simplifycfg,loop-rotate),function-attrs' -o in.bc
// RUN: for seed in 1 2 3 4; do llvm "regraft-schedule<order=random;seed=$seed>" in.bc | status 1 timeout 20 lli || exit; done
#include <pthread.h>
#include <stdatomic.h>
static atomic_int turn;
int payload = 1;
__attribute__((noinline)) void hand_over(atomic_int *t) {
  atomic_store(t, 1);
  while (atomic_load(t) != 2) {}
}
void *other(void *unused) {
  while (atomic_load(&turn) != 1) {}
  payload = 42;
  atomic_store(&turn, 2);
  return 0;
}
__attribute__((noinline)) int probe(int wanted) {
  int before = payload;
  hand_over(&turn);
  return payload - before - 40;
}
int main(int argc, char **argv) {
  pthread_t t;
  pthread_create(&t, 0, other, 0);
  int seen = probe(argc);
  pthread_join(t, 0);
  return seen;
}
// -----
// An acquire stays in its function, since LLVM's optimiser would take a load past a call of it.
// RUN: clang -O2 -S -emit-llvm $s -o in.ll
// RUN: llvm 'regraft-outline<ops=atomicrmw+cmpxchg>' in.ll | opt -passes='cgscc(function-attrs),require<globals-aa>,function(invalidate<aa>,gvn)' | status 1 timeout 20 lli
// RUN: through_mlir 'regraft-outline{ops=llvm.atomicrmw,llvm.cmpxchg}' in.ll | opt -passes='cgscc(function-attrs),require<globals-aa>,function(invalidate<aa>,gvn)' | status 1 timeout 20 lli
#include <pthread.h>
#include <stdatomic.h>
static atomic_int turn;
static int payload = 1;

void *other(void *unused) {
  while (atomic_load(&turn) != 1) {}
  payload = 42;
  atomic_store(&turn, 2);
  return 0;
}
__attribute__((noinline)) int probe(int wanted) {
  int before = payload;
  atomic_fetch_add(&turn, 1);
  while (!atomic_compare_exchange_strong(&turn, &(int){2}, 3)) {}
  return payload - before - 40;
}
int main(int argc, char **argv) {
  pthread_t t;
  pthread_create(&t, 0, other, 0);
  int seen = probe(argc);
  pthread_join(t, 0);
  return seen;
}
// -----
// A loop that hands memory over stays in its function. After stock `loop-extract`, the two loads become one.
// RUN: clang -O2 -S -emit-llvm $s -o in.ll
// RUN: llvm 'regraft-outline<blocks=loops>' in.ll | opt -passes='cgscc(function-attrs),require<globals-aa>,function(invalidate<aa>,gvn)' | status 1 timeout 20 lli
// RUN: opt -passes='function(loop-simplify),loop-extract,cgscc(function-attrs),require<globals-aa>,function(invalidate<aa>,gvn)' <in.ll | status 216 timeout 20 lli
#include <pthread.h>
#include <stdatomic.h>
static atomic_int turn;
static int payload = 1;

void *other(void *unused) {
  while (atomic_load(&turn) != 1) {}
  payload = 42;
  atomic_store(&turn, 2);
  return 0;
}
__attribute__((noinline)) int probe(int wanted) {
  if (wanted == 0) return 0;
  int before = payload;
  do atomic_compare_exchange_strong(&turn, &(int){0}, 1);
  while (!atomic_compare_exchange_strong(&turn, &(int){2}, 3));
  return payload - before - 40;
}
int main(int argc, char **argv) {
  pthread_t t;
  pthread_create(&t, 0, other, 0);
  int seen = probe(argc);
  pthread_join(t, 0);
  return seen;
}
// -----
// A load still passes a call that is nosync, and any call if no other thread can reach its cell.
// RUN: clang -O2 -S -emit-llvm $s -o - | llvm regraft-sink -S | check
// CHECK-LABEL: define {{.*}} @probe
// CHECK: call void @hand_over
// CHECK: br i1
// CHECK-DAG: load i32, ptr @payload
// CHECK-DAG: load i32, ptr %
#include <stdatomic.h>
static atomic_int turn;
static int other;
int payload = 1;
__attribute__((noinline)) void hand_over(atomic_int *t) { atomic_store(t, 1); }
__attribute__((noinline)) void fill(int *p) { *p = 1; }
int probe(int wanted) {
  int own;
  fill(&own);
  int mine = own;
  hand_over(&turn);
  int seen = payload;
  fill(&other);
  if (wanted) { __asm__ volatile(""); return seen * mine; }
  return 0;
}
