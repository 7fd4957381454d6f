#ifndef KYBOS_TEST_LIBRARY_VARIATESOURCE_H
#define KYBOS_TEST_LIBRARY_VARIATESOURCE_H

#include <string>

namespace kybos::test {

enum class Variate { Uniform, Exponential, FirstNormal, SecondNormal };

/// The library's code as the text of `func.func @variate`, which takes two
/// floats of this width and reads their bits as words.
std::string variateSource(Variate variate, int width);

} // namespace kybos::test

#endif // KYBOS_TEST_LIBRARY_VARIATESOURCE_H
