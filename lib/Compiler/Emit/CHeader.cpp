// Names from the source appear only as identifiers or inside comments, and
// always escaped, so that none can be a keyword or a macro, or end a comment.

#include "CInterface.h"

#include "llvm/ADT/StringExtras.h"

using namespace mlir;

namespace kybos::ir {

static constexpr const char *opening =
    R"(/* Written by `kybos compile --emit header`.

   Each function runs a kernel on the items from `first` to `first + count - 1`,
   on the calling thread, with the bits of the first launch that uses
   Generator(seed). Any threads may call at once. Arrays are contiguous and
   row-major, and results start with that of item `first`.

   A function returns 0, or returns 1 and fills in `failure` unless it is null.
   After a failure, only the items below the failing one have results. */

#include <stdbool.h>
#include <stdint.h>

#ifndef KYBOS_FAILURE_DEFINED
#define KYBOS_FAILURE_DEFINED
typedef struct KybosFailure {
  /* The lowest item that failed, or -1 if the arguments were refused. */
  int64_t item;
  /* The values of the `{}` in the message, in which `{{` and `}}` are braces. */
  int64_t details[2];
  /* These strings are constants. */
  const char *message;
  const char *file;
  uint32_t line;
  uint32_t column;
} KybosFailure;
#endif

#ifdef __cplusplus
extern "C" {
#endif
)";

static constexpr const char *closing = R"(
#ifdef __cplusplus
}
#endif
)";

static std::string toCType(DType dtype) {
  if (dtype == DType::Bool)
    return "bool";
  if (dtype == DType::F32 || dtype == DType::F64)
    return dtype == DType::F32 ? "float" : "double";
  return (toString(dtype).starts_with('i') ? "int" : "uint") +
         std::to_string(8 * sizeOf(dtype)) + "_t";
}

static std::string describeShape(ArrayRef<int64_t> shape) {
  std::string text;
  for (int64_t extent : shape)
    text += extent == dynamicExtent ? "[]" : "[" + std::to_string(extent) + "]";
  return text;
}

static std::string declare(const Signature &kernel) {
  SmallVector<std::string> list;
  auto add = [&](const std::string &type, const std::string &comment) {
    list.push_back(type + " /* " + comment + " */");
  };
  add("int64_t", "first");
  add("int64_t", "count");
  if (kernel.takesRng)
    add("uint64_t", "seed");
  for (const Parameter &parameter : kernel.parameters) {
    std::string name = toIdentifierPart(parameter.name);
    std::string type = toCType(parameter.dtype);
    if (parameter.isArray)
      type = (parameter.isWritten ? "" : "const ") + type + " *";
    add(type, name + describeShape(parameter.shape));
    for (auto [axis, extent] : llvm::enumerate(parameter.shape))
      if (extent == dynamicExtent)
        add("int64_t", "extent " + std::to_string(axis) + " of " + name);
  }
  for (auto [number, result] : llvm::enumerate(kernel.results))
    add(toCType(result.dtype) + " *", "result" + std::to_string(number) +
                                          "[count]" +
                                          describeShape(result.shape()));
  add("KybosFailure *", "failure");
  return "\nint " + getCName(kernel) + "(\n    " + llvm::join(list, ",\n    ") +
         ");\n";
}

std::string writeCHeader(ArrayRef<Signature> kernels) {
  std::string header = opening;
  for (const Signature &kernel : kernels)
    header += declare(kernel);
  return header + closing;
}

} // namespace kybos::ir
