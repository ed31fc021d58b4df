// Times NVIDIA CUB's sort, selection and segmented scan on uniform random data, and plain copies.
// The argument is the number of rows. Each line of output is a name and one run's seconds.
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cub/cub.cuh>

constexpr int kRuns = 5;
constexpr int kRowsPerSegment = 100;

static void check(cudaError_t status) {
  if (status != cudaSuccess) {
    std::fprintf(stderr, "%s\n", cudaGetErrorString(status));
    std::exit(1);
  }
}

template <typename T>
static T* allocate(size_t count) {
  T* data;
  check(cudaMalloc(&data, count * sizeof(T)));
  return data;
}

__global__ void fill(int rows, uint64_t* wide, uint32_t* narrow, uint32_t* segments) {
  int row = blockIdx.x * blockDim.x + threadIdx.x;
  if (row >= rows) return;
  uint64_t bits = (row + 1) * 0x9e3779b97f4a7c15ull;
  bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9ull;
  bits = (bits ^ (bits >> 27)) * 0x94d049bb133111ebull;
  wide[row] = bits ^ (bits >> 31);
  narrow[row] = uint32_t(bits >> 32);
  segments[row] = row / kRowsPerSegment;
}

struct IsOdd {
  __host__ __device__ bool operator()(uint64_t value) const { return value & 1; }
};

// call is a CUB algorithm, which reports the scratch size that it needs when given no scratch.
template <typename Call>
static void measure(const char* name, Call call) {
  size_t bytes = 0;
  check(call(nullptr, bytes));
  void* scratch = allocate<char>(bytes);
  check(call(scratch, bytes));
  cudaEvent_t start, end;
  check(cudaEventCreate(&start));
  check(cudaEventCreate(&end));
  for (int run = 0; run < kRuns; run++) {
    check(cudaEventRecord(start));
    check(call(scratch, bytes));
    check(cudaEventRecord(end));
    check(cudaEventSynchronize(end));
    float milliseconds;
    check(cudaEventElapsedTime(&milliseconds, start, end));
    std::printf("%s %g\n", name, milliseconds / 1000.0);
  }
  check(cudaFree(scratch));
}

int main(int, char** arguments) {
  int rows = std::atoi(arguments[1]);
  uint64_t* wide = allocate<uint64_t>(rows);
  uint64_t* wide_out = allocate<uint64_t>(rows);
  uint32_t* narrow = allocate<uint32_t>(rows);
  uint32_t* narrow_out = allocate<uint32_t>(rows);
  uint32_t* segments = allocate<uint32_t>(rows);
  uint32_t* values_out = allocate<uint32_t>(rows);
  int* selected = allocate<int>(1);
  fill<<<(rows + 255) / 256, 256>>>(rows, wide, narrow, segments);
  check(cudaDeviceSynchronize());

  measure("sort_32_bit_keys", [&](void* scratch, size_t& bytes) {
    return cub::DeviceRadixSort::SortPairs(scratch, bytes, narrow, narrow_out, segments, values_out, rows);
  });
  measure("sort_64_bit_keys", [&](void* scratch, size_t& bytes) {
    return cub::DeviceRadixSort::SortPairs(scratch, bytes, wide, wide_out, segments, values_out, rows);
  });
  measure("select_half", [&](void* scratch, size_t& bytes) {
    return cub::DeviceSelect::If(scratch, bytes, wide, wide_out, selected, rows, IsOdd());
  });
  measure("scan_by_key", [&](void* scratch, size_t& bytes) {
    return cub::DeviceScan::InclusiveSumByKey(scratch, bytes, segments, wide, wide_out, rows);
  });
  const size_t copied = rows * sizeof(uint64_t);
  const auto measure_copy = [&](const char* name, void* to, const void* from) {
    measure(name, [&](void* scratch, size_t& bytes) {
      bytes = 1;
      return scratch ? cudaMemcpyAsync(to, from, copied, cudaMemcpyDefault) : cudaSuccess;
    });
  };
  void* pinned;
  check(cudaMallocHost(&pinned, copied));
  measure_copy("copy_64_bit_values", wide_out, wide);
  measure_copy("download_64_bit_values", pinned, wide);
  measure_copy("upload_64_bit_values", wide_out, pinned);
}
