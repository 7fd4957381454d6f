// Which products reach Arm Compute Library: none, in a build without it.

#include "Runtime/Products.h"

#include <dlfcn.h>

using namespace kybos;
using namespace kybos::test;

#define NEGEMM_RUN "_ZN11arm_compute6NEGEMM3runEv"

static std::atomic<int> libraryRuns;

/// The loader binds the runtime's calls of arm_compute::NEGEMM::run to this,
/// which passes them on. So the runtime is not its own witness.
void countRun(void *gemm) __asm__(NEGEMM_RUN);
void countRun(void *gemm) {
  reinterpret_cast<void (*)(void *)>(dlsym(RTLD_NEXT, NEGEMM_RUN))(gemm);
  ++libraryRuns;
}

static int countRunsIn(const std::function<void()> &work) {
  int before = libraryRuns;
  work();
  return libraryRuns - before;
}

TEST(ComputeLibrary, IsLoadedExactlyIfItIsReported) {
  EXPECT_EQ(dlsym(RTLD_NEXT, NEGEMM_RUN) != nullptr,
            computeLibraryVersion().has_value());
  EXPECT_EQ(Device("native").properties().details.at("arm_compute_library"),
            computeLibraryVersion().value_or("off"));
}

TEST(ComputeLibrary, RunsFastF32Products) {
  if (!computeLibraryVersion())
    GTEST_SKIP() << "built without KYBOS_CPU_USE_ACL; test/aarch64 runs this";
  Array a = fractions<float>({33, 17}, 1), b = fractions<float>({17, 29}, 2);
  EXPECT_EQ(countRunsIn([&] { EXPECT_TRUE(isFastProductRight(a, b)); }), 1);
  a = a.swapAxes(0, 1);
  b = fractions<float>({29, 33}, 3).swapAxes(0, 1);
  EXPECT_EQ(countRunsIn([&] { EXPECT_TRUE(isFastProductRight(a, b)); }), 1);
}

TEST(ComputeLibrary, RunsNothingElse) {
  Array single = fractions<float>({32, 32}, 1);
  Array twice = fractions<double>({32, 32}, 1);
  Array tiny = fractions<float>({3, 3}, 1);
  EXPECT_EQ(countRunsIn([&] {
              multiply(single, single).wait();
              multiply(twice, twice, fast).wait();
              EXPECT_TRUE(isFastProductRight(tiny, tiny));
            }),
            0);
}
