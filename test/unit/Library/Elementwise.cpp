#include "Elementwise.h"

#include "Runtime/FlushingScope.h"
#include "kybos/Jit/Jit.h"
#include "kybos/Runtime/Native.h"

#include <gtest/gtest.h>

#include <bit>

namespace kybos::test {

template <typename T>
std::string constant(const std::string &name, T value) {
  std::ostringstream line;
  line << name << " = arith.constant 0x" << std::hex
       << std::bit_cast<Word<T>>(value) << " : " << typeName<T> << "\n";
  return line.str();
}

template <typename T>
void expectSameBits(const std::vector<T> &actual,
                    const std::vector<T> &expected,
                    const Operands<T> &operands) {
  ASSERT_EQ(actual.size(), expected.size());
  auto bits = [](T value) {
    return std::isnan(value) ? ~Word<T>{0} : std::bit_cast<Word<T>>(value);
  };
  for (size_t i = 0; i < actual.size(); ++i)
    ASSERT_EQ(bits(actual[i]), bits(expected[i]))
        << actual[i] << " is not " << expected[i] << " at "
        << operands.describe(i);
}

static std::string kernelText(const std::string &type,
                              const std::string &body) {
  std::string column = "memref<?x" + type + ">";
  return "kybos.kernel @apply(%item: i64, %xs: " + column + ", %ys: " + column +
         ") -> " + type + " {\n" +
         "%row = arith.index_cast %item : i64 to index\n" +
         "%x = memref.load %xs[%row] : " + column + "\n" +
         "%y = memref.load %ys[%row] : " + column + "\n" + body +
         "\nkybos.return %result : " + type + "\n}\n";
}

template <typename T>
Elementwise<T>::Elementwise(const std::string &body, const std::string &helpers)
    : program(parseProgram(kernelText(typeName<T>, body) + helpers)) {}

template <typename T>
std::vector<T> Elementwise<T>::operator()(const Operands<T> &operands) const {
  Arguments columns{Array::from(operands.x), Array::from(operands.y)};
  Array results = program.kernel("apply").map(operands.size(), columns)[0];
  return results.toVector<T>();
}

/// Calls the code on this thread, whose rounding state a test can set.
template <typename T>
static std::vector<T> runHere(const NativeImage &image,
                              const Operands<T> &operands) {
  std::vector<T> results(operands.size());
  std::vector<uint64_t> slots;
  for (const T *column : {operands.x.data(), operands.y.data()})
    slots.insert(slots.end(),
                 {std::bit_cast<uint64_t>(column), 0, operands.size(), 1});
  slots.insert(slots.end(), {std::bit_cast<uint64_t>(results.data()), 0});
  std::atomic<int64_t> stopAt = abi::noFailure;
  abi::NativeFrame frame{slots.data(), 0, std::ssize(results), &stopAt};
  image.entry<abi::NativeEntry>()(&frame);
  return results;
}

template <typename T>
void Elementwise<T>::expectSameBitsOnEachTarget(
    const Operands<T> &operands) const {
  std::vector<T> expected = (*this)(operands);
  Device cpu("native:cpu");
  for (const std::string &target : cpu.targets()) {
    SCOPED_TRACE(target + " " + typeName<T>);
    NativeImage image(compileFunction(program.source(), "apply", target));
    expectSameBits(runHere(image, operands), expected, operands);
    SCOPED_TRACE("flushing subnormals");
    FlushingScope flushing;
    expectSameBits(runHere(image, operands), expected, operands);
  }
}

template class Elementwise<float>;
template class Elementwise<double>;
template std::string constant(const std::string &, float);
template std::string constant(const std::string &, double);
template void expectSameBits(const std::vector<float> &,
                             const std::vector<float> &,
                             const Operands<float> &);
template void expectSameBits(const std::vector<double> &,
                             const std::vector<double> &,
                             const Operands<double> &);

} // namespace kybos::test
