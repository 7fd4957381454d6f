#include "Drivers/Common/GpuExecutable.h"

#include "Drivers/Common/GpuTurns.h"
#include "Launches/Modes.h"
#include "Launches/Request.h"
#include "Products/WholeProduct.h"
#include "Support/Text.h"

using namespace kybos;
using namespace kybos::detail;

/// A smaller side would leave most of each tile empty.
static constexpr int64_t smallestTiledSide = 16;

GpuExecutable::GpuExecutable(GpuDevice &device, Code code)
    : device(device), code(std::move(code)),
      loaded(device.own<Loaded>(device)) {
  if (device.description().spirv)
    needs = abi::spirvNeeds(this->code);
}

GpuExecutable::Loaded::~Loaded() {
  if (!module)
    return;
  entries.clear();
  device.discard(std::move(module));
}

void GpuExecutable::refuseMissingFeatures(const Signature &signature) const {
  const GpuDescription &facts = device.description();
  auto require = [&](bool isUsed, std::string_view what,
                     std::string_view missing) {
    if (isUsed && !missing.empty())
      throw DeviceError(concat("kernel `", signature.name, "` uses ", what,
                               ", but ", device.title(), " lacks ", missing));
  };
  MissingSpirvFeatures missing = facts.spirv.value_or(MissingSpirvFeatures());
  require(needs.f64, "f64", missing.f64);
  require(needs.int8, "8-bit integers", missing.int8);
  require(needs.storage8, "arrays of bool, i8 or u8", missing.storage8);
  require(needs.int16, "16-bit integers", missing.int16);
  require(needs.storage16, "arrays of i16 or u16", missing.storage16);
  if (auto limit = facts.quirks.nestingLimit; limit && needs.nesting > *limit)
    throw DeviceError(concat("kernel `", signature.name,
                             "` nests its branches and loops ", needs.nesting,
                             " deep, but the limit on ", device.title(), " is ",
                             *limit));
}

void GpuExecutable::refuseTooManyArguments(const Signature &signature) const {
  size_t bytes = abi::memoryArguments(signature).size() * sizeof(uint64_t);
  if (uint64_t limit = device.description().maxArgumentBytes; bytes > limit)
    throw DeviceError(concat(
        "the arguments of kernel `", signature.name, "` take ", bytes,
        " bytes, but the limit on ", device.title(), " is ", limit,
        "\neach number takes 8 bytes, so pass many of them in one array"));
}

void GpuExecutable::loadModule(Precision precision) {
  if (device.description().spirv)
    if (std::vector<uint32_t> words = abi::spirvTables(code); !words.empty()) {
      std::span<const std::byte> bytes = std::as_bytes(std::span(words));
      loaded->tables = device.allocate(bytes.size());
      loaded->tables->write(0, bytes);
    }
  loaded->module = device.context().load(code, precision);
}

GpuEntry *GpuExecutable::findEntry(std::string_view name) {
  VendorCalls calls(device.backend());
  std::lock_guard lock(loaded->mutex);
  auto found = loaded->entries.find(name);
  return found == loaded->entries.end() ? nullptr : found->second.get();
}

void GpuExecutable::compileEntry(const std::string &name, Precision precision) {
  VendorCalls calls(device.backend());
  std::lock_guard compiling(loaded->compiling);
  if (findEntry(name))
    return;
  std::unique_ptr<GpuEntry> made = device.trimmingIfNeeded([&] {
    if (!loaded->module)
      loadModule(precision);
    return loaded->module->makeEntry(name);
  });
  std::lock_guard lock(loaded->mutex);
  loaded->entries.emplace(name, std::move(made));
}

GpuEntry &GpuExecutable::entry(const Signature &signature,
                               std::string_view name) {
  if (GpuEntry *known = findEntry(name))
    return *known;
  refuseMissingFeatures(signature);
  refuseTooManyArguments(signature);
  // A vendor's compiler may take minutes.
  callOrAbandon([self = shared_from_this(), name = std::string(name),
                 precision = signature.precision] {
    self->compileEntry(name, precision);
  });
  return *findEntry(name);
}

int64_t GpuExecutable::countTiles(const LaunchRequest &request) const {
  if (!hasTiles || !isWholeProduct(request))
    return 0;
  const Shape &out = std::get<Array>(request.arguments[2]).shape();
  auto along = [](int64_t extent) {
    return extent < smallestTiledSide ? 0 : (extent - 1) / abi::tileSide + 1;
  };
  return out[0] * along(out[1]) * along(out[2]);
}

GpuEntries GpuExecutable::entriesFor(const LaunchRequest &request) {
  const Signature &signature = request.kernel.signature();
  bool isTiled = countTiles(request) != 0;
  GpuEntries entries{
      entry(signature, isTiled ? abi::tilesEntry : abi::kernelEntry)};
  entries.tables = loaded->tables.get();
  entries.mayBeCutShort =
      !isTiled && device.description().quirks.loopLimit && needs.loops;
  entries.mayFail = !isTiled && (!code.sites.empty() || needs.loops);
  entries.hasLoops = code.hasLoops;
  for (const Result &result : signature.results)
    if (reducesResults(request.mode) && result.length > abi::maxDispatchItems)
      throw DeviceError(concat("kernel `", signature.name,
                               "` returns a row of ", *result.length,
                               " values, but the limit for a ",
                               "sum on a GPU is ", abi::maxDispatchItems));
  for (const auto &accumulator : makeAccumulators(request)) {
    std::string name = accumulator->layout().entry;
    entries.accumulators.push_back(name.empty() ? nullptr
                                                : &entry(signature, name));
  }
  return entries;
}

void GpuExecutable::check(const LaunchRequest &request) { entriesFor(request); }

GpuExecutable::Job GpuExecutable::prepare(const Launch &launch) {
  int64_t tiles = countTiles(launch);
  Job job{launch, entriesFor(launch), tiles == 0 ? pace : tiledPace};
  if (tiles != 0)
    job.launch.items = tiles * abi::workgroupSize;
  job.canTakeTurn = takesTurns && !job.entries.mayBeCutShort &&
                    job.launch.items.count > 0 &&
                    job.launch.items.count <= abi::maxDispatchItems;
  return job;
}

void GpuExecutable::run(const Launch &launch) {
  if (runWithLaunchesBehind(device, launch))
    return;
  Job job = prepare(launch);
  // A small first chunk shows how large the journals must be.
  ChunkPacer pacer(device.description().saturatingItems,
                   launch.staging ? 0
                                  : job.pace.forecast(job.launch).firstChunk);
  auto started = std::chrono::steady_clock::now();
  abi::Failure failure = runOnGpu(device, job.entries, job.launch, pacer);
  if (failure.item != abi::noFailure)
    raise(launch, failure);
  if (launch.control->stopAt != 0 && job.launch.items.count > 0)
    job.pace.record(job.launch, std::chrono::steady_clock::now() - started);
}

void GpuExecutable::raise(const Launch &launch,
                          const abi::Failure &failure) const {
  const DriverQuirks &quirks = device.description().quirks;
  if (quirks.loopLimit && failure.site == abi::loopLimitSite)
    throw DeviceError(concat(
        "kernel `", launch.kernel.name(), "` loops too long for ",
        device.title(), ", in item ", failure.item, ": ", quirks.driver,
        "'s limit is ", *quirks.loopLimit,
        " iterations for each item, over all its loops",
        "\nrun it on another device, or split the work among more items"));
  raiseFailure(launch, code.sites, failure);
}
