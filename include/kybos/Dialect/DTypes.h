#ifndef KYBOS_DIALECT_DTYPES_H
#define KYBOS_DIALECT_DTYPES_H

#include "kybos/Runtime/Signature.h"
#include "mlir/IR/TypeUtilities.h"

namespace kybos::ir {

/// The runtime's name for a scalar type, or for an array's element type.
inline DType toDType(mlir::Type type, bool isUnsigned = false) {
  mlir::Type element = mlir::getElementTypeOrSelf(type);
  if (element.isF16() || element.isBF16())
    return element.isF16() ? DType::F16 : DType::BF16;
  if (mlir::isa<mlir::FloatType>(element))
    return element.isF32() ? DType::F32 : DType::F64;
  switch (element.getIntOrFloatBitWidth()) {
  case 1:
    return DType::Bool;
  case 8:
    return isUnsigned ? DType::U8 : DType::I8;
  case 16:
    return isUnsigned ? DType::U16 : DType::I16;
  case 32:
    return isUnsigned ? DType::U32 : DType::I32;
  default:
    return isUnsigned ? DType::U64 : DType::I64;
  }
}

} // namespace kybos::ir

#endif // KYBOS_DIALECT_DTYPES_H
