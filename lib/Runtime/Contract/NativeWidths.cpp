#include "kybos/Runtime/NativeWidths.h"

#include "Support/Text.h"

#include <algorithm>
#include <array>

using namespace kybos;
using namespace kybos::detail;

namespace {

struct Width {
  std::string_view name;
  unsigned lanes;
};

/// Two registers' worth of 32-bit values, so that one's latency hides behind
/// the work on the other. Four are no faster on x86, and take twice as long to
/// compile.
constexpr std::array<Width, 4> fullWidths{{{"x86_64-avx512", 32},
                                           {"x86_64-avx2", 16},
                                           {"x86_64-sse", 8},
                                           {"aarch64-neon", 8}}};

constexpr std::array<Width, 4> suffixes{
    {{"-w1", 1}, {"-w4", 4}, {"-w8", 8}, {"-w16", 16}}};

unsigned fullWidthOf(std::string_view target) {
  const auto *found = std::ranges::find(fullWidths, target, &Width::name);
  return found == fullWidths.end() ? 1 : found->lanes;
}

/// The full target's name, and this one's width.
Width parse(std::string_view target) {
  for (auto [suffix, lanes] : suffixes)
    if (std::string_view full = target.substr(0, target.size() - suffix.size());
        target.ends_with(suffix) && lanes < fullWidthOf(full))
      return {full, lanes};
  return {target, fullWidthOf(target)};
}

} // namespace

unsigned detail::widthOf(std::string_view target) {
  return parse(target).lanes;
}

std::vector<std::string> detail::narrowTargetsOf(std::string_view target) {
  std::vector<std::string> names;
  for (auto [suffix, lanes] : suffixes)
    if (lanes < fullWidthOf(target))
      names.push_back(concat(target, suffix));
  return names;
}

std::string_view detail::fullTargetOf(std::string_view target) {
  return parse(target).name;
}
