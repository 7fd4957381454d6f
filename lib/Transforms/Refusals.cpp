#include "Refusals.h"

#include "kybos/Dialect/Dialect.h"

using namespace mlir;

static constexpr StringLiteral vectorReason =
    "Kybos makes each device's vectors itself, from neighbouring items; write "
    "the scalar code of one item";
static constexpr StringLiteral addressReason =
    "an array has no address that is the same on every device; index it, or "
    "take a 'memref.subview'";
static constexpr StringLiteral targetReason =
    "it is below the level at which Kybos checks indices and fixes roundings; "
    "give it the IR from before the conversion to a target's dialect";

namespace {
struct Refusal {
  /// The start of an op's name. The first that matches counts.
  StringLiteral prefix;
  StringLiteral reason;
};
} // namespace

static constexpr Refusal refusals[] = {
    {"affine.vector_", vectorReason},
    {"vector.", vectorReason},
    {"arith.scaling_", "no device has its small floats; convert to f32 and "
                       "multiply by the scale"},
    {"memref.extract_", addressReason},
    {"memref.dma_", "Kybos moves a device's memory itself; use 'memref.copy'"},
    {"memref.memory_space_cast",
     "Kybos places each array itself; leave memory spaces out"},
    {"memref.view", "an array's elements keep one type; allocate that type, or "
                    "use 'arith.bitcast' on an element"},
    {"memref.realloc", "an array keeps its size; allocate another and "
                       "'memref.copy' into a subview of it"},
    {"memref.generic_atomic_rmw",
     "its result depends on the order of the items; use 'memref.atomic_rmw "
     "addi', 'scf.reduce' or 'kybos.sum'"},
    {"memref.distinct_objects",
     "Kybos takes no hints about aliases; use its operands directly"},
    {"bufferization.",
     "Kybos frees buffers itself; give it the IR from before "
     "the deallocation passes, and 'memref.copy' for a clone"},
    {"linalg.winograd_", "it rounds otherwise than the convolution; use "
                         "'linalg.conv_2d_nhwc_fhwc'"},
    {"llvm.", targetReason},
    {"gpu.",
     "Kybos maps items to a device's threads itself; write 'scf.forall' "
     "or a 'kybos.kernel'"},
    {"nvvm.", targetReason},
    {"spirv.", targetReason},
    {"func.call_indirect", "every call is inlined; use 'func.call'"},
    {"", "Kybos has no definition of it that every device follows; write it "
         "with the ops of docs/mlir.md, or run all of --kybos-prepare if it is "
         "one of them"}};

LogicalResult kybos::ir::refuse(Operation *op) {
  StringRef name = op->getName().getStringRef();
  const Refusal *refusal = llvm::find_if(refusals, [&](const Refusal &each) {
    return name.starts_with(each.prefix);
  });
  return op->emitError("'") << name << "' is refused: " << refusal->reason;
}

static StringRef findReason(Type type) {
  if (isa<VectorType>(type))
    return vectorReason;
  if (isa<TensorType>(type))
    return "only the ops of 'tensor', 'linalg' and 'bufferization' can read a "
           "tensor; use 'tensor.extract', or a memref";
  if (isa<UnrankedMemRefType>(type))
    return "each index is checked against its axis; give the array a rank";
  if (auto array = dyn_cast<MemRefType>(type)) {
    if (array.getMemorySpace())
      return "Kybos places each array itself; leave the memory space out";
    if (array.getRank() > kybos::ir::maxArrayRank)
      return "an array has at most 8 axes; join some with "
             "'memref.collapse_shape'";
    if (!array.getLayout().isIdentity())
      return "only a view has a layout; run all of --kybos-prepare";
    return findReason(array.getElementType());
  }
  if (isa<FloatType>(type))
    return "only f32 and f64 round alike on every device; compute in f32";
  if (isa<IntegerType>(type))
    return "an integer is signless, with 1, 8, 16, 32 or 64 bits; use the next "
           "wider, and ops such as 'arith.divui' for the sign";
  if (isa<ComplexType>(type))
    return "it has no fixed order of roundings; keep the two parts as floats";
  if (type.getDialect().getNamespace() == "llvm")
    return addressReason;
  return "a value is a scalar, an array or one of the 'kybos' types; pass its "
         "parts one by one";
}

LogicalResult kybos::ir::refuse(Operation *op, Type type) {
  return op->emitError("the type ")
         << type << " is refused: " << findReason(type);
}
