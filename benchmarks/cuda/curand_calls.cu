// The calls that race.py times. Each returns once the device is done,
// with 0 on success.

#include "curand_reference.cu"

#include <curand.h>

#include <map>
#include <string_view>

using Count = unsigned long long;

constexpr int block = 256;
static unsigned blocksFor(Count count) { return (count + block - 1) / block; }

static int finish() {
  cudaError_t status = cudaGetLastError();
  return status ? status : cudaDeviceSynchronize();
}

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
  asian<<<blocksFor(count), block>>>(1, count, spot, strike, drift, shock, steps,
                                     out);
  return finish();
}

static __global__ void tally(const int *where, const float *weights, Count count,
                             float *bins) {
  Count i = blockIdx.x * Count{block} + threadIdx.x;
  if (i < count)
    atomicAdd(&bins[where[i]], weights[i]);
}

extern "C" int run_tally(const int *where, const float *weights, Count count,
                         float *bins, Count size) {
  cudaMemsetAsync(bins, 0, size * sizeof(float));
  tally<<<blocksFor(count), block>>>(where, weights, count, bins);
  return finish();
}

static __global__ void setToOne(float *out) { out[threadIdx.x] = 1; }

extern "C" int run_set(float *out, Count count) {
  setToOne<<<1, count>>>(out);
  return finish();
}
