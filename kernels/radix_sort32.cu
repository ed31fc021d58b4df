// The radix sort of 32-bit keys. The tile size is repeated in sorting/radix.go.
#include "radix_sort.cuh"

extern "C" __global__ void count_digits32(CountParams p) { count_digits<u32>(p); }
extern "C" __global__ void __launch_bounds__(THREADS, 2) scatter32(PassParams p) { scatter<u32, 20>(p); }
