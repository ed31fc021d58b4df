// What the scheduler's library offers to the kernels that are loaded beside it.

struct uint3 { unsigned x, y, z; };

enum GsqlWarpOperation {
  gsql_sync, gsql_shuffle, gsql_ballot, gsql_all, gsql_match_any, gsql_match_all,
  gsql_add, gsql_min, gsql_max, gsql_and, gsql_or, gsql_xor,
};

// A module's zero-initialised data is its __shared__ variables and nothing else.
struct GsqlKernel {
  void (*run)(const void* params);
  unsigned long params_size, max_threads;
  char *image, *shared, *end;
};

#pragma GCC visibility push(default)
extern "C" {
extern __thread uint3 threadIdx, blockIdx, blockDim, gridDim;
extern __thread char* gsql_dynamic_shared;

// The work done since memory last changed or a thread ended. Too much of it is a hang.
extern __thread unsigned long gsql_idle;

void gsql_yield();
void gsql_spin();
void gsql_before_atomic(const void* address, unsigned long size);
void gsql_trap();

// Returns how many threads passed a true predicate.
int gsql_barrier(int site, int predicate);

unsigned long long gsql_warp(GsqlWarpOperation operation, unsigned lanes, unsigned long long value, int source);
unsigned gsql_active_lanes(int site);
void* gsql_copy(void* to, const void* from, unsigned long size);
void* gsql_fill(void* to, int value, unsigned long size);
}
#pragma GCC visibility pop
