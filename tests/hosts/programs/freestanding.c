// Code with no library behind it, for other targets: a packet filter, and arithmetic that BPF does not have.
#include <stdarg.h>
#include <stdint.h>

struct flow {
  uint64_t packets;
  uint64_t bytes;
  uint32_t source;
  uint32_t destination;
};

static uint32_t read_word(const uint8_t* at) {
  return (uint32_t)at[0] << 24 | (uint32_t)at[1] << 16 | (uint32_t)at[2] << 8 | at[3];
}

static uint32_t rotate(uint32_t word, unsigned by) { return word << by | word >> (32 - by); }

/// Has more values in flight than a BPF call can pass.
uint32_t mix(const uint32_t* key, uint32_t rounds) {
  uint32_t a = key[0], b = key[1], c = key[2], d = key[3], e = key[4], f = key[5], g = key[6];
  for (uint32_t i = 0; i < rounds; ++i) {
    a += b ^ g, d = rotate(d ^ a, 16);
    c += d + e, b = rotate(b ^ c, 12);
    e += f ^ a, g = rotate(g ^ e, 8);
    f += g + c;
  }
  return a ^ b ^ c ^ d ^ e ^ f ^ g;
}

int filter(const uint8_t* packet, uint64_t size, struct flow* table, uint64_t* owner) {
  if (size < 20 || packet[0] >> 4 != 4) return 0;
  uint32_t sum = 0;
  for (int i = 0; i < 20; i += 2) sum += (uint32_t)packet[i] << 8 | packet[i + 1];
  if ((sum & 0xFFFF) + (sum >> 16) != 0xFFFF) return 0;
  const struct flow fresh = {0, 0, read_word(packet + 12), read_word(packet + 16)};
  struct flow* entry = &table[(fresh.source * 31 + fresh.destination) % 61];
  if (entry->source != fresh.source || entry->destination != fresh.destination) *entry = fresh;
  __atomic_fetch_add(&entry->packets, 1, __ATOMIC_RELAXED);
  entry->bytes += size;
  uint64_t nobody = 0;
  return __atomic_compare_exchange_n(owner, &nobody, size, 0, __ATOMIC_RELAXED, __ATOMIC_RELAXED) + 1;
}

#ifndef __bpf__
typedef float lanes __attribute__((vector_size(32)));
typedef int masks __attribute__((vector_size(32)));

struct summary {
  double mean;
  long double spread;
  float peak;
};

struct summary summarise(const float* samples, int count) {
  struct summary result = {0, 0, 0};
  for (int i = 0; i < count; ++i) {
    const double step = samples[i] - result.mean;
    result.mean += step / (i + 1);
    result.spread += step * (samples[i] - result.mean);
    if (samples[i] > result.peak) result.peak = samples[i];
  }
  return result;
}

void clip(lanes* rows, masks* clipped, const lanes* limit, int count) {
  for (int i = 0; i < count; ++i) {
    const masks over = rows[i] > *limit;
    if (clipped) clipped[i] = over;
    rows[i] = (lanes)(((masks)rows[i] & ~over) | ((masks)*limit & over));
  }
}

int64_t checked_product(int count, ...) {
  va_list factors;
  va_start(factors, count);
  int64_t product = 1;
  while (count-- > 0 && !__builtin_mul_overflow(product, va_arg(factors, int64_t), &product)) {
  }
  va_end(factors);
  return product;
}
#endif
