// A kernel's code on one GPU device.

#ifndef KYBOS_LIB_RUNTIME_DRIVERS_COMMON_GPUEXECUTABLE_H
#define KYBOS_LIB_RUNTIME_DRIVERS_COMMON_GPUEXECUTABLE_H

#include "Drivers/Common/GpuLaunch.h"
#include "Drivers/Common/LaunchPace.h"

namespace kybos::detail {

class GpuExecutable final : public Executable,
                            public std::enable_shared_from_this<GpuExecutable> {
public:
  /// A launch as the device will see it.
  struct Job {
    /// For a product in tiles, its items are the work items of those.
    Launch launch;
    GpuEntries entries;
    LaunchPace &pace;
    /// Whether its code and its size let it be one dispatch among others.
    bool canTakeTurn;
  };

  GpuExecutable(GpuDevice &device, Code code);

  void check(const LaunchRequest &request) override;
  bool collects() const override { return true; }
  void run(const Launch &launch) override;

  Job prepare(const Launch &launch);
  [[noreturn]] void raise(const Launch &launch,
                          const abi::Failure &failure) const;

private:
  /// The module is loaded on first use, when the signature is at hand.
  struct Loaded {
    ~Loaded();

    GpuDevice &device;
    std::mutex compiling;
    std::unique_ptr<GpuModule> module;
    /// Guards the entries.
    std::mutex mutex;
    std::map<std::string, std::unique_ptr<GpuEntry>, std::less<>> entries;
    /// Null if the code has none.
    std::unique_ptr<GpuMemory> tables;
  };

  void refuseMissingFeatures(const Signature &signature) const;
  void refuseTooManyArguments(const Signature &signature) const;
  void loadModule(Precision precision);
  /// Null until it has been compiled.
  GpuEntry *findEntry(std::string_view name);
  void compileEntry(const std::string &name, Precision precision);
  GpuEntry &entry(const Signature &signature, std::string_view name);
  /// 0 unless the request is a product that should run in tiles.
  int64_t countTiles(const LaunchRequest &request) const;
  GpuEntries entriesFor(const LaunchRequest &request);

  GpuDevice &device;
  const Code code;
  const bool takesTurns = abi::mentions(code, abi::turnsMark);
  const bool hasTiles = abi::mentions(code, abi::tilesEntry);
  abi::SpirvNeeds needs;
  DevicePointer<Loaded> loaded;
  LaunchPace pace{code.hasLoops};
  LaunchPace tiledPace{true};
};

} // namespace kybos::detail

#endif // KYBOS_LIB_RUNTIME_DRIVERS_COMMON_GPUEXECUTABLE_H
