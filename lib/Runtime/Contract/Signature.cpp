#include "kybos/Runtime/Signature.h"

#include <array>

using namespace kybos;

size_t kybos::sizeOf(DType dtype) {
  constexpr std::array<size_t, 11> sizes{1, 1, 1, 4, 4, 8, 8, 4, 8, 2, 2};
  return sizes.at(static_cast<size_t>(dtype));
}

std::string_view kybos::toString(DType dtype) {
  constexpr std::array<std::string_view, 11> names{"bool", "i8",  "u8",  "i32",
                                                   "u32",  "i64", "u64", "f32",
                                                   "f64",  "i16", "u16"};
  return names.at(static_cast<size_t>(dtype));
}
