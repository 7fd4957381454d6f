// SHA-256 (FIPS 180-4), for checksums and cache keys.

#ifndef KYBOS_RUNTIME_SHA256_H
#define KYBOS_RUNTIME_SHA256_H

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>

namespace kybos {

using Digest = std::array<std::byte, 32>;

class Sha256 {
public:
  Sha256 &update(std::span<const std::byte> bytes);
  Sha256 &update(std::string_view text) {
    return update(std::as_bytes(std::span(text)));
  }
  /// Of the bytes so far; more may follow.
  Digest digest() const;

private:
  void compress();

  std::array<uint32_t, 8> state{0x6a09e667, 0xbb67ae85, 0x3c6ef372, 0xa54ff53a,
                                0x510e527f, 0x9b05688c, 0x1f83d9ab, 0x5be0cd19};
  std::array<std::byte, 64> block{};
  uint64_t length = 0;
};

inline Digest sha256(std::span<const std::byte> bytes) {
  return Sha256().update(bytes).digest();
}

std::string toHex(std::span<const std::byte> bytes);

} // namespace kybos

#endif // KYBOS_RUNTIME_SHA256_H
