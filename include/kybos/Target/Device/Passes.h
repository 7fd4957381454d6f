// The passes of the GPU targets. Passes.td describes each.

#ifndef KYBOS_TARGET_DEVICE_PASSES_H
#define KYBOS_TARGET_DEVICE_PASSES_H

#include "kybos/Transforms/Passes.h"

namespace kybos::ir {

#define GEN_PASS_DECL
#include "kybos/Target/Device/Passes.h.inc"

#define GEN_PASS_REGISTRATION
#include "kybos/Target/Device/Passes.h.inc"

/// The words of a module's tables, as a dense array of i32.
inline constexpr llvm::StringLiteral tablesAttrName = "kybos.tables";

/// Marks the entry that computes a product in tiles.
inline constexpr llvm::StringLiteral tilesAttrName = "kybos.tiles";

struct DeviceOptions {
  /// For a device whose division and square root are only estimates.
  bool correctsDivision = false;
  /// For a device that may cut loops short.
  bool guardsLoops = false;
  /// These need workgroups of abi::workgroupSize, with 16 KiB and 27 KiB of
  /// shared memory.
  bool tilesProducts = false;
  bool mergesInWorkgroups = false;
};

/// From a portable kernel to the entries of DeviceAbi.h, the kernel's first.
///
/// Each is a function marked `kybos.entry`. It takes its work item as an i32,
/// then a flat memref for each memory argument and an i64 for each other. It
/// holds scalar `arith` ops, `math.sqrt`, `scf.if`, `scf.while`,
/// `kybos.lookup`, local arrays at its start, loads, stores, and relaxed
/// atomics. With the options for them, it may also hold arrays that a workgroup
/// shares, and barriers.
void addDevicePasses(mlir::OpPassManager &passes, DeviceOptions options);

} // namespace kybos::ir

#endif // KYBOS_TARGET_DEVICE_PASSES_H
