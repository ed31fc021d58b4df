#include "base.cuh"

struct Params {
  i64* out;
  i64* null;
};

#define KERNEL(name) extern "C" __global__ void name(Params p)

KERNEL(write_past_end) { p.out[global_thread() + 1] = 1; }
KERNEL(read_null) { p.out[0] = p.null[threadIdx.x]; }
KERNEL(overrun_shared) { dynamic_shared<u8>()[threadIdx.x + 1] = 1; }
KERNEL(load_misaligned) { *(uint4*)p.out = *(const uint4*)(p.out + 3); }
KERNEL(divide_by_zero) { p.out[0] = threadIdx.x / p.out[1]; }

KERNEL(skip_barrier) {
  if (threadIdx.x != 40) __syncthreads();
}

KERNEL(split_barrier) {
  if (threadIdx.x < 32) {
    __syncthreads();
  } else {
    __syncthreads();
  }
}

KERNEL(shuffle_without_some) {
  if (lane_id() < 16) p.out[0] = __shfl_sync(full_warp, 1, 0);
  __syncthreads();
}

KERNEL(wait_for_ever) {
  while (load_volatile(p.out) == 0) continue;
}

extern "C" __global__ __launch_bounds__(32, 2) void bounded(Params p) {}

struct OtherParams {
  i64 a, b, c;
};

extern "C" __global__ void other_params(OtherParams p) {}
