#include "Drivers/CUDA/Library.h"

#include "Support/Text.h"
#include "System/VendorLibrary.h"
#include "kybos/Runtime/Error.h"
#include "kybos/System/Linux.h"

#include <algorithm>
#include <array>
#include <filesystem>

using namespace kybos;
using namespace kybos::cuda;
using namespace kybos::detail;

/// After one of these, every call in the context fails.
static constexpr std::array fatalStatuses{
    Status::UncorrectableEcc,  Status::IllegalAddress,
    Status::LaunchTimeout,     Status::FailedAssertion,
    Status::StackError,        Status::IllegalInstruction,
    Status::MisalignedAddress, Status::InvalidAddressSpace,
    Status::InvalidCounter,    Status::LaunchFailed,
    Status::Contained,         Status::TensorMemoryLeak,
    Status::ClientTerminated,  Status::ExternalDevice};

Library::Library() {
  VendorLibrary file("libcuda.so.1", "KYBOS_CUDA_LIBRARY");
#define KYBOS_CUDA_FIND(name, symbol, parameters)                              \
  file.require((name).address, #symbol);
  KYBOS_CUDA_FUNCTIONS(KYBOS_CUDA_FIND)
#undef KYBOS_CUDA_FIND

  Status status = initialize(0U);
  if (status == Status::NoDevice) {
    const char *mask = std::getenv("CUDA_VISIBLE_DEVICES");
    throw DeviceError(concat(
        "the CUDA driver found no device",
        mask ? concat(", and CUDA_VISIBLE_DEVICES is '", mask, "'") : ""));
  }
  if (status == Status::StubLibrary)
    throw DeviceError(concat(fileName(), " is the CUDA toolkit's stub for ",
                             "linking, not the driver"));
  // What a child sees if another library, such as PyTorch, had started CUDA.
  if (status == Status::NotInitialized)
    throw DeviceError(concat("cuInit failed with ", describe(status),
                             ", as it does in a process that was forked after ",
                             "CUDA had started"));
  if (status != Status::Success)
    throw DeviceError(concat("cuInit failed with ", describe(status)));
}

/// The name behind the links holds the driver's own version.
std::string Library::fileName() const {
  std::optional<std::string> path =
      findLibraryPath(reinterpret_cast<void *>(initialize.address));
  if (!path)
    return "libcuda.so.1";
  std::error_code unresolved;
  std::filesystem::path file = std::filesystem::canonical(*path, unresolved);
  return unresolved ? *path : file.filename().string();
}

std::string Library::version() const {
  int number = 0;
  call(getVersion, &number);
  return concat("CUDA ", number / 1000, ".", number % 1000 / 10, " (",
                fileName(), ")");
}

std::string Library::describe(Status status) const {
  const char *name = nullptr, *text = nullptr;
  if (getErrorName(status, &name) != Status::Success ||
      getErrorText(status, &text) != Status::Success)
    return concat("CUDA error ", static_cast<unsigned>(status));
  return concat(name, " (", text, ")");
}

void Library::check(Status status, std::string_view what,
                    std::string_view log) const {
  if (status == Status::Success)
    return;
  std::string message = concat(what, " failed with ", describe(status));
  if (size_t end = log.find_last_not_of('\n'); end != std::string_view::npos)
    message += concat("\n", log.substr(0, end + 1));
  if (status == Status::OutOfMemory)
    throw OutOfMemoryError(message);
  if (status == Status::LaunchTimeout)
    message += "\nthe display's watchdog ended a kernel; give each item less "
               "to do, or use a GPU with no display";
  if (std::ranges::count(fatalStatuses, status) != 0)
    message += "\nthis CUDA device and its arrays are lost to this process";
  throw DeviceError(message);
}
