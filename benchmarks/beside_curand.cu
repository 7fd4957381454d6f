// cuRAND's fills, and the Asian option as one would write it over cuRAND's
// device API. Each function returns once the device is done, with 0 on success.

#include <curand.h>
#include <curand_kernel.h>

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

extern "C" int fill(bool isPhilox, const char *name, void *out, Count count) {
  curandGenerator_t generator = generatorOf(
      isPhilox ? CURAND_RNG_PSEUDO_PHILOX4_32_10 : CURAND_RNG_PSEUDO_XORWOW);
  int status = start(generator, name, out, count);
  return status ? status : cudaDeviceSynchronize();
}

/// `steps` is a multiple of four.
__global__ void payoffs(Count seed, Count count, float spot, float strike,
                        float drift, float shock, int steps, float *out) {
  Count i = blockIdx.x * static_cast<Count>(blockDim.x) + threadIdx.x;
  if (i >= count)
    return;
  curandStatePhilox4_32_10_t state;
  curand_init(seed, i, 0, &state);
  float price = spot, total = 0;
  auto move = [&](float z) { total += price *= expf(drift + shock * z); };
  for (int step = 0; step < steps; step += 4) {
    float4 z = curand_normal4(&state);
    move(z.x);
    move(z.y);
    move(z.z);
    move(z.w);
  }
  out[i] = fmaxf((total + 0.5f * (spot - price)) / steps - strike, 0);
}

extern "C" int asian(float spot, float strike, float drift, float shock,
                     int steps, float *out, Count count) {
  constexpr int block = 256;
  payoffs<<<(count + block - 1) / block, block>>>(1, count, spot, strike, drift,
                                                  shock, steps, out);
  cudaError_t status = cudaGetLastError();
  return status ? status : cudaDeviceSynchronize();
}
