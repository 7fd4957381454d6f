// The part of the CUDA driver API that Kybos calls, so that building needs no
// toolkit. A test compares all of it with cuda.h.

#ifndef KYBOS_LIB_RUNTIME_DRIVERS_CUDA_API_H
#define KYBOS_LIB_RUNTIME_DRIVERS_CUDA_API_H

#include <cstddef>

// The handles point to the same opaque types as cuda.h's.
struct CUctx_st;
struct CUevent_st;
struct CUfunc_st;
struct CUmod_st;
struct CUstream_st;

// X(our name, cuda.h's name, value)
#define KYBOS_CUDA_STATUSES(X)                                                 \
  X(Success, CUDA_SUCCESS, 0)                                                  \
  X(InvalidValue, CUDA_ERROR_INVALID_VALUE, 1)                                 \
  X(OutOfMemory, CUDA_ERROR_OUT_OF_MEMORY, 2)                                  \
  X(NotInitialized, CUDA_ERROR_NOT_INITIALIZED, 3)                             \
  X(StubLibrary, CUDA_ERROR_STUB_LIBRARY, 34)                                  \
  X(NoDevice, CUDA_ERROR_NO_DEVICE, 100)                                       \
  X(InvalidDevice, CUDA_ERROR_INVALID_DEVICE, 101)                             \
  X(InvalidContext, CUDA_ERROR_INVALID_CONTEXT, 201)                           \
  X(UncorrectableEcc, CUDA_ERROR_ECC_UNCORRECTABLE, 214)                       \
  X(InvalidPtx, CUDA_ERROR_INVALID_PTX, 218)                                   \
  X(Contained, CUDA_ERROR_CONTAINED, 226)                                      \
  X(InvalidHandle, CUDA_ERROR_INVALID_HANDLE, 400)                             \
  X(NotFound, CUDA_ERROR_NOT_FOUND, 500)                                       \
  X(NotReady, CUDA_ERROR_NOT_READY, 600)                                       \
  X(IllegalAddress, CUDA_ERROR_ILLEGAL_ADDRESS, 700)                           \
  X(LaunchTimeout, CUDA_ERROR_LAUNCH_TIMEOUT, 702)                             \
  X(StackError, CUDA_ERROR_HARDWARE_STACK_ERROR, 714)                          \
  X(IllegalInstruction, CUDA_ERROR_ILLEGAL_INSTRUCTION, 715)                   \
  X(MisalignedAddress, CUDA_ERROR_MISALIGNED_ADDRESS, 716)                     \
  X(InvalidAddressSpace, CUDA_ERROR_INVALID_ADDRESS_SPACE, 717)                \
  X(InvalidCounter, CUDA_ERROR_INVALID_PC, 718)                                \
  X(LaunchFailed, CUDA_ERROR_LAUNCH_FAILED, 719)                               \
  X(FailedAssertion, CUDA_ERROR_ASSERT, 710)                                   \
  X(TensorMemoryLeak, CUDA_ERROR_TENSOR_MEMORY_LEAK, 721)                      \
  X(ClientTerminated, CUDA_ERROR_MPS_CLIENT_TERMINATED, 810)                   \
  X(UnsafeInCapture, CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED, 900)               \
  X(JoinsCapture, CUDA_ERROR_STREAM_CAPTURE_IMPLICIT, 906)                     \
  X(ExternalDevice, CUDA_ERROR_EXTERNAL_DEVICE, 911)

#define KYBOS_CUDA_ATTRIBUTES(X)                                               \
  X(Multiprocessors, CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT, 16)             \
  X(ComputeMode, CU_DEVICE_ATTRIBUTE_COMPUTE_MODE, 20)                         \
  X(ResidentThreads, CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_MULTIPROCESSOR, 39)   \
  X(Major, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, 75)                   \
  X(Minor, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR, 76)

#define KYBOS_CUDA_JIT_OPTIONS(X)                                              \
  X(ErrorLog, CU_JIT_ERROR_LOG_BUFFER, 5)                                      \
  X(ErrorLogBytes, CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES, 6)

#define KYBOS_CUDA_POINTER_ATTRIBUTES(X)                                       \
  X(Ordinal, CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL, 9)

#define KYBOS_CUDA_CAPTURE_MODES(X)                                            \
  X(Global, CU_STREAM_CAPTURE_MODE_GLOBAL, 0)                                  \
  X(Relaxed, CU_STREAM_CAPTURE_MODE_RELAXED, 2)

#define KYBOS_CUDA_CAPTURE_STATES(X)                                           \
  X(None, CU_STREAM_CAPTURE_STATUS_NONE, 0)                                    \
  X(Active, CU_STREAM_CAPTURE_STATUS_ACTIVE, 1)

#define KYBOS_CUDA_FLAGS(X)                                                    \
  X(NonBlockingStream, CU_STREAM_NON_BLOCKING, 1)                              \
  X(SleepingEvent, CU_EVENT_BLOCKING_SYNC, 1)                                  \
  X(UntimedEvent, CU_EVENT_DISABLE_TIMING, 2)                                  \
  X(ProhibitedMode, CU_COMPUTEMODE_PROHIBITED, 2)

