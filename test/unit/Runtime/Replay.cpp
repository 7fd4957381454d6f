// Makes one launch from an artifact, for test/python/differential/emulator.py.
//
//   Replay ARTIFACT TARGET METHOD BEGIN END SEED ENGINE
//
// The input has a line for each argument: a scalar's bytes, a tally's or a
// bank's stored form, or an array's shape, strides and row-major elements. Each
// line of the output starts with a word that says what it holds. A list is its
// length and then its numbers, and bytes are such a list.

#include "kybos/Runtime.h"

#include <cstring>
#include <iostream>

using namespace kybos;

using Bytes = std::vector<std::byte>;

template <typename T>
static std::vector<T> readList() {
  int64_t number = 0;
  std::cin >> number;
  std::vector<T> list(number);
  for (T &element : list) {
    std::cin >> number;
    element = static_cast<T>(number);
  }
  return list;
}

template <typename List>
static void writeList(const List &list) {
  std::cout << ' ' << list.size();
  for (auto element : list)
    std::cout << ' ' << static_cast<int64_t>(element);
}

template <typename... Lists>
static void writeLine(std::string_view word, const Lists &...lists) {
  std::cout << word;
  (writeList(lists), ...);
  std::cout << '\n';
}

static Bytes bytesOf(const auto &list) {
  auto bytes = std::as_bytes(std::span(list));
  return {bytes.begin(), bytes.end()};
}

static Bytes elementsOf(const Array &array) {
  Bytes bytes(array.size() * sizeOf(array.dtype()));
  array.read(bytes);
  return bytes;
}

/// The strides are kept, since kernels have other code for some of them.
static Array readArray(DType dtype) {
  auto shape = readList<int64_t>(), strides = readList<int64_t>();
  int64_t before = 0, span = 1;
  for (size_t axis = 0; axis < shape.size(); ++axis) {
    int64_t reach = std::max<int64_t>(shape[axis] - 1, 0) * strides[axis];
    before -= std::min<int64_t>(reach, 0);
    span += std::abs(reach);
  }
  auto memory = std::make_shared<Bytes>(span * sizeOf(dtype));
  Array array = Array::wrap(&(*memory)[before * sizeOf(dtype)], shape, dtype,
                            strides, memory);
  array.write(readList<std::byte>());
  return array;
}

static Argument readArgument(const Parameter &parameter) {
  if (parameter.collector == Collector::Tally)
    return Tally::parse(readList<std::byte>());
  if (parameter.collector == Collector::Bank)
    return Bank::parse(readList<std::byte>());
  if (parameter.isArray)
    return readArray(parameter.dtype);
  Bytes bytes = readList<std::byte>();
  if (bytes.size() != sizeOf(parameter.dtype))
    throw TypeError(parameter.name + " has another type");
  uint64_t bits = 0;
  std::memcpy(&bits, bytes.data(), bytes.size());
  return Scalar::fromBits(parameter.dtype, bits);
}

static Bytes stateOf(const Argument &argument) {
  if (const Tally *tally = argument.tally())
    return tally->serialize();
  if (const Bank *bank = argument.bank())
    return bank->serialize();
  const auto *array = std::get_if<Array>(&argument);
  return array ? elementsOf(*array) : Bytes();
}

static void launch(const Kernel &kernel, std::string_view method, Items items,
                   const Arguments &arguments, const LaunchOptions &options) {
  for (const Result &result : kernel.signature().results)
    writeLine("result", bytesOf(toString(result.dtype)), result.shape());
  if (method == "launch")
    kernel.launch(items, arguments, options).wait();
  if (method == "map")
    for (const Array &array : kernel.map(items, arguments, options))
      writeLine("map", elementsOf(array));
  if (method == "sum")
    for (const ExactSum &sum : kernel.sum(items, arguments, options))
      writeLine("sum", bytesOf(sum.str()));
  if (method == "mean")
    for (const Estimate &mean : kernel.mean(items, arguments, options))
      writeLine("mean", bytesOf(std::array{mean.value(), mean.standardError()}),
                Shape{mean.count()});
}

static void replay(const std::vector<std::string> &words) {
  Kernel kernel = Program::load(words.at(0)).kernels().at(0);
  Arguments arguments;
  for (const Parameter &parameter : kernel.signature().parameters)
    arguments.push_back(readArgument(parameter));
  LaunchOptions options{.generator = Generator(std::stoull(words.at(5)), 0,
                                               parseEngine(words.at(6))),
                        .on = Queue(Device("native"), {.target = words.at(1)}),
                        .print = [](std::string_view text) {
                          writeLine("print", bytesOf(text));
                        }};
  try {
    launch(kernel, words.at(2),
           Items::range(std::stoll(words.at(3)), std::stoll(words.at(4))),
           arguments, options);
  } catch (const LaunchError &error) {
    writeLine(
        "failure", bytesOf(std::string_view(error.what())),
        Shape{static_cast<int64_t>(error.kind()), error.item().value_or(-1)});
  }
  for (const Argument &argument : arguments)
    writeLine("argument", stateOf(argument));
}

int main(int argc, char **argv) {
  try {
    std::cin.exceptions(std::ios::failbit);
    replay({argv + 1, argv + argc});
  } catch (const std::exception &failure) {
    std::cerr << failure.what() << "\n";
    return 1;
  }
}
