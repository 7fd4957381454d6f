// How a compiled host program calls the runtime. Artifacts depend on all of it.

#ifndef KYBOS_RUNTIME_HOSTABI_H
#define KYBOS_RUNTIME_HOSTABI_H

#include <cstdint>

namespace kybos::abi {

/// Each call reads its operands from an array of words and writes its results
/// over them. A scalar is its zero-extended bits, a text is an address and a
/// length, and any other object is a counted handle, 0 if it is left out.
enum class HostCall : uint32_t {
  Fail,            ///< detail, detail
  Retain,          ///< handle
  Release,         ///< handle
  SelectDevice,    ///< text -> device
  CountDevices,    ///< text, empty for no type -> count
  CreateQueue,     ///< device -> queue
  CurrentQueue,    ///< -> queue
  EnterScope,      ///< device or queue
  ExitScope,       ///<
  Wait,            ///< event or queue
  Allocate,        ///< queue, dtype, rank, extents... -> buffer
  Copy,            ///< source, target
  Extent,          ///< buffer, axis -> extent
  Load,            ///< buffer, indices... -> scalar
  Store,           ///< scalar, buffer, indices...
  Launch,          ///< kernel's name, queue, generator, first, count, args...
  Map,             ///< as Launch -> buffers...
  Sum,             ///< as Launch -> sums...
  Mean,            ///< as Launch -> (mean, standard error)...
  CreateGenerator, ///< seed, stream -> generator
  Fill, ///< kernel's name, distribution, queue, generator, buffer, n, args...
  PrintText,   ///< text
  PrintScalar, ///< style, decimals, dtype, scalar
  PrintObject, ///< style, decimals, handle
  EndLine,     ///< writes what was printed, so that no line is half shown
  Matmul,      ///< queue, left, right, out, is fast, transposes left, right
  CreateTally, ///< has batches, batches, rank, extents... -> tally
  ReadTally,   ///< tally, 0 for totals or 1 for means or 2 for errors, rank,
               ///< extents or -1... -> buffer
  CreateBank,  ///< n, (dtype, name)... -> bank
  ReadBank,    ///< bank, field -> buffer
  CreateWithEngine, ///< seed, stream, engine, replicates -> generator
};

struct HostFrame {
  /// Gives 0 if the call failed, and the program must then return. The site is
  /// an index into the code's failure sites.
  uint32_t (*call)(HostFrame *frame, HostCall call, uint32_t site,
                   uint64_t *words);
  /// One scalar for each parameter of `@main`.
  const uint64_t *arguments;
};

using HostEntry = void (*)(HostFrame *);

} // namespace kybos::abi

#endif // KYBOS_RUNTIME_HOSTABI_H
