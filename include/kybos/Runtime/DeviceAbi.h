// How a GPU driver runs compiled kernels. Artifacts depend on all of it.
//
// A Code's image is one module:
//
//   vulkan-spirv   SPIR-V 1.5 for Vulkan 1.2, with shaderInt64 and
//                  bufferDeviceAddress. It uses no descriptor.
//   opencl-spirv   SPIR-V 1.0 with 64-bit addresses. It needs no build option.
//   cuda-ptx       PTX text, with no terminating zero.
//
// The module has the entry `kernelEntry` and, for each type among the kernel's
// results, the entry `sumEntry(dtype)`. An entry runs on a one-dimensional grid
// with no offset, in workgroups of `workgroupSize` (any size, on OpenCL). Round
// the grid up: a work item past the end does nothing.
//
// An entry's arguments are 64-bit words, some of which are memory:
//
//   Vulkan   memory is a buffer device address. The words arrive as in
//            `PushConstants`.
//   OpenCL   one kernel argument each: a buffer for memory, else a ulong.
//   CUDA     one 64-bit kernel parameter each; memory is a device address.

#ifndef KYBOS_RUNTIME_DEVICEABI_H
#define KYBOS_RUNTIME_DEVICEABI_H

#include "kybos/Runtime/Artifact.h"
#include "kybos/Runtime/ExactSum.h"
#include "kybos/Runtime/KernelAbi.h"

namespace kybos::abi {

inline constexpr std::string_view vulkanTarget = "vulkan-spirv";
inline constexpr std::string_view openClTarget = "opencl-spirv";
inline constexpr std::string_view cudaTarget = "cuda-ptx";

inline constexpr uint32_t workgroupSize = 256;
/// The most items in one dispatch. Every Vulkan device has such a grid.
inline constexpr int64_t maxDispatchItems = int64_t{65535} * workgroupSize;

/// The 128 bytes that every Vulkan device offers.
struct PushConstants {
  std::array<uint64_t, 15> firstArguments{};
  /// The address of the other arguments, if the entry has more.
  uint64_t rest = 0;
};

// Kernels.

inline constexpr std::string_view kernelEntry = "kybos_kernel";

/// The arguments of `kernelEntry`. Work item w < count runs item first + w.
enum KernelArgument : uint8_t {
  /// Memory that starts with a `Report`.
  ReportArgument,
  /// Memory that holds `spirvTables`. PTX has its own tables, and ignores it.
  TablesArgument,
  FirstArgument,
  CountArgument,
  /// The slots of KernelAbi.h start here.
  SlotArguments
};

/// Whether each argument of `kernelEntry` is memory.
std::vector<bool> memoryArguments(const Signature &signature);

/// All zero before a dispatch, and afterwards unless an item failed. A failing
/// item takes the atomic maximum of each word with
///
///   (maxDispatchItems - w) << 8 | one byte of its site or details
///
/// so the lowest item wins every word, with no lock and no 64-bit atomic.
/// Dispatches that run without a look at the report in between need one each.
struct Report {
  std::array<uint32_t, 4> site{};
  std::array<std::array<uint32_t, 8>, 2> details{};
};

/// What a dispatch that started at item `first` reported.
Failure readReport(const Report &report, int64_t first);

/// Code whose image holds this text can take turns. A driver need not use that.
inline constexpr std::string_view turnsMark = "kybos.turns";

/// Dispatches that take turns share one report, and none of them does anything
/// after an earlier one has failed. So the host need not look in between. A
/// turn is the high half of `CountArgument`, and counts down to 1. With a turn
/// of 0, the code touches only the plain `Report`.
struct SharedReport {
  Report report;
  /// The turn that failed, or 0.
  uint32_t failedTurn = 0;
  uint32_t padding = 0;
};

/// Whether the image holds a mark, or the name of an entry.
bool mentions(const Code &code, std::string_view text);

/// A device may cut all loops short once the work items that share a vector
/// have made too many iterations in all. So Vulkan code with a loop ends with
/// one more, of known length; an item that sees it cut short reports this site,
/// whatever else it found. The item may still fit if it is dispatched alone,
/// which is safe unless the kernel writes a parameter.
inline constexpr int64_t loopLimitSite = -1;

// Matrix products.

/// A product's module may have this entry too. It takes the arguments of
/// `kernelEntry`, checks no index, and must run as whole workgroups. Each of
/// those computes one tile of the result, in row-major order.
inline constexpr std::string_view tilesEntry = "kybos_tiles";
/// The rows and the columns of a tile.
inline constexpr int64_t tileSide = 64;

// Sums and means.
//
// The kernel stores a piece of its results in scratch memory on the device, as
// for a map. A sum entry then adds them to totals on the device: each work item
// adds many values to private digits, and those to the totals, atomically.

std::string sumEntry(DType dtype);

/// The arguments of a sum entry. Only the first two are memory.
enum SumArgument : uint8_t {
  /// `copies` times `columns` totals of `Digits::words()` int64_t each.
  TotalsArgument,
  /// `valueCount` values, in rows of `columns`.
  ValuesArgument,
  ValueCountArgument,
  ColumnsArgument,
  /// A multiple of `columns`. Work item w adds the values w, w + workItems, ...
  /// to total w % (copies * columns).
  WorkItemsArgument,
  CopiesArgument,
  /// 1 to add the squares too, else 0.
  SquaresArgument,
  SumArgumentCount
};

/// One total: the digits of the sum, those of the squares, then counts of
/// +infinity, -infinity and NaN. Digit i has the weight 2^(32 i) times
/// 2^lowestExponent, or times its square.
struct Digits {
  int lowestExponent;
  unsigned sum;
  unsigned squares;

