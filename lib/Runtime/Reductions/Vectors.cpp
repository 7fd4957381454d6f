#include "Reductions/Vectors.h"

#include "Contract/HostTargets.h"
#include "Support/Text.h"

#include <atomic>

using namespace kybos;
using namespace kybos::detail;

static Vectors chooseVectors() {
  std::optional<std::string> forced = getEnvironment("KYBOS_SIMD");
  for (const std::string &target : supportedNativeTargets()) {
    if (forced && !target.ends_with(*forced))
      continue;
    if (target.ends_with("avx512"))
      return Vectors::Avx512;
    if (target.ends_with("avx2"))
      return Vectors::Avx2;
  }
  return Vectors::Portable;
}

Vectors detail::bestVectors() {
  // A guarded static could be left locked by a fork.
  static constinit std::atomic<Vectors> chosen{Vectors::Unknown};
  if (chosen == Vectors::Unknown)
    chosen = chooseVectors();
  return chosen;
}
