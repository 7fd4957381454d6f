#include "Host/Print.h"

#include <charconv>
#include <cmath>
#include <cstring>

namespace kybos::detail {

template <typename... Args>
static std::string toChars(Args... args) {
  // Room for the largest double with the most decimals.
  std::array<char, 512> text{};
  return {text.data(),
          std::to_chars(text.data(), text.data() + text.size(), args...).ptr};
}

std::string show(Scalar value, PrintField field) {
  if (field.style == 'u')
    return toChars(value.bits());
  if (field.style == 'x') {
    std::string digits = toChars(value.bits(), 16);
    return std::string(2 * sizeOf(value.dtype()) - digits.size(), '0') + digits;
  }
  // The sign of a NaN differs between processors.
  if (isFloat(value.dtype()) && std::isnan(value.as<double>()))
    return "nan";
  if (!field.style)
    return value.str();
  return toChars(value.as<double>(),
                 field.style == 'f' ? std::chars_format::fixed
                                    : std::chars_format::scientific,
                 field.decimals);
}

/// Shows the next elements as an array of this shape, and moves past them.
static std::string showElements(const std::byte *&next, DType dtype,
                                std::span<const int64_t> shape,
                                PrintField field) {
  if (shape.empty()) {
    uint64_t bits = 0;
    std::memcpy(&bits, next, sizeOf(dtype));
    next += sizeOf(dtype);
    return show(Scalar::fromBits(dtype, bits), field);
  }
  std::string text = "[";
  for (int64_t i = 0; i < shape.front(); ++i)
    text +=
        (i ? ", " : "") + showElements(next, dtype, shape.subspan(1), field);
  return text + "]";
}

std::string show(const HostObject &object, PrintField field) {
  if (const auto *device = std::get_if<Device>(&object))
    return device->filterString();
  if (const auto *queue = std::get_if<Queue>(&object))
    return queue->device().filterString();
  const auto &array = std::get<Array>(object);
  std::vector<std::byte> bytes(array.size() * sizeOf(array.dtype()));
  array.read(bytes);
  const std::byte *next = bytes.data();
  return showElements(next, array.dtype(), array.shape(), field);
}

} // namespace kybos::detail
