// What a kernel takes and returns, as the compiler tells the runtime.

#ifndef KYBOS_RUNTIME_SIGNATURE_H
#define KYBOS_RUNTIME_SIGNATURE_H

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace kybos {

/// Artifacts store these numbers. A Bool occupies one byte. F16 and BF16 are
/// only stored and converted: nothing computes in them.
enum class DType : uint8_t {
  Bool,
  I8,
  U8,
  I32,
  U32,
  I64,
  U64,
  F32,
  F64,
  I16,
  U16,
  F16,
  BF16
};

size_t sizeOf(DType dtype);
/// "bool", "i8", "f64" and so on.
std::string_view toString(DType dtype);

enum class Precision : uint8_t { Exact, Fast };

/// How a stream makes its words. Artifacts and generator states store these
/// numbers.
enum class Engine : uint8_t { Philox, Sfc64, Sobol };

/// "philox", "sfc64" or "sobol".
std::string_view toString(Engine engine);
/// ValueError, listing the engines, if none has that name.
Engine parseEngine(std::string_view name);

/// An extent that the launch supplies.
inline constexpr int64_t dynamicExtent = -1;

/// What items write to in any number, and cannot read. Artifacts store these
/// numbers.
enum class Collector : uint8_t { None, Tally, Bank };

/// A part of a bank's entries. A bank of numbers has one, with no name.
struct Field {
  std::string name;
  DType dtype = DType::F64;

  bool operator==(const Field &) const = default;
};

/// A parameter that the caller passes: the item and its stream are not listed.
struct Parameter {
  std::string name;
  DType dtype = DType::F32;
  bool isArray = false;
  std::vector<int64_t> shape;
  bool isWritten = false;
  /// The bits that a program's entry point uses when the argument is left out.
  std::optional<uint64_t> defaultBits;
  /// A tally has a dynamic extent for each axis. One that is not written may
  /// have any shape.
  Collector collector = Collector::None;
  /// Those of a bank.
  std::vector<Field> fields{}; // NOLINT(readability-redundant-member-init)

  bool operator==(const Parameter &) const = default;
};

/// One value for each item or, with a length, one row for each item.
struct Result {
  DType dtype = DType::F32;
  std::optional<int64_t> length;
  /// Empty unless the row stands for an array of several axes, in row-major
  /// order.
  std::vector<int64_t> axes{}; // NOLINT(readability-redundant-member-init)

  /// That of one item's result.
  std::vector<int64_t> shape() const {
    return axes.empty() && length ? std::vector{*length} : axes;
  }

  bool operator==(const Result &) const = default;
};

struct Signature {
  std::string name;
  Precision precision = Precision::Exact;
  bool takesRng = false;
  std::vector<Parameter> parameters;
  std::vector<Result> results;
  /// What the stream of a kernel that takes one is compiled for.
  Engine engine = Engine::Philox;
  /// The format of each `kybos.debug_print`, with a type in each field.
  std::vector<std::string>
      prints{}; // NOLINT(readability-redundant-member-init)

  bool operator==(const Signature &) const = default;
};

/// Whether a generator chooses its code: it takes a stream, or is a fill's.
bool dependsOnEngine(const Signature &kernel);

} // namespace kybos

#endif // KYBOS_RUNTIME_SIGNATURE_H
