#ifndef KYBOS_TEST_LIBRARY_ROUNDINGSOURCE_H
#define KYBOS_TEST_LIBRARY_ROUNDINGSOURCE_H

#include <string>

namespace kybos::test {

enum class Rounded { Quotient, SquareRoot };

/// The library's code as the text of `func.func @rounded`. It takes four floats
/// of this width: x, y, and the ULP to add to each f32 and each f64 estimate.
std::string roundingSource(Rounded function, int width);

} // namespace kybos::test

#endif // KYBOS_TEST_LIBRARY_ROUNDINGSOURCE_H
