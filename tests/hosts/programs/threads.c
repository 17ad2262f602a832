// Threads that share memory through atomics, fences and a mutex, and keep tallies in thread-locals. What it
// prints does not depend on how they interleave.
#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdio.h>

#define APART __attribute__((noinline))

enum { workers = 3, rounds = 200, slots = 4 };

static _Thread_local unsigned tally = 17;
static _Thread_local unsigned recent[8];

APART static void note(unsigned value) {
  recent[value % 8] += value;
  tally = tally * 31 + recent[(value + 3) % 8];
}

// A lock of the program's own guards plain memory.

static atomic_flag busy = ATOMIC_FLAG_INIT;
static long balance;

static void lock(atomic_flag* flag) {
  while (atomic_flag_test_and_set_explicit(flag, memory_order_acquire)) sched_yield();
}

static void unlock(atomic_flag* flag) { atomic_flag_clear_explicit(flag, memory_order_release); }

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static long squares;
static atomic_long tickets;
static atomic_long highest;

static void raise_to(atomic_long* cell, long value) {
  long seen = atomic_load_explicit(cell, memory_order_relaxed);
  while (seen < value && !atomic_compare_exchange_weak(cell, &seen, value)) {
  }
}

static void* work(void* argument) {
  unsigned* cell = argument;
  const unsigned number = *cell;
  for (unsigned i = 0; i < rounds; ++i) {
    note(i * number);
    lock(&busy);
    balance += i + number;
    unlock(&busy);
    raise_to(&highest, atomic_fetch_add_explicit(&tickets, 2, memory_order_relaxed));
    pthread_mutex_lock(&mutex);
    squares += (long)i * i;
    pthread_mutex_unlock(&mutex);
  }
  *cell = tally;
  return NULL;
}

// A queue with one writer and one reader, whose slots are plain memory behind fences.

static int queue[slots];
static atomic_int written;
static atomic_int taken;

static void* produce(void* unused) {
  for (int i = 0; i < rounds; ++i) {
    while (i - atomic_load_explicit(&taken, memory_order_acquire) == slots) sched_yield();
    queue[i % slots] = i * i % 97;
    atomic_thread_fence(memory_order_release);
    atomic_store_explicit(&written, i + 1, memory_order_relaxed);
  }
  return unused;
}

APART static unsigned consume(void) {
  unsigned hash = 0;
  for (int i = 0; i < rounds; ++i) {
    while (atomic_load_explicit(&written, memory_order_relaxed) == i) sched_yield();
    atomic_thread_fence(memory_order_acquire);
    hash = hash * 33 + queue[i % slots];
    atomic_store_explicit(&taken, i + 1, memory_order_release);
  }
  return hash;
}

// Two threads take turns at one plain cell, which each reads before it lets the other go on.

static atomic_int turn;
static int ball = 1;

static void* answer(void* unused) {
  for (int i = 0; i < rounds; ++i) {
    while (atomic_load(&turn) != 2 * i + 1) sched_yield();
    ball = ball * 5 % 1013;
    atomic_store(&turn, 2 * i + 2);
  }
  return unused;
}

APART static unsigned serve(void) {
  unsigned hash = 0;
  for (int i = 0; i < rounds; ++i) {
    const int before = ball;
    atomic_store(&turn, 2 * i + 1);
    while (atomic_load(&turn) != 2 * i + 2) sched_yield();
    if (i % 3 == 0) hash = hash * 7 + before;
    hash += ball;
  }
  return hash;
}

static unsigned beside(void* (*partner)(void*), unsigned (*own)(void)) {
  pthread_t thread;
  pthread_create(&thread, NULL, partner, NULL);
  const unsigned result = own();
  pthread_join(thread, NULL);
  return result;
}

int main(void) {
  pthread_t threads[workers];
  unsigned cells[workers];
  note(5);
  for (unsigned i = 0; i < workers; ++i) {
    cells[i] = i + 1;
    pthread_create(&threads[i], NULL, work, &cells[i]);
  }
  for (unsigned i = 0; i < workers; ++i) {
    pthread_join(threads[i], NULL);
    printf("worker %u: %u\n", i, cells[i]);
  }
  printf("main %u, balance %ld, squares %ld, highest %ld\n", tally, balance, squares, atomic_load(&highest));
  printf("queue %u\n", beside(produce, consume));
  printf("turns %u\n", beside(answer, serve));
  return 0;
}
