// Python's format specification mini-language, for numbers.

#include "kybos/Runtime/Formatting.h"

#include "Support/Text.h"
#include "kybos/Process/FloatModes.h"
#include "kybos/Runtime/Exceptions.h"

#include <algorithm>
#include <cmath>

using namespace kybos;
using namespace kybos::detail;

namespace {

constexpr unsigned maxWidth = 1000;

bool isOneOf(char letter, std::string_view letters) {
  return letters.find(letter) != letters.npos;
}

/// [[fill]align][sign][z][#][0][width][grouping][.precision][type]
class Specification {
public:
  explicit Specification(std::string_view text) : text(text), rest(text) {
    size_t fillBytes = std::min<size_t>(1, rest.size());
    while (fillBytes < rest.size() && (rest[fillBytes] & 0xC0) == 0x80)
      ++fillBytes;
    bool hasFill = fillBytes < rest.size() && isOneOf(rest[fillBytes], "<>=^");
    if (hasFill) {
      fill = rest.substr(0, fillBytes);
      rest.remove_prefix(fillBytes);
    }
    align = take("<>=^");
    sign = take("+- ");
    dropsSignOfZero = take("z");
    isAlternate = take("#");
    if (!hasFill && take("0")) {
      fill = "0";
      align = align ? align : '=';
    }
    width = takeNumber().value_or(0);
    grouping = take(",_");
    if (take(".")) {
      precision = takeNumber();
      require(precision.has_value(), "lacks its precision");
    }
    type = take("bdoxXeEfFgG%");
    require(rest.empty(), "is not one that a kernel knows");
  }

  void require(bool condition, std::string_view problem) const {
    if (!condition)
      throw ValueError(concat("the format '", text, "' ", problem));
  }

  std::string_view fill = " ";
  char align, sign, grouping, type;
  bool dropsSignOfZero, isAlternate;
  unsigned width;
  std::optional<int> precision;

private:
  char take(std::string_view letters) {
    if (rest.empty() || !isOneOf(rest.front(), letters))
      return 0;
    char letter = rest.front();
    rest.remove_prefix(1);
    return letter;
  }

  std::optional<unsigned> takeNumber() {
    std::optional<unsigned> number;
    while (char digit = take("0123456789")) {
      number = number.value_or(0) * 10 + (digit - '0');
      require(*number <= maxWidth, concat("has a number above ", maxWidth));
    }
    return number;
  }

