// Kybos's fills and Asian option as one would write them over cuRAND's device
// API. Each loop step takes one Philox block, as Kybos's do.

#include <curand_kernel.h>

using State = curandStatePhilox4_32_10_t;

template <typename Block, typename Draw>
__device__ void fill(unsigned long long seed, long long count, Block *out,
                     Draw draw) {
  long long i = blockIdx.x * static_cast<long long>(blockDim.x) + threadIdx.x;
  State state;
  curand_init(seed, i, 0, &state);
#pragma unroll 1
  for (; i < count; i += gridDim.x * blockDim.x)
    out[i] = draw(&state);
}

#define FILL(name, Block, draw)                                                \
  extern "C" __global__ void name(unsigned long long seed, long long count,    \
                                  Block *out) {                                \
    fill(seed, count, out, [](State *state) { return draw(state); });          \
  }

FILL(bits_i32, uint4, curand4)
FILL(uniform_f32, float4, curand_uniform4)
FILL(normal_f32, float4, curand_normal4)
FILL(normal_f64, double2, curand_normal2_double)

// `steps` is a multiple of four.
extern "C" __global__ void asian(unsigned long long seed, long long count,
                                 float spot, float strike, float drift,
                                 float shock, int steps, float *out) {
  long long i = blockIdx.x * static_cast<long long>(blockDim.x) + threadIdx.x;
  if (i >= count)
    return;
  State state;
  curand_init(seed, i, 0, &state);
  float price = spot, total = 0;
  auto move = [&](float z) { total += price *= expf(drift + shock * z); };
#pragma unroll 1
  for (int step = 0; step < steps; step += 4) {
    float4 z = curand_normal4(&state);
    move(z.x);
    move(z.y);
    move(z.z);
    move(z.w);
  }
  out[i] = fmaxf((total + 0.5f * (spot - price)) / steps - strike, 0);
}