  constexpr unsigned words() const { return sum + squares + 3; }
};

constexpr Digits digitsOf(DType dtype) {
  if (dtype == DType::F32)
    return {-149, 9, 18};
  return dtype == DType::F64 ? Digits{-1074, 66, 132} : Digits{0, 2, 4};
}

/// All that a driver needs to reduce one result of a kernel.
class Reduction {
public:
  /// Totals start as zeros, and must be merged before they hold more rows.
  static constexpr int64_t maxRows = int64_t{1} << 30;

  Reduction(const Result &result, bool withSquares);

  std::string entry() const { return sumEntry(dtype); }
  size_t totalsBytes() const;
  /// The arguments that add the first `rows` rows of `values`, at most
  /// `maxDispatchItems`. `WorkItemsArgument` is the size of the grid.
  std::array<uint64_t, SumArgumentCount>
  arguments(uint64_t totals, uint64_t values, int64_t rows) const;

  /// Adds totals that hold `rows` rows to one accumulator for each column.
  void merge(std::span<const int64_t> totals, std::span<ExactSum> sums) const;
  void merge(std::span<const int64_t> totals, int64_t rows,
             std::span<Estimate> means) const;

private:
  std::vector<int64_t> addCopies(std::span<const int64_t> totals,
                                 size_t column) const;

  DType dtype;
  size_t columns;
  size_t copies;
  bool withSquares;
};

// SPIR-V modules. These throw ArtifactError if the image is not one.

/// What a driver must refuse by name if its device lacks it. No module needs
/// 64-bit atomics: such an add is two 32-bit adds and a carry.
struct SpirvNeeds {
  /// shaderFloat64, or cl_khr_fp64.
  bool f64 = false;
  /// Vulkan's shaderInt8 and storageBuffer8BitAccess.
  bool int8 = false;
  bool storage8 = false;
  /// How deep Vulkan code nests its branches and loops.
  unsigned nesting = 0;
  /// Whether `kernelEntry` has a loop.
  bool loops = false;
  /// Vulkan's shaderInt16 and storageBuffer16BitAccess.
  bool int16 = false;
  bool storage16 = false;
};

/// The id of a VkBool32 specialization constant that starts as true. False
/// removes the detours round the faults of some devices' compilers, which
/// docs/gpu-code.md lists.
inline constexpr uint32_t detoursConstant = 0;

SpirvNeeds spirvNeeds(const Code &code);

/// An OpString by which a module says that it reads `Code::tables`.
inline constexpr std::string_view spirvTablesMark = "kybos.tables";

/// The kernel's constant tables, often none. A SPIR-V constant is too small for
/// some, and a driver may copy it for each work item, so they are in
/// `code.tables`. An image from an artifact of version 1 holds them itself, in
/// its OpString instructions as eight hexadecimal digits a word.
std::vector<uint32_t> spirvTables(const Code &code);

/// What VkPhysicalDeviceFloatControlsProperties offers for one width.
struct FloatControls {
  bool roundsToNearest = false;
  bool preservesSpecials = false;
  bool preservesSubnormals = false;
};

/// A Vulkan module as compiled requests no float control. This gives its words
/// with these requested for each entry. Request all that the device
/// offers for an exact kernel, and none for a fast one.
std::vector<uint32_t> withFloatControls(const Code &code, FloatControls f32,
                                        FloatControls f64);

/// The same for a device that ties the controls of f16 to those of other
/// widths.
struct FloatControlsByWidth {
  FloatControls f16;
  FloatControls f32;
  FloatControls f64;
};
std::vector<uint32_t> withFloatControls(const Code &code,
                                        const FloatControlsByWidth &controls);

/// OpenCL code whose entries claim to use vectors already, so that a driver for
/// a CPU does not vectorise them.
std::vector<uint32_t> withVectorHints(const Code &code);

// For drivers outside Kybos, the figures of the one device that is known to
// need all this care. docs/gpu-drivers.md describes it.

/// The iterations after which it cuts loops short.
inline constexpr int64_t lavapipeLoopLimit = 65535;
/// It ignores branches that nest more than 80 deep. This leaves room for those
/// that it adds itself.
inline constexpr unsigned lavapipeNestingLimit = 72;
inline constexpr uint32_t isLavapipeConstant = detoursConstant;

} // namespace kybos::abi

#endif // KYBOS_RUNTIME_DEVICEABI_H
