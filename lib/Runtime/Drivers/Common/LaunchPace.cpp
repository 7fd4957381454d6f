#include "Drivers/Common/LaunchPace.h"

#include <cmath>

using namespace kybos;
using namespace kybos::detail;

static double magnitudeOf(Scalar scalar) {
  if (scalar.dtype() == DType::Bool)
    return 1.0 + static_cast<double>(scalar.bits());
  double size = std::abs(scalar.as<double>());
  // A count may start at 0.
  return isFloat(scalar.dtype()) ? size : size + 1;
}

std::vector<double> LaunchPace::sizesOf(const Launch &launch) const {
  std::vector<double> sizes;
  if (!hasLoops)
    return sizes;
  for (const Argument &argument : launch.arguments)
    if (const auto *array = std::get_if<Array>(&argument))
      for (int64_t extent : array->shape())
        sizes.push_back(magnitudeOf(extent));
    else if (const auto *scalar = std::get_if<Scalar>(&argument))
      sizes.push_back(magnitudeOf(*scalar));
  return sizes;
}

LaunchPace::Forecast LaunchPace::forecast(const Launch &launch) const {
  std::vector<double> sizes = sizesOf(launch);
  std::lock_guard lock(mutex);
  auto found = last.find(launch.mode);
  if (found == last.end() || found->second.sizes.size() != sizes.size())
    return {};
  const Sample &sample = found->second;
  double growth = 1;
  for (size_t i = 0; i < sizes.size(); ++i)
    if (double ratio = sizes[i] / sample.sizes[i]; sizes[i] != sample.sizes[i])
      growth *= ratio < 1 ? 1 / ratio : ratio;
  if (!std::isfinite(growth))
    return {};

  // Fewer items may take as long, since they run side by side.
  double share = static_cast<double>(launch.items.count) / sample.items;
  Seconds took = sample.took * growth;
  double chunk = sample.items * std::min<double>(ChunkPacer::chunkTime / took,
                                                 ChunkPacer::maxGrowth);
  return {took * std::max(share, 1.0),
          static_cast<int64_t>(std::min<double>(chunk, ChunkPacer::maxItems))};
}

void LaunchPace::record(const Launch &launch, Seconds took) {
  constexpr Seconds shortest(1e-7);
  Sample sample{sizesOf(launch), static_cast<double>(launch.items.count),
                std::max(took, shortest)};
  std::lock_guard lock(mutex);
  last.insert_or_assign(launch.mode, std::move(sample));
}
