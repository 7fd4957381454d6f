// Command lists and queues. Commands with no barrier between them run in
// reverse, so that a missing barrier gives a wrong result.

#include "Driver.h"

#include <algorithm>
#include <functional>
#include <mutex>
#include <ranges>

namespace {

using Command = std::function<void(cl_command_queue)>;

struct List {
  uint32_t group;
  /// A barrier ends each.
  std::vector<std::vector<Command>> stretches{1};
  bool isClosed = false;
};

struct Queue {
  ~Queue() { clReleaseCommandQueue(queue); }

  uint32_t group;
  cl_command_queue queue = clCreateCommandQueueWithProperties(
      backing().context, backing().device, nullptr, nullptr);
  /// It follows all that was executed, and is null once that was waited for.
  cl_event end = nullptr;
};

List &openList(ze_command_list_handle_t handle) {
  auto &list = objectOf<List>(handle);
  require(!list.isClosed, "a closed list is reset before it is changed");
  return list;
}

ze_result_t append(ze_command_list_handle_t list, Command command) {
  openList(list).stretches.back().push_back(std::move(command));
  return ZE_RESULT_SUCCESS;
}

ze_result_t appendCopy(ze_command_list_handle_t list, void *to,
                       const void *from, size_t size, ze_event_handle_t,
                       uint32_t, ze_event_handle_t *) {
  return append(list, [=](cl_command_queue queue) {
    require(isDeviceMemory(to) == isDeviceMemory(to, size) &&
                isDeviceMemory(from) == isDeviceMemory(from, size),
            "a copy stays within its allocations");
    succeed(
        clEnqueueSVMMemcpy(queue, false, to, from, size, 0, nullptr, nullptr));
  });
}

ze_result_t appendFill(ze_command_list_handle_t list, void *to,
                       const void *pattern, size_t patternSize, size_t size,
                       ze_event_handle_t, uint32_t, ze_event_handle_t *) {
  const auto *first = static_cast<const char *>(pattern);
  std::vector<char> kept(first, first + patternSize);
  return append(list, [=](cl_command_queue queue) {
    require(isDeviceMemory(to, size), "a fill stays within its allocation");
    succeed(clEnqueueSVMMemFill(queue, to, kept.data(), patternSize, size, 0,
                                nullptr, nullptr));
  });
}

void enqueue(cl_command_queue queue, const Kernel &kernel, size_t groups) {
  static std::mutex arguments;
  std::lock_guard lock(arguments);
  for (cl_uint i = 0; i < kernel.arguments.size(); ++i) {
    // NOLINTNEXTLINE(performance-no-int-to-ptr): Level Zero's arguments are so.
    const auto *address = reinterpret_cast<void *>(kernel.arguments[i]);
    succeed(isDeviceMemory(address)
                ? clSetKernelArgSVMPointer(kernel.compiled, i, address)
                : clSetKernelArg(kernel.compiled, i, sizeof(uint64_t),
                                 &kernel.arguments[i]));
  }
  size_t items = groups * kernel.workgroupSize;
  succeed(clEnqueueNDRangeKernel(queue, kernel.compiled, 1, nullptr, &items,
                                 &kernel.workgroupSize, 0, nullptr, nullptr));
}

ze_result_t appendLaunch(ze_command_list_handle_t list,
                         ze_kernel_handle_t handle,
                         const ze_group_count_t *groups, ze_event_handle_t,
                         uint32_t, ze_event_handle_t *) {
  const auto &kernel = objectOf<Kernel>(handle);
  require(kernel.workgroupSize != 0, "a kernel has a group size");
  require(openList(list).group == computeGroup, "a launch's list can compute");
  // The launch keeps the arguments that the kernel has now.
  return append(list, [kernel, count = groups->groupCountX](auto queue) {
    enqueue(queue, kernel, count);
  });
}

ze_result_t execute(ze_command_queue_handle_t handle, uint32_t count,
                    ze_command_list_handle_t *lists, ze_fence_handle_t) {
  auto &queue = objectOf<Queue>(handle);
  for (uint32_t i = 0; i < count; ++i) {
    const auto &list = objectOf<List>(lists[i]);
    require(list.isClosed, "a list is closed before it is executed");
    require(list.group == queue.group, "a list is of its queue's group");
    for (const std::vector<Command> &stretch : list.stretches)
      for (const Command &command : std::views::reverse(stretch))
        command(queue.queue);
  }
  if (queue.end)
    clReleaseEvent(queue.end);
  succeed(clEnqueueMarkerWithWaitList(queue.queue, 0, nullptr, &queue.end));
  succeed(clFlush(queue.queue));
  return ZE_RESULT_SUCCESS;
}

/// Any limit but none counts as zero.
ze_result_t synchronize(ze_command_queue_handle_t handle, uint64_t limit) {
  auto &queue = objectOf<Queue>(handle);
  if (!queue.end)
    return ZE_RESULT_SUCCESS;
  if (limit == UINT64_MAX)
    succeed(clWaitForEvents(1, &queue.end));
  cl_int status = CL_QUEUED;
  succeed(clGetEventInfo(queue.end, CL_EVENT_COMMAND_EXECUTION_STATUS,
                         sizeof(status), &status, nullptr));
  if (status > CL_COMPLETE)
    return ZE_RESULT_NOT_READY;
  succeed(status);
  clReleaseEvent(queue.end);
  queue.end = nullptr;
  return hasFault("lost") ? ZE_RESULT_ERROR_DEVICE_LOST : ZE_RESULT_SUCCESS;
}

} // namespace

ze_result_t zeGetCommandListProcAddrTable(ze_api_version_t,
                                          ze_command_list_dditable_t *table) {
  table->pfnCreate = [](auto, auto, const auto *how, auto *list) {
    return giveOut(new List{how->commandQueueGroupOrdinal}, list);
  };
  table->pfnDestroy = destroy<List>;
  table->pfnClose = [](auto list) {
    openList(list).isClosed = true;
    return ZE_RESULT_SUCCESS;
  };
  table->pfnReset = [](auto handle) {
    auto &list = objectOf<List>(handle);
    list = List{list.group};
    return ZE_RESULT_SUCCESS;
  };
  table->pfnAppendBarrier = [](auto list, auto, auto, auto) {
    openList(list).stretches.emplace_back();
    return ZE_RESULT_SUCCESS;
  };
  table->pfnAppendMemoryCopy = appendCopy;
  table->pfnAppendMemoryFill = appendFill;
  table->pfnAppendLaunchKernel = appendLaunch;
  return ZE_RESULT_SUCCESS;
}

ze_result_t zeGetCommandQueueProcAddrTable(ze_api_version_t,
                                           ze_command_queue_dditable_t *table) {
  table->pfnCreate = [](auto, auto, const auto *how, auto *queue) {
    return giveOut(new Queue{how->ordinal}, queue);
  };
  table->pfnDestroy = [](ze_command_queue_handle_t queue) {
    require(!objectOf<Queue>(queue).end, "a queue is idle when destroyed");
    return destroy<Queue>(queue);
  };
  table->pfnExecuteCommandLists = execute;
  table->pfnSynchronize = synchronize;
  return ZE_RESULT_SUCCESS;
}
