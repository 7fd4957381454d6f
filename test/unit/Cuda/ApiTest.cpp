// Compares the driver's own declarations with NVIDIA's.

#include "Drivers/CUDA/Api.h"

#include <gtest/gtest.h>

#if __has_include(<cuda.h>)
#include <cuda.h>

using namespace kybos::cuda;

namespace {

/// A type of ours with cuda.h's enums in place of ours.
template <typename T>
struct Theirs : std::type_identity<T> {};
template <>
struct Theirs<Status> : std::type_identity<CUresult> {};
template <>
struct Theirs<Attribute> : std::type_identity<CUdevice_attribute> {};
template <>
struct Theirs<JitOption *> : std::type_identity<CUjit_option *> {};
template <>
struct Theirs<PointerAttribute> : std::type_identity<CUpointer_attribute> {};
template <>
struct Theirs<CaptureMode *> : std::type_identity<CUstreamCaptureMode *> {};
template <>
struct Theirs<CaptureState *> : std::type_identity<CUstreamCaptureStatus *> {};
template <typename... Parameters>
struct Theirs<Status(Parameters...)>
    : std::type_identity<CUresult(typename Theirs<Parameters>::type...)> {};

} // namespace

#define EXPANDED(name) SPELLED(name)
#define SPELLED(name) #name

TEST(CudaApiTest, FunctionsMatchTheHeader) {
  // A symbol that a macro replaces has been superseded.
#define CHECK(name, symbol, parameters)                                        \
  EXPECT_STREQ(#symbol, EXPANDED(symbol));                                     \
  EXPECT_TRUE(                                                                 \
      (std::is_same_v<Theirs<Status parameters>::type, decltype(symbol)>))     \
      << #symbol;
  KYBOS_CUDA_FUNCTIONS(CHECK)
#undef CHECK
}

TEST(CudaApiTest, ConstantsMatchTheHeader) {
#define CHECK(name, theirs, value) EXPECT_EQ(int{value}, theirs);
  KYBOS_CUDA_STATUSES(CHECK)
  KYBOS_CUDA_ATTRIBUTES(CHECK)
  KYBOS_CUDA_JIT_OPTIONS(CHECK)
  KYBOS_CUDA_POINTER_ATTRIBUTES(CHECK)
  KYBOS_CUDA_CAPTURE_MODES(CHECK)
  KYBOS_CUDA_CAPTURE_STATES(CHECK)
  KYBOS_CUDA_FLAGS(CHECK)
#undef CHECK
  EXPECT_EQ(legacyStream, reinterpret_cast<uintptr_t>(CU_STREAM_LEGACY));
  EXPECT_EQ(sizeof(Status), sizeof(CUresult));
  EXPECT_EQ(sizeof(Attribute), sizeof(CUdevice_attribute));
  EXPECT_EQ(sizeof(JitOption), sizeof(CUjit_option));
}

#else

TEST(CudaApiTest, MatchesTheHeader) {
  GTEST_SKIP() << "cuda.h was not found; set CUDA_HOME and configure again";
}

#endif
