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

/// Artifacts store these numbers. A Bool occupies one byte.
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
  U16
};

size_t sizeOf(DType dtype);
/// "bool", "i8", "f64" and so on.
std::string_view toString(DType dtype);

enum class Precision : uint8_t { Exact, Fast };

/// An extent that the launch supplies.
inline constexpr int64_t dynamicExtent = -1;

/// A parameter that the caller passes: the item and its stream are not listed.
struct Parameter {
  std::string name;
  DType dtype = DType::F32;
  bool isArray = false;
  std::vector<int64_t> shape;
  bool isWritten = false;
  /// The bits that a program's entry point uses when the argument is left out.
  std::optional<uint64_t> defaultBits;

  bool operator==(const Parameter &) const = default;
};

/// One value for each item or, with a length, one row for each item.
struct Result {
  DType dtype = DType::F32;
  std::optional<int64_t> length;

  bool operator==(const Result &) const = default;
};

struct Signature {
  std::string name;
  Precision precision = Precision::Exact;
  bool takesRng = false;
  std::vector<Parameter> parameters;
  std::vector<Result> results;

  bool operator==(const Signature &) const = default;
};

} // namespace kybos

#endif // KYBOS_RUNTIME_SIGNATURE_H
