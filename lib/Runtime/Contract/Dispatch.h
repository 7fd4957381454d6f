// From a DType to its C++ type.

#ifndef KYBOS_LIB_RUNTIME_CONTRACT_DISPATCH_H
#define KYBOS_LIB_RUNTIME_CONTRACT_DISPATCH_H

#include "kybos/Runtime/Error.h"

namespace kybos::detail {

/// Calls `function` with a zero of the type.
template <typename Function>
[[gnu::always_inline]] inline auto dispatch(DType dtype, Function function) {
  switch (dtype) {
  case DType::Bool:
    return function(bool{});
  case DType::I8:
    return function(int8_t{});
  case DType::U8:
    return function(uint8_t{});
  case DType::I16:
    return function(int16_t{});
  case DType::U16:
    return function(uint16_t{});
  case DType::I32:
    return function(int32_t{});
  case DType::U32:
    return function(uint32_t{});
  case DType::I64:
    return function(int64_t{});
  case DType::U64:
    return function(uint64_t{});
  case DType::F32:
    return function(float{});
  case DType::F64:
    return function(double{});
  case DType::F16:
  case DType::BF16:
    throw TypeError(std::string(toString(dtype)) +
                    " is only for storage; convert it to f32");
  }
  throw TypeError("no such element type");
}

} // namespace kybos::detail

#endif // KYBOS_LIB_RUNTIME_CONTRACT_DISPATCH_H
