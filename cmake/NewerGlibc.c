// What code that was compiled for glibc 2.36 calls, and glibc 2.28 lacks. Each
// library of a portable build has a hidden copy.

#define _GNU_SOURCE
#include <pthread.h>
#include <stdint.h>
#include <stdlib.h>
#include <sys/random.h>
#include <time.h>

#define HIDDEN __attribute__((visibility("hidden")))

// With this false, `std::shared_ptr` always counts atomically.
HIDDEN char __libc_single_threaded = 0;

// LLVM names temporary files with it.
HIDDEN uint32_t hiddenArc4random(void) __asm__("arc4random");
uint32_t hiddenArc4random(void) {
  uint32_t word = 0;
  if (getentropy(&word, sizeof(word)) != 0)
    abort();
  return word;
}

// Only LLVM's timers ask, for a column that is off by default.
struct HeapUsage {
  size_t fields[10];
};
HIDDEN struct HeapUsage mallinfo2(void) { return (struct HeapUsage){{0}}; }

// As libstdc++ does without it: the same span, on the clock of the calendar.
HIDDEN int hiddenClockWait(pthread_cond_t *, pthread_mutex_t *, clockid_t,
                           const struct timespec *) //
    __asm__("pthread_cond_clockwait");
int hiddenClockWait(pthread_cond_t *condition, pthread_mutex_t *mutex,
                    clockid_t clock, const struct timespec *deadline) {
  enum { second = 1000000000 };
  struct timespec now, end;
  clock_gettime(clock, &now);
  clock_gettime(CLOCK_REALTIME, &end);
  // The borrowed second keeps the sum positive.
  long long nanoseconds =
      end.tv_nsec + second + deadline->tv_nsec - now.tv_nsec;
  end.tv_sec += deadline->tv_sec - now.tv_sec - 1 + nanoseconds / second;
  end.tv_nsec = nanoseconds % second;
  return pthread_cond_timedwait(condition, mutex, &end);
}
