// What the fuzz targets share. An exception that one lets out is a failure.

#ifndef KYBOS_TEST_FUZZ_FUZZING_H
#define KYBOS_TEST_FUZZ_FUZZING_H

#include "kybos/Runtime/Error.h"
#include "kybos/Runtime/Sha256.h"

#include <algorithm>
#include <cstdio>
#include <cstdlib>

#define REQUIRE(...)                                                           \
  ((__VA_ARGS__) ? void() : kybos::test::fail(__FILE__, __LINE__, #__VA_ARGS__))

namespace kybos::test {

using Bytes = std::vector<std::byte>;

/// Each target defines this.
void fuzz(const Bytes &input);

[[noreturn]] inline void fail(const char *file, int line, const char *claim) {
  std::fprintf(stderr, "%s:%d: it is false that %s\n", file, line, claim);
  std::abort();
}

/// Nothing if `read` throws a `Refusal`.
template <typename Refusal, typename Read>
auto unlessRefused(Read read) -> std::optional<decltype(read())> {
  try {
    return read();
  } catch (const Refusal &) {
    return std::nullopt;
  }
}

/// The header of docs/artifacts.md.
inline constexpr size_t versionAt = 8, checksumAt = 12, sizeAt = 44,
                        bodyAt = 52;

/// Makes the header fit the body, as no mutation would.
inline void reseal(std::span<std::byte> stored) {
  if (stored.size() < bodyAt)
    return;
  std::span<const std::byte> body = stored.subspan(bodyAt);
  std::ranges::copy(sha256(body), &stored[checksumAt]);
  for (size_t i = 0; i < bodyAt - sizeAt; ++i)
    stored[sizeAt + i] = std::byte(body.size() >> 8 * i);
}

} // namespace kybos::test

// NOLINTNEXTLINE(readability-identifier-naming,misc-definitions-in-headers)
extern "C" int LLVMFuzzerTestOneInput(const std::byte *data, size_t size) {
  kybos::test::fuzz({data, data + size});
  return 0;
}

#endif // KYBOS_TEST_FUZZ_FUZZING_H
