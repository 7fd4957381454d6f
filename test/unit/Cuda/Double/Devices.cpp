// Initialisation, devices and contexts.

#include "State.h"

#include <algorithm>
#include <cstdio>
#include <sstream>

using namespace fake;

static constexpr size_t memoryBytes = size_t{8} << 30;

/// It has no destructor, as the main thread goes on to destroy statics.
static thread_local struct {
  std::array<Context *, 16> contexts;
  size_t depth;

  bool empty() const { return depth == 0; }
  Context *back() const { return contexts[depth - 1]; }
} stack;

static std::string getSetting(const char *name, const char *otherwise) {
  const char *value = std::getenv(name);
  return value ? value : otherwise;
}

Context &fake::findDevice(DeviceId device) {
  require(static_cast<size_t>(device) < state().devices.size(),
          Status::InvalidDevice, "there is no such device");
  return state().devices[device];
}

Context &fake::currentContext() {
  require(!stack.empty(), Status::InvalidContext,
          "the thread has no current context");
  if (stack.back()->stickyError != Status::Success)
    throw Refusal{stack.back()->stickyError};
  return *stack.back();
}

Status fake::cuInit(unsigned flags) {
  auto initialize = [&](Lock &) {
    require(flags == 0, Status::InvalidValue, "the flags must be 0");
    if (!state().devices.empty())
      return;
    std::istringstream list(getSetting("FAKE_CUDA_DEVICES", "8.6"));
    char separator = 0;
    for (unsigned major = 0, minor = 0; list >> major >> separator >> minor;
         list >> separator)
      state().devices.push_back({major * 10 + minor, memoryBytes});
    if (state().devices.empty())
      throw Refusal{Status::NoDevice};
    markInitialized();
  };
  return call(__func__, initialize, Needs::Nothing);
}

Status fake::cuDriverGetVersion(int *version) {
  auto get = [&](Lock &) {
    *version = std::stoi(getSetting("FAKE_CUDA_VERSION", "12040"));
  };
  return call(__func__, get, Needs::Nothing);
}

Status fake::cuGetErrorName(Status status, const char **name) {
  switch (status) {
#define KYBOS_NAME(ours, theirs, value)                                        \
  case Status::ours:                                                           \
    *name = #theirs;                                                           \
    return Status::Success;
    KYBOS_CUDA_STATUSES(KYBOS_NAME)
#undef KYBOS_NAME
  }
  *name = nullptr;
  return Status::InvalidValue;
}

Status fake::cuGetErrorString(Status status, const char **text) {
  Status known = cuGetErrorName(status, text);
  if (*text)
    *text = "an error of the test double";
  return known;
}

Status fake::cuDeviceGetCount(int *count) {
  return call(__func__, [&](Lock &) { *count = state().devices.size(); });
}

Status fake::cuDeviceGet(DeviceId *device, int ordinal) {
  return call(__func__, [&](Lock &) {
    findDevice(ordinal);
    *device = ordinal;
  });
}

Status fake::cuDeviceGetName(char *name, int room, DeviceId device) {
  return call(__func__, [&](Lock &) {
    findDevice(device);
    std::snprintf(name, room, "CUDA test double %d", device);
  });
}

Status fake::cuDeviceGetPCIBusId(char *id, int room, DeviceId device) {
  return call(__func__, [&](Lock &) {
    findDevice(device);
    std::snprintf(id, room, "0000:%02X:00.0", device + 1);
  });
}

Status fake::cuDeviceGetAttribute(int *value, Attribute which,
                                  DeviceId device) {
  return call(__func__, [&](Lock &) {
    unsigned capability = findDevice(device).capability;
    std::map<Attribute, unsigned> values{
        {Attribute::Multiprocessors,
         std::stoi(getSetting("FAKE_CUDA_UNITS", "2"))},
        {Attribute::ResidentThreads,
         std::stoi(getSetting("FAKE_CUDA_THREADS", "1024"))},
        {Attribute::ComputeMode,
         getSetting("FAKE_CUDA_PROHIBITED", "") == std::to_string(device)
             ? unsigned{ProhibitedMode}
             : 0},
        {Attribute::Major, capability / 10},
        {Attribute::Minor, capability % 10}};
    require(values.contains(which), Status::InvalidValue, "unknown attribute");
    *value = values[which];
  });
}

Status fake::cuDeviceTotalMem_v2(size_t *bytes, DeviceId device) {
  return call(__func__, [&](Lock &) {
    findDevice(device);
    *bytes = memoryBytes;
  });
}

Status fake::cuDevicePrimaryCtxRetain(CUctx_st **context, DeviceId device) {
  return call(__func__, [&](Lock &) {
    findDevice(device).isRetained = true;
    *context = reinterpret_cast<CUctx_st *>(&findDevice(device));
  });
}

Status fake::cuCtxPushCurrent_v2(CUctx_st *handle) {
  return call(__func__, [&](Lock &) {
    auto *context = reinterpret_cast<Context *>(handle);
    auto matches = [&](const Context &known) {
      return &known == context && known.isRetained;
    };
    require(std::ranges::any_of(state().devices, matches),
            Status::InvalidContext, "the context was never retained");
    require(stack.depth < stack.contexts.size(), Status::InvalidContext,
            "contexts are pushed and never popped");
    stack.contexts[stack.depth++] = context;
  });
}

Status fake::cuCtxPopCurrent_v2(CUctx_st **popped) {
  return call(__func__, [&](Lock &) {
    require(!stack.empty(), Status::InvalidContext,
            "the thread has no current context");
    if (popped)
      *popped = reinterpret_cast<CUctx_st *>(stack.back());
    --stack.depth;
  });
}

Status fake::cuCtxGetCurrent(CUctx_st **context) {
  return call(__func__, [&](Lock &) {
    *context =
        reinterpret_cast<CUctx_st *>(stack.empty() ? nullptr : stack.back());
  });
}
