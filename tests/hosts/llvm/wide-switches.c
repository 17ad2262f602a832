// Blocks are outlined from under one wide switch, whose cases all meet in one wide phi.
// RUN: clang -O0 -Xclang -disable-O0-optnone -S -emit-llvm $s -o - | opt -passes=sroa,simplifycfg -S -o in.ll
// RUN: lli in.ll >expected && (($(wc -l <expected) == 64)) && grep -qE 'phi( [^[]*\[[^]]*\],){17}' in.ll
// RUN: llvm 'regraft-outline<blocks=loops>,verify' -S in.ll -o out.ll && lli out.ll | diff expected -
// RUN: (($(grep -c '^define internal' out.ll) >= 24))
// RUN: for seed in 1 2 3 4 5 6; do llvm "regraft-outline<blocks=random;seed=$seed>,verify" in.ll | lli | diff expected - || exit; done
// RUN: llvm 'regraft-hoist<preheaders>,regraft-outline<blocks=random;seed=7>,regraft-prune,verify' in.ll | lli | diff expected -
// RUN: through_mlir 'regraft-outline{blocks=random seed=1},regraft-outline{blocks=loops}' in.ll | lli | diff expected -
int printf(const char* format, ...);

// Two labels share each loop, which leaves by two ways. Two more lead straight to the end.
#define CASES(n)                      \
  case 2 * (n):                       \
  case 2 * (n) + 1:                   \
    do {                              \
      sum = sum * 3 + (n);            \
      switch (++trips % 11) {         \
        case 2:                       \
        case 5:                       \
        case 9:                       \
          goto end;                   \
      }                               \
    } while (sum % 7 != (n) % 7);     \
    sum += 100;                       \
    break;
#define FOUR(n) CASES(n) CASES((n) + 1) CASES((n) + 2) CASES((n) + 3)

unsigned pick(unsigned which, unsigned sum) {
  unsigned trips = which;
  switch (which) {
    FOUR(0) FOUR(4) FOUR(8) FOUR(12) FOUR(16) FOUR(20)
    case 50:
    case 52:
      break;
    default:
      sum = 1;
  }
end:
  return sum * 1000 + trips;
}

int main(void) {
  for (unsigned which = 0; which < 64; ++which) printf("%u\n", pick(which, which + 5));
}
