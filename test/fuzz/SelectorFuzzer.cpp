#include "Fuzzing.h"
#include "kybos/Runtime/Selector.h"

using namespace kybos;
using namespace kybos::test;

static std::optional<Selector> parse(const std::string &text) {
  return unlessRefused<ValueError>([&] { return Selector(text); });
}

/// Empty if the filter has no part.
static std::string spell(const Selector::Filter &filter) {
  std::string text;
  auto add = [&](std::string_view part) {
    text.append(text.empty() ? "" : ":").append(part);
  };
  if (filter.backend)
    add(toString(*filter.backend));
  if (filter.type)
    add(toString(*filter.type));
  if (filter.index)
    add(std::to_string(*filter.index));
  return text;
}

/// Without the zeros that lead an index.
static std::string canonical(std::string text) {
  auto isDigit = [&](size_t i) { return text[i] >= '0' && text[i] <= '9'; };
  for (size_t i = 0; i < text.size(); ++i)
    while ((i == 0 || !isDigit(i - 1)) && text[i] == '0' && isDigit(i + 1))
      text.erase(i, 1);
  return text;
}

void test::fuzz(const Bytes &input) {
  std::string text, shouted;
  for (std::byte byte : input) {
    auto letter = static_cast<char>(byte);
    text += letter;
    shouted += letter >= 'a' && letter <= 'z' ? letter - 'a' + 'A' : letter;
    shouted += ' ';
  }
  std::optional<Selector> selector = parse(text), same = parse(shouted);
  REQUIRE(selector.has_value() == same.has_value());
  if (!selector)
    return;
  REQUIRE(same->str() == selector->str());

  // Every word has found its place in a filter.
  std::string spelled;
  bool isReserved = false;
  for (const Selector::Filter &filter : selector->filters()) {
    spelled += spell(filter) + ",";
    isReserved |= !filter.reservedWord.empty();
    REQUIRE(filter.admits(filter.backend.value_or(Backend::Cuda),
                          filter.type.value_or(DeviceType::Gpu)) ==
            filter.reservedWord.empty());
  }
  REQUIRE(isReserved || spelled == canonical(selector->str()) + ",");
}
