// What the tests of the CUDA driver share.

#ifndef KYBOS_TEST_UNIT_CUDA_FIXTURE_H
#define KYBOS_TEST_UNIT_CUDA_FIXTURE_H

#include "Double/Double.h"
#include "kybos/Jit/Jit.h"
#include "kybos/Runtime.h"

#include <gmock/gmock.h>

namespace kybos::test {

inline constexpr const char *source = R"(
kybos.kernel @scale(%item: i64, %factor: i64) -> i64 {
  %product = arith.muli %item, %factor : i64
  kybos.return %product : i64
}
kybos.kernel @count(%item: i64, %counts: memref<?xi32>) {
  %index = arith.index_cast %item : i64 to index
  %one = arith.constant 1 : i32
  %old = memref.atomic_rmw addi %one, %counts[%index] : (i32, memref<?xi32>) -> i32
  kybos.return
}
kybos.kernel @repeat(%item: i64, %terms: memref<?xi64>, %times: i64) -> i64 {
  %zero = arith.constant 0 : i64
  %one = arith.constant 1 : i64
  %first = arith.constant 0 : index
  %term = memref.load %terms[%first] : memref<?xi64>
  %end = scf.for %i = %zero to %times step %one iter_args(%x = %item) -> i64 : i64 {
    %next = arith.addi %x, %term : i64
    scf.yield %next : i64
  }
  kybos.return %end : i64
})";

#define EXPECT_ERROR(statement, Kind, ...)                                     \
  EXPECT_THAT([&] { statement; },                                              \
              testing::ThrowsMessage<Kind>(testing::AllOf(__VA_ARGS__)))

inline std::vector<int64_t> multiples(int64_t count, int64_t factor) {
  std::vector<int64_t> values(count);
  for (int64_t i = 0; i < count; ++i)
    values[i] = i * factor;
  return values;
}

class CudaDriverTest : public testing::Test {
protected:
  CudaDriverTest() {
    setenv("KYBOS_CUDA_LIBRARY", KYBOS_CUDA_DOUBLE, 1);
    setenv("KYBOS_VISIBLE_DEVICES", "cuda,native", 1);
    setenv("FAKE_CUDA_DEVICES", "8.6,6.0", 1);
  }

  Array scale(int64_t count, int64_t factor, const Placement &on = "cuda") {
    return program.kernel("scale").map(count, {factor}, {.on = on})[0];
  }
  void expectToWork(const Placement &on = "cuda") {
    EXPECT_EQ(scale(300, 7, on).toVector<int64_t>(), multiples(300, 7));
  }

  Program program = parseProgram(source, "driver.mlir");
};

} // namespace kybos::test

#endif // KYBOS_TEST_UNIT_CUDA_FIXTURE_H
