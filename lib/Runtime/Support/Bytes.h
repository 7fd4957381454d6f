// The encoding of everything that the runtime stores: docs/artifacts.md.

#ifndef KYBOS_LIB_RUNTIME_SUPPORT_BYTES_H
#define KYBOS_LIB_RUNTIME_SUPPORT_BYTES_H

#include "kybos/Runtime/Exceptions.h"

#include <cstdint>
#include <span>
#include <vector>

namespace kybos::detail {

struct Format {
  /// Eight bytes.
  std::string_view magic;
  /// The one that is written. Every earlier one is read too.
  uint32_t version;
  /// What a message calls it.
  std::string_view noun;

  bool startsLike(std::span<const std::byte> bytes) const;
};

class ByteWriter {
public:
  template <typename T>
  void put(T value) {
    for (size_t i = 0; i < sizeof(T); ++i)
      body.push_back(std::byte(static_cast<uint64_t>(value) >> 8 * i));
  }
  void putBytes(std::span<const std::byte> bytes);
  void putString(std::string_view text) {
    putBytes(std::as_bytes(std::span(text)));
  }

  /// The format's header, and then what was put.
  std::vector<std::byte> seal(const Format &format) const;

private:
  std::vector<std::byte> body;
};

/// Throws ValueError at anything wrong, and never reads past the end.
class ByteReader {
public:
  /// Checks the header.
  ByteReader(const Format &format, std::span<const std::byte> bytes);

  uint32_t version() const { return storedVersion; }

  template <typename Integer>
  Integer get() {
    uint64_t value = 0;
    std::span<const std::byte> bytes = take(sizeof(Integer));
    for (size_t i = 0; i < bytes.size(); ++i)
      value |= std::to_integer<uint64_t>(bytes[i]) << 8 * i;
    return static_cast<Integer>(value);
  }
  template <typename Enum>
  Enum getEnum(Enum last) {
    auto value = get<uint8_t>();
    require(value <= static_cast<uint8_t>(last), "a field has no such value");
    return static_cast<Enum>(value);
  }
  bool getFlag() { return getEnum(true); }
  std::span<const std::byte> getBytes() { return take(get<uint64_t>()); }
  std::string getString();

  void require(bool condition, std::string_view problem) const;
  void finish() const { require(rest.empty(), "it has bytes left over"); }

private:
  std::span<const std::byte> take(uint64_t count);

  std::string_view noun;
  std::span<const std::byte> rest;
  uint32_t storedVersion;
};

} // namespace kybos::detail

#endif // KYBOS_LIB_RUNTIME_SUPPORT_BYTES_H
