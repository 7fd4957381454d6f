// Calls the kernels of two objects. It is both C99 and C++.

#include "exported.h"
#include "names.h"

#include <assert.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#if defined(__x86_64__)
#include <xmmintrin.h>
// Round towards zero, flush subnormals, and trap on an inexact result.
static const uint64_t oddModes = 0xEFC0;
static uint64_t getModes(void) { return _mm_getcsr(); }
static void setModes(uint64_t modes) { _mm_setcsr((unsigned)modes); }
#else
// Round towards zero, and flush subnormals.
static const uint64_t oddModes = 0x1C00000;
static uint64_t getModes(void) {
  uint64_t modes;
  __asm__ volatile("mrs %0, fpcr" : "=r"(modes));
  return modes;
}
static void setModes(uint64_t modes) {
  __asm__ volatile("msr fpcr, %0" : : "r"(modes));
}
#endif

enum { items = 70, split = 37 };

static void draw(float scale) {
  int32_t shorts[items];
  int64_t longs[items];
  uint64_t seed = UINT64_MAX - 1, usual = getModes();
  setModes(oddModes);
  assert(kybos_draw(split, items - split, seed, scale, 0.1, shorts + split,
                    longs + split, NULL) == 0);
  assert(kybos_draw(0, split, seed, scale, 0.1, shorts, longs, NULL) == 0);
  assert(getModes() == oddModes);
  setModes(usual);
  for (int i = 0; i < items; ++i)
    printf("%s%" PRId32 "%s", i ? ", " : "[", shorts[i],
           i + 1 == items ? "]\n" : "");
  for (int i = 0; i < items; ++i)
    printf("%s%" PRId64 "%s", i ? ", " : "[", longs[i],
           i + 1 == items ? "]\n" : "");
}

static void pick(void) {
  int32_t grid[3][3][4], rows[5][2] = {{0}};
  bool odd[5];
  KybosFailure failure;
  for (int i = 0; i < 36; ++i)
    grid[i / 12][i / 4 % 3][i % 4] = i;
  assert(kybos_pick(1, 2, **grid, 3, 4, true, 200, *rows, odd, &failure) == 0);
  assert(rows[0][0] == -19 && rows[1][0] == -31 && rows[1][1] == 200);
  assert(rows[2][0] == 0 && odd[0] && !odd[1]);

  assert(kybos_pick(0, 5, **grid, 3, 4, false, 0, *rows, odd, &failure) == 1);
  assert(failure.item == 3 && rows[2][0] == 31);
  assert(failure.details[0] == 3 && failure.details[1] == 3);
  assert(!strcmp(failure.message,
                 "index {} is out of range for axis 0 of `grid` (size {})"));
  assert(strstr(failure.file, "exported.mlir"));
  assert(failure.line == 20 && failure.column == 8);
  assert(kybos_pick(0, 5, **grid, 3, 4, false, 0, *rows, odd, NULL) == 1);

  // An empty array may be null.
  assert(kybos_pick(0, 1, NULL, 3, 0, false, 0, *rows, odd, &failure) == 1);
  assert(failure.item == 0 && strstr(failure.message, "axis 2"));
  assert(kybos_pick(0, 0, NULL, 0, 0, false, 0, NULL, NULL, NULL) == 0);
}

static void refuse(int64_t first, int64_t count, const int32_t *grid,
                   int64_t extent, int32_t *rows, const char *message) {
  bool odd[1];
  KybosFailure failure;
  assert(kybos_pick(first, count, grid, extent, 1, false, 0, rows, odd,
                    &failure) == 1);
  assert(failure.item == -1 && !strcmp(failure.message, message));
}

int main(void) {
  draw(0.3F);
  draw(1e-40F);
  pick();

  int32_t words[3] = {0};
  refuse(0, -1, words, 1, words, "the item count is negative");
  refuse(-1, 1, words, 1, words, "the first item is negative");
  refuse(INT64_MAX, 1, words, 1, words, "items must end below 2^63");
  refuse(0, 1, words, -1, words, "`grid` has a negative extent");
  refuse(0, 1, NULL, 1, words, "`grid` is null");
  refuse(0, 1, words, 1, NULL, "result 0 is null");

  uint64_t total = 0;
  assert(kybos_count(1, 100, &total, NULL) == 0 && total == 5050);

  int64_t value = 0;
  assert(kybos_int(0, 1, -5, &value, NULL) == 0 && value == -5);
  assert(kybos_a_x2eb(6, 1, &value, NULL) == 0 && value == 6);
  assert(kybos_a_x5fx2eb(7, 1, &value, NULL) == 0 && value == 7);
  assert(kybos_main(8, 1, &value, NULL) == 0 && value == 8);
  assert(kybos_constant_x2e1(1, 1, &value, NULL) == 0 && value == 9);
  return 0;
}
