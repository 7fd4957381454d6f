// The calls that beside_curand.py times. Each returns once the device is done,
// with 0 on success.

#include "curand_reference.cu"

#include <curand.h>

#include <map>
#include <string_view>

using Count = unsigned long long;

static curandGenerator_t generatorOf(curandRngType_t kind) {
  static std::map<curandRngType_t, curandGenerator_t> generators;
  curandGenerator_t &generator = generators[kind];
  if (!generator)
    curandCreateGenerator(&generator, kind);
  return generator;
}

static int start(curandGenerator_t generator, std::string_view name, void *out,
                 Count count) {
  auto *singles = static_cast<float *>(out);
  auto *doubles = static_cast<double *>(out);
  if (name == "bits uint32")
    return curandGenerate(generator, static_cast<unsigned *>(out), count);
  if (name == "random float32")
    return curandGenerateUniform(generator, singles, count);
  if (name == "random float64")
    return curandGenerateUniformDouble(generator, doubles, count);
  if (name == "normal float32")
    return curandGenerateNormal(generator, singles, count, 0, 1);
  if (name == "normal float64")
    return curandGenerateNormalDouble(generator, doubles, count, 0, 1);
  return CURAND_STATUS_TYPE_ERROR;
}

extern "C" int run_fill(bool isPhilox, const char *name, void *out, Count count) {
  curandGenerator_t generator = generatorOf(
      isPhilox ? CURAND_RNG_PSEUDO_PHILOX4_32_10 : CURAND_RNG_PSEUDO_XORWOW);
  int status = start(generator, name, out, count);
  return status ? status : cudaDeviceSynchronize();
}

extern "C" int run_asian(float spot, float strike, float drift, float shock,
                         int steps, float *out, Count count) {
  constexpr int block = 256;
  asian<<<(count + block - 1) / block, block>>>(1, count, spot, strike, drift,
                                                shock, steps, out);
  cudaError_t status = cudaGetLastError();
  return status ? status : cudaDeviceSynchronize();
}
