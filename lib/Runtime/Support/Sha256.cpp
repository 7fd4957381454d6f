#include "kybos/Runtime/Sha256.h"

#include <algorithm>
#include <bit>

using namespace kybos;

/// The fractions of the cube roots of the first 64 primes.
static constexpr std::array<uint32_t, 64> roundConstants{
    0x428a2f98, 0x71374491, 0xb5c0fbcf, 0xe9b5dba5, 0x3956c25b, 0x59f111f1,
    0x923f82a4, 0xab1c5ed5, 0xd807aa98, 0x12835b01, 0x243185be, 0x550c7dc3,
    0x72be5d74, 0x80deb1fe, 0x9bdc06a7, 0xc19bf174, 0xe49b69c1, 0xefbe4786,
    0x0fc19dc6, 0x240ca1cc, 0x2de92c6f, 0x4a7484aa, 0x5cb0a9dc, 0x76f988da,
    0x983e5152, 0xa831c66d, 0xb00327c8, 0xbf597fc7, 0xc6e00bf3, 0xd5a79147,
    0x06ca6351, 0x14292967, 0x27b70a85, 0x2e1b2138, 0x4d2c6dfc, 0x53380d13,
    0x650a7354, 0x766a0abb, 0x81c2c92e, 0x92722c85, 0xa2bfe8a1, 0xa81a664b,
    0xc24b8b70, 0xc76c51a3, 0xd192e819, 0xd6990624, 0xf40e3585, 0x106aa070,
    0x19a4c116, 0x1e376c08, 0x2748774c, 0x34b0bcb5, 0x391c0cb3, 0x4ed8aa4a,
    0x5b9cca4f, 0x682e6ff3, 0x748f82ee, 0x78a5636f, 0x84c87814, 0x8cc70208,
    0x90befffa, 0xa4506ceb, 0xbef9a3f7, 0xc67178f2};

void Sha256::compress() {
  using std::rotr;
  std::array<uint32_t, 64> schedule{};
  for (size_t i = 0; i < block.size(); ++i)
    schedule[i / 4] =
        schedule[i / 4] << 8 | std::to_integer<uint32_t>(block[i]);
  for (size_t i = 16; i < schedule.size(); ++i) {
    uint32_t far = schedule[i - 15];
    uint32_t near = schedule[i - 2];
    schedule[i] = schedule[i - 16] + schedule[i - 7] +
                  (rotr(far, 7) ^ rotr(far, 18) ^ far >> 3) +
                  (rotr(near, 17) ^ rotr(near, 19) ^ near >> 10);
  }
  std::array<uint32_t, 8> working = state;
  for (size_t i = 0; i < schedule.size(); ++i) {
    auto [a, b, c, d, e, f, g, h] = working;
    uint32_t first = h + (rotr(e, 6) ^ rotr(e, 11) ^ rotr(e, 25)) +
                     ((e & f) ^ (~e & g)) + roundConstants[i] + schedule[i];
    uint32_t second = (rotr(a, 2) ^ rotr(a, 13) ^ rotr(a, 22)) +
                      ((a & b) ^ (a & c) ^ (b & c));
    working = {first + second, a, b, c, d + first, e, f, g};
  }
  for (size_t i = 0; i < state.size(); ++i)
    state[i] += working[i];
}

Sha256 &Sha256::update(std::span<const std::byte> bytes) {
  while (!bytes.empty()) {
    size_t filled = length % block.size();
    size_t count = std::min(bytes.size(), block.size() - filled);
    std::copy_n(bytes.begin(), count, block.begin() + filled);
    bytes = bytes.subspan(count);
    length += count;
    if (length % block.size() == 0)
      compress();
  }
  return *this;
}

Digest Sha256::digest() const {
  Sha256 padded = *this;
  auto push = [&](uint64_t byte) {
    padded.update(std::array{std::byte(byte)});
  };
  push(0x80);
  while (padded.length % block.size() != block.size() - sizeof(length))
    push(0);
  for (int shift = 56; shift >= 0; shift -= 8)
    push(length * 8 >> shift);
  Digest result;
  for (size_t i = 0; i < result.size(); ++i)
    result[i] = std::byte(padded.state[i / 4] >> (24 - 8 * (i % 4)));
  return result;
}

std::string kybos::toHex(std::span<const std::byte> bytes) {
  constexpr std::string_view digits = "0123456789abcdef";
  std::string text;
  for (std::byte byte : bytes) {
    text += digits[std::to_integer<size_t>(byte) / 16];
    text += digits[std::to_integer<size_t>(byte) % 16];
  }
  return text;
}
