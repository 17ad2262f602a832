// Nothing that the linker drops with an inline function is named from outside it. Each program is two objects
// that both define `step`.
// RUN: for d in FIRST SECOND; do clang++ -O1 -D$d -S -emit-llvm $s -o $d.ll || exit; done
// RUN: for d in FIRST SECOND; do llvm regraft-partition $d.ll -o $d.bc || exit; done; clang++ FIRST.bc SECOND.bc && ./a.out
// RUN: needs 21 'whose MLIR imports a blockaddress'; for d in FIRST SECOND; do through_mlir regraft-partition $d.ll | llvm-as -o $d.bc || exit; done; clang++ FIRST.bc SECOND.bc && ./a.out
// -----
// A blockaddress must not leave its function.
__attribute__((noinline)) inline int step(int k) {
  void *volatile next = k ? &&one : &&two;
  goto *next;
one:
  return 1;
two:
  return 2;
}
#ifdef FIRST
int other(int);
int main(int argc, char **) { return step(argc) + other(0) - 3; }
#else
int other(int k) { return step(k); }
#endif
// -----
// The address is inside an expression.
__attribute__((noinline)) inline int step(int k) {
  volatile long distance = (char *)&&two - (char *)&&one;
  goto *((char *)&&one + (k ? 0 : distance));
one:
  return 1;
two:
  return 2;
}
#ifdef FIRST
int other(int);
int main(int argc, char **) { return step(argc) + other(0) - 3; }
#else
int other(int k) { return step(k); }
#endif
// -----
// The address is an argument of a call.
__attribute__((noinline, weak)) void *choose(int k, void *a, void *b) { return k ? a : b; }
__attribute__((noinline)) inline int step(int k) {
  goto *choose(k, &&one, &&two);
one:
  return 1;
two:
  return 2;
}
#ifdef FIRST
int other(int);
int main(int argc, char **) { return step(argc) + other(0) - 3; }
#else
int other(int k) { return step(k); }
#endif
// -----
// The address is stored.
__attribute__((noinline)) inline int step(int k) {
  void *volatile next[2];
  next[0] = &&two;
  next[1] = &&one;
  goto *next[k];
one:
  return 1;
two:
  return 2;
}
#ifdef FIRST
int other(int);
int main(int argc, char **) { return step(argc) + other(0) - 3; }
#else
int other(int k) { return step(k); }
#endif
// -----
// The address is an element of a vector.
typedef long pair __attribute__((vector_size(16)));
__attribute__((noinline)) inline int step(int k) {
  volatile pair next = pair{(long)&&two, (long)&&one};
  goto *(void *)next[k];
one:
  return 1;
two:
  return 2;
}
#ifdef FIRST
int other(int);
int main(int argc, char **) { return step(argc) + other(0) - 3; }
#else
int other(int k) { return step(k); }
#endif
// -----
// The address is compared.
__attribute__((noinline)) inline int step(int k) {
  static void *volatile last;
  last = k ? &&one : &&two;
  if (last == &&one) goto one;
  goto *last;
one:
  return 1;
two:
  return 2;
}
#ifdef FIRST
int other(int);
int main(int argc, char **) { return step(argc) + other(0) - 3; }
#else
int other(int k) { return step(k); }
#endif
// -----
// The address of a block may stand in a phi or a debug record, and means nothing in another function.
// RUN: clang -O2 -g -S -emit-llvm $s -o in.ll
// RUN: for sets in loops 'random;seed=1' 'random;seed=2'; do llvm "regraft-outline<blocks=$sets>" -S in.ll | opt -o /dev/null || exit; done
int total;
int jump(int n) {
  void *target = &&first;
  for (int i = 0; i < n; i++) {
    if (i == 1) {
      target = &&second;
    } else if (i == 5) {
      total += 2;
      target = &&first;
    }
  }
  goto *target;
first:
  return 1;
second:
  return 2;
}
