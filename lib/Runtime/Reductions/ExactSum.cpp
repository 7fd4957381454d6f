#include "kybos/Runtime/ExactSum.h"

#include "Contract/Dispatch.h"
#include "Reductions/Blocks.h"
#include "Reductions/Natural.h"
#include "Support/Bytes.h"
#include "Support/Text.h"

#include <algorithm>
#include <functional>
#include <limits>

using namespace kybos;
using namespace kybos::detail;

namespace {

constexpr Format sumFormat{"\x89KYSUM\r\n", 2, "sum"};
constexpr Format estimateFormat{"\x89KYEST\r\n", 1, "estimate"};

/// Version 2 adds the 16-bit types. Any other sum keeps the bytes that it had.
Format formatOf(DType dtype) {
  Format format = sumFormat;
  format.version = dtype <= DType::F64 ? 1 : 2;
  return format;
}

/// The digit of weight 1.
constexpr size_t units = -SumDigits::lowestExponent / digitBits;

constexpr double notANumber = std::numeric_limits<double>::quiet_NaN();
constexpr double infinity = std::numeric_limits<double>::infinity();

double divide(const SumDigits &finite, uint8_t nonFinite, uint64_t divisor) {
  if (nonFinite != 0)
    return nonFinite == PlusInfinity    ? infinity
           : nonFinite == MinusInfinity ? -infinity
                                        : notANumber;
  bool isNegative = false;
  double magnitude =
      Natural::magnitudeOf(finite, isNegative).dividedBy({divisor}).toDouble();
  return isNegative ? -magnitude : magnitude;
}

template <typename Accumulator>
void addScalar(Accumulator &accumulator, DType dtype, Scalar scalar) {
  dispatch(dtype, [&]<typename T>(T) {
    T value = scalar.as<T>();
    accumulator.add(&value, 1);
  });
}

template <typename Digits>
void addEach(Digits &number, std::span<const int64_t> digits, int exponent) {
  // The highest digit spills into two more.
  int64_t place = int64_t{exponent} - Digits::lowestExponent;
  if (place < 0 ||
      place / digitBits + std::ssize(digits) + 2 > std::ssize(number.digits))
    throw OverflowError("the digits do not fit in an exact sum");
  for (int64_t digit : digits) {
    addScaled(number, digit, exponent);
    exponent += digitBits;
  }
}

/// Two's complement, lowest digit first.
template <typename Digits>
void putDigits(ByteWriter &writer, const Digits &number) {
  for (int64_t digit : carried(number).digits)
    writer.put(static_cast<uint32_t>(digit));
}

template <typename Digits>
void getDigits(ByteReader &reader, Digits &number) {
  for (int64_t &digit : number.digits)
    digit = reader.get<uint32_t>();
  int64_t &sign = number.digits.back();
  sign = static_cast<int32_t>(sign);
  // Merging needs the room that no 2^63 values can fill.
  reader.require(sign == 0 || sign == -1, "it is larger than any sum");
}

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

double ExactSum::toDouble() const { return divide(finite, nonFinite, 1); }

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

static int64_t addCounts(int64_t count, uint64_t more) {
  if (__builtin_add_overflow(count, more, &count))
    throw OverflowError("an estimate holds fewer than 2^63 values");
  return count;
}

Estimate Estimate::fromDigits(const ExactSum &sum, int64_t count,
                              std::span<const int64_t> squares,
                              int lowestExponent) {
  Estimate estimate;
  estimate.total = sum;
  estimate.items = count;
  addEach(estimate.squares, squares, lowestExponent);
  return estimate;
}

void Estimate::add(const void *values, size_t count, size_t stride) {
  items = addCounts(items, count);
  addValues({total.finite, &squares, total.nonFinite}, total.type, values,
            count, stride);
}

void Estimate::add(Scalar value) { addScalar(*this, total.type, value); }

void Estimate::merge(const Estimate &other) {
  int64_t merged = addCounts(items, other.items);
  total.merge(other.total);
  addAll(squares, other.squares);
  items = merged;
}

double Estimate::value() const {
  return items == 0 ? notANumber : divide(total.finite, total.nonFinite, items);
}

double Estimate::standardError() const {
  if (items < 2 || total.nonFinite != 0)
    return notANumber;
  auto count = static_cast<uint64_t>(items);
  bool isNegative = false;
  Natural sum = Natural::magnitudeOf(total.finite, isNegative);
  Natural spread =
      Natural(count) * Natural::magnitudeOf(squares, isNegative) - sum * sum;
  return spread.dividedBy({count, count, count - 1}).squareRoot();
}

std::vector<std::byte> Estimate::serialize() const {
  ByteWriter writer;
  writer.putBytes(total.serialize());
  writer.put(items);
  putDigits(writer, squares);
  return writer.seal(estimateFormat);
}

Estimate Estimate::parse(std::span<const std::byte> bytes) {
  ByteReader reader(estimateFormat, bytes);
  Estimate estimate;
  estimate.total = ExactSum::parse(reader.getBytes());
  estimate.items = reader.get<int64_t>();
  reader.require(estimate.items >= 0, "its count is negative");
  getDigits(reader, estimate.squares);
  reader.finish();
  return estimate;
}

bool Estimate::operator==(const Estimate &other) const {
  return items == other.items && total == other.total &&
         carried(squares).digits == carried(other.squares).digits;
}
