#include "Contract/HostTargets.h"

using namespace kybos;

/// Best first.
static std::vector<std::string> targetsOfThisArchitecture() {
  std::vector<std::string> targets = descriptorOf(Backend::Native).targets;
  std::erase_if(targets, [](const std::string &target) {
    return !target.starts_with(hostArchitecture());
  });
  return targets;
}

std::string kybos::hostTarget() {
  return std::string(hostArchitecture()) + "-host";
}

#if defined(__x86_64__)

#include <cpuid.h>

namespace {

struct Registers {
  unsigned eax = 0, ebx = 0, ecx = 0, edx = 0;
};

Registers cpuid(unsigned leaf) {
  Registers result;
  __get_cpuid_count(leaf, 0, &result.eax, &result.ebx, &result.ecx,
                    &result.edx);
  return result;
}

bool hasAll(unsigned bits, unsigned wanted) {
  return (bits & wanted) == wanted;
}

/// The psABI's level, from 1 to 4. `__builtin_cpu_supports` knows the levels
/// only in recent compilers.
int microarchitectureLevel() {
  unsigned basic = cpuid(1).ecx;
  unsigned structured = cpuid(7).ebx;
  unsigned extended = cpuid(0x80000001).ecx;
  if (!hasAll(basic, bit_SSE3 | bit_SSSE3 | bit_SSE4_1 | bit_SSE4_2 |
                         bit_POPCNT | bit_CMPXCHG16B) ||
      !hasAll(extended, bit_LAHF_LM))
    return 1;
  // The builtin also asks whether the system saves the wide registers.
  __builtin_cpu_init();
  if (!__builtin_cpu_supports("avx2") ||
      !hasAll(basic, bit_FMA | bit_F16C | bit_MOVBE) ||
      !hasAll(structured, bit_BMI | bit_BMI2) || !hasAll(extended, bit_LZCNT))
    return 2;
  if (!__builtin_cpu_supports("avx512f") ||
      !hasAll(structured,
              bit_AVX512BW | bit_AVX512CD | bit_AVX512DQ | bit_AVX512VL))
    return 3;
  return 4;
}

} // namespace

std::string_view kybos::hostArchitecture() { return "x86_64"; }

std::vector<std::string> detail::supportedNativeTargets() {
  std::vector<std::string> targets = targetsOfThisArchitecture();
  targets.erase(targets.begin(), targets.end() - microarchitectureLevel());
  return targets;
}

#elif defined(__aarch64__)

std::string_view kybos::hostArchitecture() { return "aarch64"; }

std::vector<std::string> detail::supportedNativeTargets() {
  return targetsOfThisArchitecture();
}

#else
#error "Kybos runs on x86-64 and AArch64"
#endif
