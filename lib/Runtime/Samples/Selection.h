// Finds the keys of given ranks, in memory that does not grow with the items.

#ifndef KYBOS_LIB_RUNTIME_SAMPLES_SELECTION_H
#define KYBOS_LIB_RUNTIME_SAMPLES_SELECTION_H

#include "Samples/Keys.h"
#include "Samples/Survey.h"

namespace kybos::detail {

/// For each column, the key of each quantile: a NaN's if the column has one.
/// The passes take the share `work` of the survey's.
std::vector<std::vector<Key>> selectKeys(const Sample &sample, Survey &survey,
                                         std::span<const double> chances,
                                         double work);

} // namespace kybos::detail

#endif // KYBOS_LIB_RUNTIME_SAMPLES_SELECTION_H
