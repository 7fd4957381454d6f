// A kernel's code on one GPU device.

#ifndef KYBOS_LIB_RUNTIME_DRIVERS_COMMON_GPUEXECUTABLE_H
#define KYBOS_LIB_RUNTIME_DRIVERS_COMMON_GPUEXECUTABLE_H

#include "Drivers/Common/GpuLaunch.h"
#include "kybos/Runtime/Offloader.h"

namespace kybos::detail {

class GpuExecutable final : public Executable {
public:
  GpuExecutable(GpuDevice &device, Code code);

  void check(const LaunchRequest &request) override;
  bool collects() const override { return true; }
  void run(const Launch &launch) override;

private:
  /// A chunk size that launches with these scalars and shapes have reached.
  struct Pace {
    std::vector<uint64_t> key;
    int64_t items = 0;
  };

  /// The module is loaded on first use, when the signature is at hand.
  struct Loaded {
    std::mutex mutex;
    std::unique_ptr<GpuModule> module;
    std::map<std::string, std::unique_ptr<GpuEntry>, std::less<>> entries;
    /// Null if the code has none.
    std::unique_ptr<GpuMemory> tables;
    Pace pace;
  };

  void refuseMissingFeatures(const Signature &signature) const;
  void refuseTooManyArguments(const Signature &signature) const;
  void loadModule(Precision precision);
  GpuEntry &entry(const Signature &signature, std::string_view name);
  GpuEntries entriesFor(const LaunchRequest &request);
  [[noreturn]] void raise(const Launch &launch,
                          const abi::Failure &failure) const;

  GpuDevice &device;
  const Code code;
  abi::SpirvNeeds needs;
  VendorPointer<Loaded> loaded;
};

} // namespace kybos::detail

#endif // KYBOS_LIB_RUNTIME_DRIVERS_COMMON_GPUEXECUTABLE_H
