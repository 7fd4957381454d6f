// Building messages and reading words.

#ifndef KYBOS_LIB_RUNTIME_SUPPORT_TEXT_H
#define KYBOS_LIB_RUNTIME_SUPPORT_TEXT_H

#include <charconv>
#include <cstdint>
#include <cstdlib>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

namespace kybos::detail {

inline void append(std::string &text, std::string_view part) { text += part; }

template <typename Integer>
  requires std::is_integral_v<Integer>
void append(std::string &text, Integer part) {
  text += std::to_string(part);
}

template <typename... Parts>
std::string concat(const Parts &...parts) {
  std::string text;
  (append(text, parts), ...);
  return text;
}

template <typename Range>
std::string join(const Range &parts, std::string_view separator = ", ") {
  std::string text;
  std::string_view before;
  for (const auto &part : parts) {
    text += before;
    append(text, part);
    before = separator;
  }
  return text;
}

/// Digits and nothing else.
inline std::optional<uint32_t> parseCount(std::string_view text) {
  uint32_t value = 0;
  const char *end = std::to_address(text.end());
  auto [stop, error] =
      std::from_chars(std::to_address(text.begin()), end, value);
  if (error != std::errc() || stop != end)
    return std::nullopt;
  return value;
}

/// An empty variable counts as unset.
inline std::optional<std::string> getEnvironment(const char *name) {
  const char *value = std::getenv(name);
  if (!value || !*value)
    return std::nullopt;
  return value;
}

} // namespace kybos::detail

#endif // KYBOS_LIB_RUNTIME_SUPPORT_TEXT_H
