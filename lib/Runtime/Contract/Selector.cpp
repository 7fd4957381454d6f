#include "kybos/Runtime/Selector.h"

#include "Contract/Backends.h"
#include "Support/Text.h"
#include "kybos/Runtime/Error.h"

#include <algorithm>
#include <array>

using namespace kybos;
using namespace kybos::detail;

namespace {

/// These match nothing, unless a backend of that name has been registered.
constexpr std::array<std::string_view, 2> reservedBackends{"hip", "level0"};

std::string normalize(std::string_view text) {
  std::string result;
  for (char letter : text)
    if (letter != ' ' && letter != '\t')
      result += letter >= 'A' && letter <= 'Z' ? letter - 'A' + 'a' : letter;
  return result;
}

std::vector<std::string_view> split(std::string_view text, char separator) {
  std::vector<std::string_view> parts;
  for (size_t end; (end = text.find(separator)) != std::string_view::npos;) {
    parts.push_back(text.substr(0, end));
    text.remove_prefix(end + 1);
  }
  parts.push_back(text);
  return parts;
}

/// The word's place in `words`, or their count.
size_t indexOf(std::span<const std::string_view> words, std::string_view word) {
  return std::ranges::find(words, word) - words.begin();
}

Selector::Filter parseFilter(std::string_view text, std::string_view whole) {
  auto refuse = [&](std::string_view problem) {
    std::vector<std::string_view> names;
    for (Backend backend : backends())
      names.push_back(toString(backend));
    return ValueError(concat(
        "bad device selector '", whole, "': ", problem,
        "\nwrite backend:type:index, each part optional; backends: ",
        join(names), "; types: ", join(std::span(typeWords).first(typeCount))));
  };
  Selector::Filter filter;
  int lastPart = -1;
  for (std::string_view word : split(text, ':')) {
    int part = 0;
    if (std::optional<Backend> backend = findBackend(word)) {
      filter.backend = backend;
    } else if (size_t i = indexOf(reservedBackends, word);
               i < reservedBackends.size()) {
      filter.reservedWord = reservedBackends[i];
    } else if (i = indexOf(typeWords, word); i < typeWords.size()) {
      part = 1;
      if (i < typeCount)
        filter.type = static_cast<DeviceType>(i);
      else
        filter.reservedWord = typeWords[i];
    } else if (std::optional<uint32_t> index = parseCount(word)) {
      part = 2;
      filter.index = index;
    } else if (word.empty()) {
      throw refuse("a part is empty");
    } else {
      throw refuse(concat("'", word, "' is not a backend, a type or an index"));
    }
    if (part <= lastPart)
      throw refuse(concat("'", word, "' is out of place"));
    lastPart = part;
  }
  return filter;
}

} // namespace

std::string_view kybos::toString(DeviceType type) {
  return typeWords.at(static_cast<size_t>(type));
}

std::optional<DeviceType> kybos::parseDeviceType(std::string_view word) {
  size_t index = indexOf(typeWords, normalize(word));
  if (index == typeWords.size())
    throw ValueError(concat("'", word, "' is not a device type; the types are ",
                            join(std::span(typeWords).first(typeCount))));
  if (index >= typeCount)
    return std::nullopt;
  return static_cast<DeviceType>(index);
}

bool Selector::Filter::admits(Backend otherBackend,
                              DeviceType otherType) const {
  return reservedWord.empty() && (!backend || backend == otherBackend) &&
         (!type || type == otherType);
}

Selector::Selector(const std::string &text) : normalized(normalize(text)) {
  for (std::string_view filter : split(normalized, ','))
    alternatives.push_back(parseFilter(filter, text));
}

std::optional<Backend> Selector::fixedBackend() const {
  std::optional<Backend> first = alternatives.front().backend;
  for (const Filter &filter : alternatives)
    if (filter.backend != first)
      return std::nullopt;
  return first;
}
