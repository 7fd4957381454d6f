// How many items the code of a native target runs at a time.

#ifndef KYBOS_RUNTIME_NATIVEWIDTHS_H
#define KYBOS_RUNTIME_NATIVEWIDTHS_H

#include <string>
#include <string_view>
#include <vector>

namespace kybos::detail {

/// 1 for a target that has no vectors, or is not native.
unsigned widthOf(std::string_view target);

/// The same instruction set with fewer lanes, narrowest first. The name of each
/// ends with its width, as in "x86_64-avx2-w4".
std::vector<std::string> narrowTargetsOf(std::string_view target);

/// The target of which this is a narrow one, or else the target itself.
std::string_view fullTargetOf(std::string_view target);

} // namespace kybos::detail

#endif // KYBOS_RUNTIME_NATIVEWIDTHS_H
