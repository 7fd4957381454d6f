// Shows numbers as Python's `format` does, for a kernel's prints and checks.

#ifndef KYBOS_RUNTIME_FORMATTING_H
#define KYBOS_RUNTIME_FORMATTING_H

#include "kybos/Runtime/Scalar.h"

#include <span>

namespace kybos {

/// With no specification, an f32 has the fewest digits that tell it from other
/// f32. ValueError if the specification is malformed or does not suit the type.
std::string formatValue(Scalar value, std::string_view specification);

/// Text with fields, such as "step {} has {f32:.3f}". A field may name the type
/// of its value, and give a specification. `{{` and `}}` are braces.
struct Pattern {
  struct Field {
    /// Left out, it is i64.
    std::optional<DType> dtype;
    std::string specification;
  };

  /// ValueError for an unmatched brace or an unknown type.
  static Pattern parse(std::string_view text);
  std::string str() const;
  /// Takes the bits of one value for each field, and throws as `formatValue`.
  std::string fill(std::span<const uint64_t> bits) const;

  /// These alternate, so there is one more text than there are fields.
  std::vector<std::string> texts;
  std::vector<Field> fields;
};

} // namespace kybos

#endif // KYBOS_RUNTIME_FORMATTING_H
