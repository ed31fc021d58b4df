// The radix sort of 64-bit keys. The tile size is repeated in sorting/radix.go.
#include "radix_sort.cuh"

extern "C" __global__ void count_digits64(CountParams p) { count_digits<u64>(p); }
extern "C" __global__ void __launch_bounds__(THREADS, 2) scatter64(PassParams p) { scatter<u64, 15>(p); }
