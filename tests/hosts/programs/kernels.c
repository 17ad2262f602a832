// Loops with restrict, a threaded interpreter, setjmp, varargs, and values that are awkward to pass.
#include <setjmp.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>

#define APART __attribute__((noinline))

// restrict holds for each call, and not from one call to the next.

static inline void carry(int* restrict to, const int* restrict from) { *to = *from * 3 % 1009 + 1; }

static inline void blend(float* restrict out, const float* restrict left, const float* restrict right) {
  out[0] = left[0] * 0.5F + right[0];
  out[1] = left[1] * 0.25F - right[1];
}

APART void propagate(int* to, int* from, int count) {
  for (int i = 0; i < count; ++i) carry(to + i, from + i);
}

APART void smooth(float* out, float* in, const float* bias, int count) {
  for (int i = 0; i < count; i += 2) blend(out + i, in + i, bias);
}

APART int guarded_sum(const int* values, int count, const int* scale, int divisor) {
  int sum = 0;
  for (int i = 0; i < count; ++i) {
    if (scale != NULL) sum += *scale;
    if (divisor != 0) sum += 1000 / divisor;
    sum += values[i] ^ (count * 7);
  }
  return sum;
}

// An interpreter that jumps through the addresses of its labels.

enum { op_push, op_add, op_multiply, op_copy, op_swap, op_loop, op_halt };

APART long interpret(const int* code, int trips) {
  static void* const table[] = {&&push, &&add, &&multiply, &&copy, &&swap, &&loop, &&halt};
  void* volatile finish = trips > 0 ? &&halt : &&fail;
  long stack[16];
  long* top = stack;
  const int* next = code;
  goto* table[*next++];
push:
  *top++ = *next++;
  goto* table[*next++];
add:
  --top;
  top[-1] += top[0];
  goto* table[*next++];
multiply:
  --top;
  top[-1] = top[-1] * top[0] % 1000003;
  goto* table[*next++];
copy:
  top[0] = top[-1];
  ++top;
  goto* table[*next++];
swap: {
  const long upper = top[-1];
  top[-1] = top[-2];
  top[-2] = upper;
  goto* table[*next++];
}
loop:
  if (--trips <= 0) goto* finish;
  next = code + *next;
  goto* table[*next++];
halt:
  return top[-1];
fail:
  return -1;
}

// A parser that gives up through longjmp.

static jmp_buf recovery;

APART int digit(char letter) {
  if (letter < '0' || letter > '9') longjmp(recovery, letter);
  return letter - '0';
}

APART int sum_of_digits(const char* text) {
  volatile int at = 0;
  volatile int sum = 0;
  const int stray = setjmp(recovery);
  if (stray != 0) {
    sum = sum * 2 + stray;
    at = at + 1;
  }
  for (; text[at] != '\0'; at = at + 1) sum = sum + digit(text[at]);
  return sum;
}

// Variadic arguments, read twice, and structs in registers and in memory.

struct point {
  double x;
  int weight;
};

struct record {
  long cells[5];
  unsigned low : 3;
  signed high : 11;
};

static double add_up(const char* kinds, va_list arguments) {
  double sum = 0;
  for (; *kinds != '\0'; ++kinds) {
    if (*kinds == 'i') sum += va_arg(arguments, int);
    if (*kinds == 'd') sum *= va_arg(arguments, double);
    if (*kinds == 'p') {
      const struct point p = va_arg(arguments, struct point);
      sum += p.x * p.weight;
    }
  }
  return sum;
}

APART double add_up_twice(const char* kinds, ...) {
  va_list first;
  va_list second;
  va_start(first, kinds);
  va_copy(second, first);
  const double sum = add_up(kinds, first) + add_up(kinds, second);
  va_end(second);
  va_end(first);
  return sum;
}

APART struct record rotate(struct record in, int by) {
  struct record out = in;
  for (int i = 0; i < 5; ++i) out.cells[i] = in.cells[(i + by) % 5] + in.low;
  out.low = in.low + 5;
  out.high = -in.high;
  in.cells[0] = 0;
  return out;
}

// Arrays whose size is known only on each trip, and wide numbers.

APART uint64_t triangle(int rows) {
  uint64_t hash = 1;
  for (int row = 1; row <= rows; ++row) {
    uint64_t cells[row];
    for (int i = 0; i < row; ++i) cells[i] = hash + i;
    for (int i = row - 1; i >= 0; --i) {
      const unsigned __int128 wide = (unsigned __int128)cells[i] * 0x9E3779B97F4A7C15U;
      hash += (uint64_t)(wide >> 64) ^ (uint64_t)wide;
    }
  }
  return hash;
}

APART long double series(int terms) {
  long double sum = 0;
  for (int i = 1; i <= terms; ++i) sum += 1.0L / ((long double)i * i);
  return sum;
}

int main(int argc, char** argv) {
  (void)argv;
  int chain[129] = {argc};
  propagate(chain + 1, chain, 127 + argc);
  printf("propagate %d %d\n", chain[64], chain[128]);

  float wave[66] = {1, 2};
  const float bias[2] = {3, -5};
  smooth(wave + 2, wave, bias, 63 + argc);
  printf("smooth %a %a\n", wave[10], wave[65]);
  printf("guarded %d %d\n", guarded_sum(chain, 40, NULL, argc - 1), guarded_sum(chain, 40, chain + 3, 7));

  const int code[] = {op_push, 2, op_copy, op_multiply, op_push, 3, op_swap, op_add, op_loop, 2};
  printf("interpret %ld %ld\n", interpret(code, 50 * argc), interpret(code, argc - 1));
  printf("digits %d\n", sum_of_digits("12a3+45"));
  printf("varargs %a\n", add_up_twice("idpiiiiiid", 4, 1.5, (struct point){0.25, 8}, 1, 2, 3, 4, 5, 6, 0.5));

  const struct record before = {{1, 2, 3, 4, 5}, 6, -300};
  const struct record after = rotate(rotate(before, argc), 2);
  printf("rotate %ld %ld %u %d %ld\n", after.cells[0], after.cells[4], after.low, after.high,
         before.cells[0]);
  printf("wide %llx %.15Lf\n", (unsigned long long)triangle(30 + argc), series(100 * argc));
  return 0;
}
