#include "kybos/Runtime/Signature.h"

#include "Support/Text.h"
#include "kybos/Runtime/Exceptions.h"

#include <algorithm>
#include <array>

using namespace kybos;

static constexpr std::array<std::string_view, 3> engineNames{"philox", "sfc64",
                                                             "sobol"};

size_t kybos::sizeOf(DType dtype) {
  constexpr std::array<size_t, 13> sizes{1, 1, 1, 4, 4, 8, 8, 4, 8, 2, 2, 2, 2};
  return sizes.at(static_cast<size_t>(dtype));
}

std::string_view kybos::toString(DType dtype) {
  constexpr std::array<std::string_view, 13> names{
      "bool", "i8",  "u8",  "i32", "u32", "i64", "u64",
      "f32",  "f64", "i16", "u16", "f16", "bf16"};
  return names.at(static_cast<size_t>(dtype));
}

std::string_view kybos::toString(Engine engine) {
  return engineNames.at(static_cast<size_t>(engine));
}

Engine kybos::parseEngine(std::string_view name) {
  const auto *found = std::ranges::find(engineNames, name);
  if (found == engineNames.end())
    throw ValueError(detail::concat("there is no engine `", name,
                                    "`; the engines are ",
                                    detail::join(engineNames)));
  return static_cast<Engine>(found - engineNames.begin());
}
