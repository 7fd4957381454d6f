// The Level Zero functions that the driver calls, taken from the loader.

#ifndef KYBOS_LIB_RUNTIME_DRIVERS_LEVELZERO_LEVELZEROAPI_H
#define KYBOS_LIB_RUNTIME_DRIVERS_LEVELZERO_LEVELZEROAPI_H

#include <level_zero/ze_api.h>

#include <memory>
#include <string_view>
#include <vector>

#define KYBOS_LEVEL_ZERO_FUNCTIONS(X)                                          \
  X(zeCommandListAppendBarrier)                                                \
  X(zeCommandListAppendLaunchKernel)                                           \
  X(zeCommandListAppendMemoryCopy)                                             \
  X(zeCommandListAppendMemoryFill)                                             \
  X(zeCommandListClose)                                                        \
  X(zeCommandListCreate)                                                       \
  X(zeCommandListDestroy)                                                      \
  X(zeCommandListReset)                                                        \
  X(zeCommandQueueCreate)                                                      \
  X(zeCommandQueueDestroy)                                                     \
  X(zeCommandQueueExecuteCommandLists)                                         \
  X(zeCommandQueueSynchronize)                                                 \
  X(zeContextCreate)                                                           \
  X(zeContextDestroy)                                                          \
  X(zeContextMakeMemoryResident)                                               \
  X(zeDeviceGet)                                                               \
  X(zeDeviceGetCommandQueueGroupProperties)                                    \
  X(zeDeviceGetComputeProperties)                                              \
  X(zeDeviceGetMemoryProperties)                                               \
  X(zeDeviceGetModuleProperties)                                               \
  X(zeDeviceGetProperties)                                                     \
  X(zeDriverGet)                                                               \
  X(zeDriverGetProperties)                                                     \
  X(zeInit)                                                                    \
  X(zeKernelCreate)                                                            \
  X(zeKernelDestroy)                                                           \
  X(zeKernelSetArgumentValue)                                                  \
  X(zeKernelSetGroupSize)                                                      \
  X(zeMemAllocDevice)                                                          \
  X(zeMemFree)                                                                 \
  X(zeModuleBuildLogDestroy)                                                   \
  X(zeModuleBuildLogGetString)                                                 \
  X(zeModuleCreate)                                                            \
  X(zeModuleDestroy)

/// Calls a function of `api`, and throws unless it succeeds.
#define KYBOS_ZE_CALL(api, name, ...)                                          \
  ::kybos::detail::level_zero::check((api).name(__VA_ARGS__), #name)

namespace kybos::detail::level_zero {

struct Api {
  /// DeviceError if there is no loader.
  Api();

// NOLINTNEXTLINE(bugprone-macro-parentheses): it declares a member.
#define KYBOS_DECLARE(name) decltype(&::name) name;
  KYBOS_LEVEL_ZERO_FUNCTIONS(KYBOS_DECLARE)
#undef KYBOS_DECLARE
};

/// Throws OutOfMemoryError or DeviceError unless `result` is a success.
void check(ze_result_t result, std::string_view call);

template <typename Handle>
using Owned =
    std::unique_ptr<std::remove_pointer_t<Handle>, ze_result_t (*)(Handle)>;

/// The result of a `ze...Create` function, which is its last argument.
template <typename Handle, typename Create, typename... Arguments>
Owned<Handle> create(std::string_view call, ze_result_t (*destroy)(Handle),
                     Create function, Arguments... arguments) {
  Handle handle = nullptr;
  check(function(arguments..., &handle), call);
  return {handle, destroy};
}

/// The answers of a function that first gives their count. Each starts as
/// `blank`.
template <typename Item, typename Query, typename... Arguments>
std::vector<Item> list(std::string_view call, Item blank, Query function,
                       Arguments... arguments) {
  uint32_t count = 0;
  check(function(arguments..., &count, nullptr), call);
  std::vector<Item> items(count, blank);
  if (count != 0)
    check(function(arguments..., &count, items.data()), call);
  return items;
}

} // namespace kybos::detail::level_zero

#endif // KYBOS_LIB_RUNTIME_DRIVERS_LEVELZERO_LEVELZEROAPI_H
