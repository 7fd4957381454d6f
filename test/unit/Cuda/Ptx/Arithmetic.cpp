// Instructions that compute one register from others.

#include "Warp.h"

#include <algorithm>
#include <cmath>

using namespace ptx;

namespace {

using Bits = uint64_t;
using In = const Instruction &;
using Table = std::map<std::string, Execute>;

/// How two values compare. A comparison is the set of those that satisfy it.
enum Outcome : uint8_t { Less = 1, Equal = 2, Greater = 4, Unordered = 8 };

template <typename Function, size_t... Index>
void applyToLanes(In in, Warp &warp, std::index_sequence<Index...>) {
  // A copy of the fields, which the stores below cannot alias.
  Instruction fields{
      .result = in.result, .type = in.type, .outcomes = in.outcomes};
  Warp::Register &result = warp.operand(in, 0);
  std::array sources{&warp.operand(in, Index + 1)...};
  warp.forEachLane([&](unsigned lane) {
    result[lane] = Function()(fields, (*sources[Index])[lane]...);
  });
}

/// An instruction from a function of it and of its operands' bits.
template <typename Function>
Execute lanewise(Function) {
  constexpr size_t arity = std::is_invocable_v<Function, In, Bits>         ? 1
                           : std::is_invocable_v<Function, In, Bits, Bits> ? 2
                           : std::is_invocable_v<Function, In, Bits, Bits, Bits>
                               ? 3
                               : 4;
  return [](In in, Warp &warp) {
    if (in.operands.size() != arity + 1)
      throw Fault("the instruction has the wrong number of operands");
    applyToLanes<Function>(in, warp, std::make_index_sequence<arity>());
  };
}

Bits word(Bits bits) { return static_cast<uint32_t>(bits); }
int64_t asSigned(In in, Bits bits) {
  return static_cast<int64_t>(in.type.extend(bits));
}

Bits multiplyWide(In in, Bits a, Bits b) {
  return in.type.extend(a) * in.type.extend(b);
}

Bits multiplyHigh(In in, Bits a, Bits b) {
  if (in.type.width < 64)
    return multiplyWide(in, a, b) >> in.type.width;
  if (in.type.isSigned)
    return static_cast<__int128_t>(asSigned(in, a)) * asSigned(in, b) >> 64;
  return static_cast<__uint128_t>(a) * b >> 64;
}

/// A device gives an unspecified value for a zero divisor, and does not trap.
Bits divide(In in, Bits a, Bits b) {
  if (in.type.extend(b) == 0)
    return garbage;
  if (!in.type.isSigned)
    return in.type.extend(a) / in.type.extend(b);
  return asSigned(in, b) == -1 ? -a : asSigned(in, a) / asSigned(in, b);
}

/// Shifts by more than the width are clamped.
Bits shiftRight(In in, Bits a, Bits amount) {
  if (in.type.isSigned)
    return asSigned(in, a) >> std::min<Bits>(word(amount), 63);
  return word(amount) > 63 ? 0 : in.type.extend(a) >> word(amount);
}

Bits extractField(In in, Bits a, Bits position, Bits length) {
  Type field{static_cast<uint8_t>(length), in.type.isSigned};
  if (field.width == 0)
    return 0;
  field.width = std::min(field.width, 64U);
  return field.extend(shiftRight(in, a, position & 0xFF));
}

Bits permuteBytes(In, Bits low, Bits high, Bits selectors) {
  Bits result = 0;
  for (unsigned i = 0; i < 4; ++i, selectors >>= 4) {
    Bits byte = (high << 32 | word(low)) >> (selectors & 7) * 8 & 0xFF;
    result |= (selectors & 8 ? (byte >> 7) * 0xFF : byte) << i * 8;
  }
  return result;
}

const Table &integerInstructions() {
  static const Table table{
      {"add", lanewise([](In, Bits a, Bits b) { return a + b; })},
      {"sub", lanewise([](In, Bits a, Bits b) { return a - b; })},
      {"neg", lanewise([](In, Bits a) { return -a; })},
      {"abs",
       lanewise([](In in, Bits a) { return asSigned(in, a) < 0 ? -a : a; })},
      {"mul.lo", lanewise([](In, Bits a, Bits b) { return a * b; })},
      {"mul.hi",
       lanewise([](In in, Bits a, Bits b) { return multiplyHigh(in, a, b); })},
      {"mul.wide",
       lanewise([](In in, Bits a, Bits b) { return multiplyWide(in, a, b); })},
      {"mad.lo",
       lanewise([](In, Bits a, Bits b, Bits c) { return a * b + c; })},
      {"mad.wide", lanewise([](In in, Bits a, Bits b, Bits c) {
         return multiplyWide(in, a, b) + c;
       })},
      {"div", lanewise([](In in, Bits a, Bits b) { return divide(in, a, b); })},
      {"rem", lanewise([](In in, Bits a, Bits b) {
         return a - divide(in, a, b) * b;
       })},
      {"min", lanewise([](In in, Bits a, Bits b) {
         return in.type.isLess(a, b) ? a : b;
       })},
      {"max", lanewise([](In in, Bits a, Bits b) {
         return in.type.isLess(a, b) ? b : a;
       })},
      {"and", lanewise([](In, Bits a, Bits b) { return a & b; })},
      {"or", lanewise([](In, Bits a, Bits b) { return a | b; })},
      {"xor", lanewise([](In, Bits a, Bits b) { return a ^ b; })},
      {"not", lanewise([](In, Bits a) { return ~a; })},
      {"shl", lanewise([](In, Bits a, Bits by) {
         return word(by) > 63 ? 0 : a << word(by);
       })},
      {"shr",
       lanewise([](In in, Bits a, Bits by) { return shiftRight(in, a, by); })},
      {"shf.l.wrap", lanewise([](In, Bits low, Bits high, Bits by) {
         return (high << 32 | word(low)) << (by & 31) >> 32;
       })},
      {"shf.r.wrap", lanewise([](In, Bits low, Bits high, Bits by) {
         return (high << 32 | word(low)) >> (by & 31);
       })},
      {"bfe", lanewise([](In in, Bits a, Bits at, Bits length) {
         return extractField(in, a, at, length);
       })},
      {"prmt", lanewise([](In in, Bits a, Bits b, Bits which) {
         return permuteBytes(in, a, b, which);
       })},
      {"popc", lanewise([](In in, Bits a) {
         return std::popcount(in.type.extend(a));
       })},
      {"brev", lanewise([](In in, Bits a) {
         Bits reversed = 0;
         for (unsigned bit = 0; bit < in.type.width; ++bit)
           reversed = reversed << 1 | (a >> bit & 1);
         return reversed;
       })},
      {"clz", lanewise([](In in, Bits a) {
         return in.type.width - std::bit_width(in.type.extend(a));
       })},
  };
  return table;
}

template <typename Float>
Float read(Bits bits) {
  if constexpr (sizeof(Float) == 4)
    return std::bit_cast<float>(static_cast<uint32_t>(bits));
  else
    return std::bit_cast<double>(bits);
}

/// Unlike a CPU, a device has only one NaN for its f32 results.
Bits write(float value) {
  return std::isnan(value) ? 0x7FFFFFFF : std::bit_cast<uint32_t>(value);
}
Bits write(double value) { return std::bit_cast<Bits>(value); }

/// `min` and `max` skip a NaN, and put -0 below +0.
template <typename Float>
Float minimum(Float a, Float b) {
  return std::isnan(a) || b < a || (a == b && std::signbit(b)) ? b : a;
}

/// An instruction with no rounding modifier may be fused; here it never is.
template <typename F>
const Table &floatInstructions() {
  static const Table table = [] {
    Table plain{{"add", lanewise([](In, Bits a, Bits b) {
                   return write(read<F>(a) + read<F>(b));
                 })},
                {"sub", lanewise([](In, Bits a, Bits b) {
                   return write(read<F>(a) - read<F>(b));
                 })},
                {"mul", lanewise([](In, Bits a, Bits b) {
                   return write(read<F>(a) * read<F>(b));
                 })}};
    Table all{
        {"fma.rn", lanewise([](In, Bits a, Bits b, Bits c) {
           return write(std::fma(read<F>(a), read<F>(b), read<F>(c)));
         })},
        {"div.rn", lanewise([](In, Bits a, Bits b) {
           return write(read<F>(a) / read<F>(b));
         })},
        {"rcp.rn", lanewise([](In, Bits a) { return write(1 / read<F>(a)); })},
        {"sqrt.rn",
         lanewise([](In, Bits a) { return write(std::sqrt(read<F>(a))); })},
        {"neg", lanewise([](In, Bits a) { return write(-read<F>(a)); })},
        {"abs",
         lanewise([](In, Bits a) { return write(std::abs(read<F>(a))); })},
        {"copysign", lanewise([](In, Bits sign, Bits a) {
           return write(std::copysign(read<F>(a), read<F>(sign)));
         })},
        {"min", lanewise([](In, Bits a, Bits b) {
           return write(minimum(read<F>(a), read<F>(b)));
         })},
        {"max", lanewise([](In, Bits a, Bits b) {
           return write(-minimum(-read<F>(a), -read<F>(b)));
         })}};
    // An approximation is taken to be exact.
    all.insert(
        {{"ex2.approx.ftz",
          lanewise([](In, Bits a) { return write(std::exp2(read<F>(a))); })},
         {"lg2.approx.ftz",
          lanewise([](In, Bits a) { return write(std::log2(read<F>(a))); })},
         {"sin.approx.ftz",
          lanewise([](In, Bits a) { return write(std::sin(read<F>(a))); })},
         {"cos.approx.ftz",
          lanewise([](In, Bits a) { return write(std::cos(read<F>(a))); })},
         {"sqrt.approx.ftz", all.at("sqrt.rn")}});
    for (const auto &[name, execute] : plain)
      all[name] = all[name + ".rn"] = execute;
    return all;
  }();
  return table;
}

/// Every f32 is an f64, so comparisons and conversions can widen first.
double readFloat(In in, Bits bits) {
  return in.type.width == 32 ? read<float>(bits) : read<double>(bits);
}

Execute decodeComparison(const std::string &test, Instruction &instruction) {
  static const std::map<std::string, unsigned> tests{
      {"eq", Equal},      {"ne", Less | Greater},
      {"lt", Less},       {"le", Less | Equal},
      {"gt", Greater},    {"ge", Greater | Equal},
      {"nan", Unordered}, {"num", Less | Equal | Greater}};
  bool orUnordered = test.size() == 3 && test[2] == 'u';
  auto found = tests.find(orUnordered ? test.substr(0, 2) : test);
  if (found == tests.end())
    return nullptr;
  instruction.outcomes = found->second | (orUnordered ? Unordered : 0);
  if (!instruction.type.isFloat)
    return lanewise([](In in, Bits a, Bits b) {
      return (in.outcomes & (in.type.isLess(a, b)   ? Less
                             : in.type.isLess(b, a) ? Greater
                                                    : Equal)) != 0;
    });
  return lanewise([](In in, Bits first, Bits second) {
    double a = readFloat(in, first), b = readFloat(in, second);
    return (in.outcomes & (a < b    ? Less
                           : a > b  ? Greater
                           : a == b ? Equal
                                    : Unordered)) != 0;
  });
}

/// Saturates, and takes NaN to 0.
Bits truncate(In in, double number) {
  double end =
      std::ldexp(1, static_cast<int>(in.result.width) - in.result.isSigned);
  Bits largest = ~Bits{0} >> (64 - in.result.width + in.result.isSigned);
  if (number >= end)
    return largest;
  if (!in.result.isSigned)
    return number > 0 ? static_cast<Bits>(number) : 0;
  return std::isnan(number) ? 0 : static_cast<int64_t>(std::max(number, -end));
}

template <typename Number>
Bits roundToFloat(In in, Number number) {
  return in.result.width == 32 ? write(static_cast<float>(number))
                               : write(static_cast<double>(number));
}

Execute decodeConversion(const std::string &key, In instruction) {
  Type from = instruction.type, to = instruction.result;
  if (!from.isFloat && !to.isFloat && key == "cvt")
    return lanewise(
        [](In in, Bits a) { return in.result.extend(in.type.extend(a)); });
  if (!from.isFloat && key == "cvt.rn")
    return lanewise([](In in, Bits a) {
      return in.type.isSigned ? roundToFloat(in, asSigned(in, a))
                              : roundToFloat(in, in.type.extend(a));
    });
  if (from.isFloat && to.isFloat && (key == "cvt" || key == "cvt.rn"))
    return lanewise(
        [](In in, Bits a) { return roundToFloat(in, readFloat(in, a)); });
  if (from.isFloat && key == "cvt.rzi")
    return lanewise([](In in, Bits a) {
      return in.result.isFloat ? roundToFloat(in, std::trunc(readFloat(in, a)))
                               : truncate(in, readFloat(in, a));
    });
  return nullptr;
}

} // namespace

Execute ptx::decodeArithmetic(const Opcode &opcode, Instruction &instruction) {
  std::string key = opcode.name;
  for (const std::string &modifier : opcode.modifiers)
    key += "." + modifier;
  if (key == "selp")
    return lanewise(
        [](In, Bits a, Bits b, Bits which) { return which & 1 ? a : b; });
  if (opcode.name == "setp" && opcode.modifiers.size() == 1)
    return decodeComparison(opcode.modifiers[0], instruction);
  if (opcode.name == "cvt")
    return decodeConversion(key, instruction);
  const Table &table = !instruction.type.isFloat ? integerInstructions()
                       : instruction.type.width == 32
                           ? floatInstructions<float>()
                           : floatInstructions<double>();
  auto found = table.find(key);
  return found == table.end() ? nullptr : found->second;
}