  std::string_view text;
  std::string_view rest;
};

/// A number without its sign, in the parts that padding and grouping need.
struct Digits {
  bool isNegative = false;
  std::string prefix;
  std::string whole;
  std::string rest;
};

template <typename... Args>
std::string toChars(Args... args) {
  // Room for the largest double with the most decimals.
  std::string text(maxWidth + 320, 0);
  char *end =
      std::to_chars(text.data(), text.data() + text.size(), args...).ptr;
  return text.substr(0, end - text.data());
}

Digits showInteger(Scalar value, const Specification &format) {
  format.require(!format.precision && !format.dropsSignOfZero,
                 "is for floats, and the value is an integer");
  bool isSigned = toString(value.dtype()).starts_with('i');
  bool isNegative = isSigned && value.as<int64_t>() < 0;
  uint64_t magnitude =
      isNegative ? -value.convertTo(DType::I64).bits() : value.bits();
  int base = format.type == 'b'           ? 2
             : format.type == 'o'         ? 8
             : isOneOf(format.type, "xX") ? 16
                                          : 10;
  format.require(base == 10 || format.grouping != ',',
                 "groups with a comma, which needs decimal digits");
  return {isNegative,
          format.isAlternate && base != 10 ? std::string{'0', format.type} : "",
          toChars(magnitude, base), ""};
}

/// Moves the point of "d.ddde+XX", unless the exponent is below -4 or reaches
/// `limit`.
std::string movePoint(const std::string &scientific, int limit) {
  size_t mark = scientific.find('e');
  int exponent = std::stoi(scientific.substr(mark + 1));
  if (exponent < -4 || exponent >= limit)
    return scientific;
  std::string digits = scientific.substr(0, mark);
  std::erase(digits, '.');
  if (exponent < 0)
    return "0." + std::string(-exponent - 1, '0') + digits;
  digits.resize(std::max<size_t>(digits.size(), exponent + 1), '0');
  return digits.insert(exponent + 1, ".");
}

std::string showMagnitude(double magnitude, bool isSingle,
                          const Specification &format) {
  using enum std::chars_format;
  int precision = format.precision.value_or(6);
  std::string text;
  if (isOneOf(format.type, "fF%"))
    text = toChars(magnitude, fixed, precision);
  else if (isOneOf(format.type, "eE"))
    text = toChars(magnitude, scientific, precision);
  else if (precision = std::max(precision, 1); format.type || format.precision)
    text = movePoint(toChars(magnitude, scientific, precision - 1),
                     format.type ? precision : precision - 1);
  else if (isSingle)
    text = movePoint(toChars(static_cast<float>(magnitude), scientific), 16);
  else
    text = movePoint(toChars(magnitude, scientific), 16);

  size_t mark = std::min(text.find('e'), text.size());
  std::string digits = text.substr(0, mark), exponent = text.substr(mark);
  if (!isOneOf('.', digits))
    digits += '.';
  if (!format.isAlternate && !isOneOf(format.type, "fF%eE"))
    digits.erase(digits.find_last_not_of('0') + 1);
  if (digits.back() == '.' && !format.type && exponent.empty())
    digits += '0';
  if (digits.back() == '.' && !format.isAlternate)
    digits.pop_back();
  return digits + exponent;
}

Digits showFloat(Scalar value, const Specification &format) {
  format.require(!isOneOf(format.type, "bdoxX"),
                 "is for integers, and the value is a float");
  double number = value.dtype() == DType::Bool
                      ? static_cast<double>(value.bits())
                      : value.as<double>();
  std::string percent = format.type == '%' ? "%" : "";
  number *= percent.empty() ? 1 : 100;
  // The sign of a NaN differs between devices.
  if (!std::isfinite(number))
    return {number < 0, "", "", (std::isnan(number) ? "nan" : "inf") + percent};
  std::string text =
      showMagnitude(std::abs(number), value.dtype() == DType::F32, format);
  bool isZero = text.find_first_not_of("0.") == text.find('e');
  size_t end = std::min(text.find_first_of(".e"), text.size());
  return {std::signbit(number) && !(isZero && format.dropsSignOfZero), "",
          text.substr(0, end), text.substr(end) + percent};
}

/// Zeros in front bring the result to `width`, and are grouped too.
std::string group(std::string digits, const Specification &format,
                  int64_t width) {
  size_t size = isOneOf(format.type, "boxX") ? 4 : 3;
  while (std::ssize(digits) + int64_t((digits.size() - 1) / size) < width)
    digits.insert(0, "0");
  for (size_t end = digits.size(); end > size; end -= size)
    digits.insert(end - size, 1, format.grouping);
  return digits;
}

std::string layOut(Digits digits, const Specification &format) {
  if (isOneOf(format.type, "XEFG"))
    for (std::string *part : {&digits.whole, &digits.rest})
      for (char &letter : *part)
        letter -= letter >= 'a' && letter <= 'z' ? 'a' - 'A' : 0;
  std::string head = digits.isNegative            ? "-"
                     : isOneOf(format.sign, "+ ") ? std::string(1, format.sign)
                                                  : "";
  head += digits.prefix;
  int64_t room = format.width - std::ssize(head) - std::ssize(digits.rest);
  if (format.grouping && !digits.whole.empty())
    digits.whole = group(digits.whole, format,
                         format.fill == "0" && format.align == '=' ? room : 0);
  int64_t spare = std::max<int64_t>(room - std::ssize(digits.whole), 0);
  int64_t before = format.align == '<'   ? 0
                   : format.align == '^' ? spare / 2
                                         : spare;
  auto pad = [&](int64_t count) {
    return join(std::vector(count, format.fill), "");
  };
  return (format.align == '=' ? head + pad(before) : pad(before) + head) +
         digits.whole + digits.rest + pad(spare - before);
}

} // namespace

std::string kybos::formatValue(Scalar value, std::string_view specification) {
  if (value.dtype() == DType::Bool && specification.empty())
    return value.bits() ? "True" : "False";
  DefaultFloatModes modes;
  Specification format(specification);
  bool asFloat = isFloat(value.dtype()) || isOneOf(format.type, "eEfFgG%");
  return layOut(asFloat ? showFloat(value, format) : showInteger(value, format),
                format);
}
