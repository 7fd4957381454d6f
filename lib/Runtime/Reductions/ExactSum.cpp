#include "kybos/Runtime/ExactSum.h"

#include "Reductions/Digits.h"
#include "Reductions/Moments.h"
#include "Support/Text.h"

#include <algorithm>
#include <functional>

using namespace kybos;
using namespace kybos::detail;

namespace {

constexpr Format sumFormat{"\x89KYSUM\r\n", 2, "sum"};

/// Version 2 adds the 16-bit types. Any other sum keeps the bytes that it had.
Format formatOf(DType dtype) {
  Format format = sumFormat;
  format.version = dtype <= DType::F64 ? 1 : 2;
  return format;
}

/// The digit of weight 1.
constexpr size_t units = -SumDigits::lowestExponent / digitBits;

} // namespace

void ExactSum::add(const void *values, size_t count, size_t stride) {
  addValues({finite, nullptr, nonFinite}, type, values, count, stride);
}

void ExactSum::add(Scalar value) { addScalar(*this, type, value); }

void ExactSum::addDigits(std::span<const int64_t> digits, int lowestExponent) {
  addEach(finite, digits, lowestExponent);
}

void ExactSum::merge(const ExactSum &other) {
  if (other.type != type)
    throw TypeError(concat("cannot merge a sum of ", toString(other.type),
                           " into one of ", toString(type)));
  addAll(finite, other.finite);
  nonFinite |= other.nonFinite;
}

double ExactSum::toDouble() const { return Moments::divide(*this, 1); }

Int128 ExactSum::toInteger() const {
  if (isFloat(type))
    throw TypeError(concat("a sum of ", toString(type), " is not an integer"));
  SumDigits number = carried(finite);
  UInt128 bits = 0;
  for (size_t i = 4; i-- > 0;)
    bits = bits << digitBits | number.digits[units + i];
  auto value = static_cast<Int128>(bits);
  int64_t signDigit = value < 0 ? digitMask : 0;
  for (size_t i = units + 4; i < number.digits.size(); ++i)
    if ((number.digits[i] & digitMask) != signDigit)
      throw OverflowError("the sum does not fit in 128 bits");
  return value;
}

std::string ExactSum::str() const {
  if (isFloat(type))
    return Scalar(toDouble()).str();
  Int128 value = toInteger();
  std::string text;
  for (UInt128 rest = value < 0 ? -UInt128(value) : UInt128(value);
       rest != 0 || text.empty(); rest /= 10)
    text += static_cast<char>('0' + rest % 10);
  if (value < 0)
    text += '-';
  std::ranges::reverse(text);
  return text;
}

std::vector<std::byte> ExactSum::serialize() const {
  ByteWriter writer;
  writer.put(type);
  writer.put(nonFinite);
  putDigits(writer, finite);
  return writer.seal(formatOf(type));
}

ExactSum ExactSum::parse(std::span<const std::byte> bytes) {
  ByteReader reader(sumFormat, bytes);
  ExactSum sum(reader.getEnum(DType::U16));
  reader.require(reader.version() == formatOf(sum.type).version,
                 "its type does not belong to its version");
  sum.nonFinite =
      reader.getEnum<uint8_t>(PlusInfinity | MinusInfinity | NotANumber);
  getDigits(reader, sum.finite);
  bool hasFraction = std::ranges::any_of(
      std::span(sum.finite.digits).first(units), std::identity());
  reader.require(isFloat(sum.type) || (!hasFraction && sum.nonFinite == 0),
                 "it is a sum of integers, but not whole");
  reader.finish();
  return sum;
}

bool ExactSum::operator==(const ExactSum &other) const {
  return type == other.type && nonFinite == other.nonFinite &&
         carried(finite).digits == carried(other.finite).digits;
}