// X(our name, the symbol, parameters). The symbol is the one that cuda.h's
// macro of that name stands for.
#define KYBOS_CUDA_FUNCTIONS(X)                                                \
  X(initialize, cuInit, (unsigned))                                            \
  X(getVersion, cuDriverGetVersion, (int *))                                   \
  X(getErrorName, cuGetErrorName, (Status, const char **))                     \
  X(getErrorText, cuGetErrorString, (Status, const char **))                   \
  X(countDevices, cuDeviceGetCount, (int *))                                   \
  X(getDevice, cuDeviceGet, (DeviceId *, int))                                 \
  X(getName, cuDeviceGetName, (char *, int, DeviceId))                         \
  X(getBusId, cuDeviceGetPCIBusId, (char *, int, DeviceId))                    \
  X(getAttribute, cuDeviceGetAttribute, (int *, Attribute, DeviceId))          \
  X(getMemorySize, cuDeviceTotalMem_v2, (size_t *, DeviceId))                  \
  X(retainContext, cuDevicePrimaryCtxRetain, (CUctx_st **, DeviceId))          \
  X(pushContext, cuCtxPushCurrent_v2, (CUctx_st *))                            \
  X(popContext, cuCtxPopCurrent_v2, (CUctx_st **))                             \
  X(exchangeCaptureMode, cuThreadExchangeStreamCaptureMode, (CaptureMode *))   \
  X(getPointerAttribute, cuPointerGetAttribute,                                \
    (void *, PointerAttribute, Address))                                       \
  X(allocatePinned, cuMemHostAlloc, (void **, size_t, unsigned))               \
  X(freePinned, cuMemFreeHost, (void *))                                       \
  X(allocate, cuMemAlloc_v2, (Address *, size_t))                              \
  X(free, cuMemFree_v2, (Address))                                             \
  X(fill, cuMemsetD8Async, (Address, unsigned char, size_t, CUstream_st *))    \
  X(upload, cuMemcpyHtoDAsync_v2,                                              \
    (Address, const void *, size_t, CUstream_st *))                            \
  X(download, cuMemcpyDtoHAsync_v2, (void *, Address, size_t, CUstream_st *))  \
  X(copy, cuMemcpyDtoDAsync_v2, (Address, Address, size_t, CUstream_st *))     \
  X(createStream, cuStreamCreate, (CUstream_st **, unsigned))                  \
  X(waitForStream, cuStreamSynchronize, (CUstream_st *))                       \
  X(getCaptureState, cuStreamIsCapturing, (CUstream_st *, CaptureState *))     \
  X(holdStream, cuStreamWaitEvent, (CUstream_st *, CUevent_st *, unsigned))    \
  X(destroyStream, cuStreamDestroy_v2, (CUstream_st *))                        \
  X(createEvent, cuEventCreate, (CUevent_st **, unsigned))                     \
  X(recordEvent, cuEventRecord, (CUevent_st *, CUstream_st *))                 \
  X(queryEvent, cuEventQuery, (CUevent_st *))                                  \
  X(waitForEvent, cuEventSynchronize, (CUevent_st *))                          \
  X(destroyEvent, cuEventDestroy_v2, (CUevent_st *))                           \
  X(loadModule, cuModuleLoadDataEx,                                            \
    (CUmod_st **, const void *, unsigned, JitOption *, void **))               \
  X(getFunction, cuModuleGetFunction,                                          \
    (CUfunc_st **, CUmod_st *, const char *))                                  \
  X(unloadModule, cuModuleUnload, (CUmod_st *))                                \
  X(launch, cuLaunchKernel,                                                    \
    (CUfunc_st *, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned,  \
     unsigned, CUstream_st *, void **, void **))

namespace kybos::cuda {

using DeviceId = int;
using Address = unsigned long long;

#define KYBOS_CUDA_ENUMERATOR(name, theirs, value) name = (value),
enum class Status : unsigned { KYBOS_CUDA_STATUSES(KYBOS_CUDA_ENUMERATOR) };
enum class Attribute : unsigned {
  KYBOS_CUDA_ATTRIBUTES(KYBOS_CUDA_ENUMERATOR)
};
enum class JitOption : unsigned {
  KYBOS_CUDA_JIT_OPTIONS(KYBOS_CUDA_ENUMERATOR)
};
enum class PointerAttribute : unsigned {
  KYBOS_CUDA_POINTER_ATTRIBUTES(KYBOS_CUDA_ENUMERATOR)
};
enum class CaptureMode : unsigned {
  KYBOS_CUDA_CAPTURE_MODES(KYBOS_CUDA_ENUMERATOR)
};
enum class CaptureState : unsigned {
  KYBOS_CUDA_CAPTURE_STATES(KYBOS_CUDA_ENUMERATOR)
};
enum Flag : unsigned { KYBOS_CUDA_FLAGS(KYBOS_CUDA_ENUMERATOR) };
#undef KYBOS_CUDA_ENUMERATOR

/// CU_STREAM_LEGACY, the default stream of PyTorch and CuPy.
inline constexpr size_t legacyStream = 1;
/// The most that a kernel's parameters may take, in PTX before version 8.1.
inline constexpr size_t maxParameterBytes = 4096;

} // namespace kybos::cuda

#endif // KYBOS_LIB_RUNTIME_DRIVERS_CUDA_API_H
