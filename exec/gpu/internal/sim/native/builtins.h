// CUDA's built-ins, for the host's compiler. Every kernel parses this, so it stays small and
// includes nothing.

#define GSQL_SIMULATOR 1
#define __device__
#define __host__
#define __constant__
#define __grid_constant__
#define __restrict__
#define __shared__ static
#define __forceinline__ inline
#define __noinline__
#define __align__(bytes) __attribute__((aligned(bytes)))
#define __builtin_assume(condition) ((void)0)
#define GSQL_UNCHECKED __attribute__((no_sanitize("kernel-address")))

typedef unsigned long size_t;
typedef long ptrdiff_t;
constexpr int warpSize = 32;

#define memcpy(to, from, size) (__builtin_constant_p(size) ? __builtin_memcpy(to, from, size) : gsql_copy(to, from, size))
#define memset(to, value, size) gsql_fill(to, value, size)
extern "C" int printf(const char*, ...);

#define GSQL_VECTOR2(name, T) \
  struct alignas(2 * sizeof(T)) name##2 { T x, y; }; \
  inline name##2 make_##name##2(T x, T y) { return {x, y}; }
#define GSQL_VECTORS(name, T) \
  GSQL_VECTOR2(name, T) \
  struct alignas(4 * sizeof(T)) name##4 { T x, y, z, w; }; \
  inline name##4 make_##name##4(T x, T y, T z, T w) { return {x, y, z, w}; }
GSQL_VECTORS(char, signed char)
GSQL_VECTORS(uchar, unsigned char)
GSQL_VECTORS(short, short)
GSQL_VECTORS(ushort, unsigned short)
GSQL_VECTORS(int, int)
GSQL_VECTORS(uint, unsigned)
GSQL_VECTORS(float, float)
GSQL_VECTOR2(longlong, long long)
GSQL_VECTOR2(ulonglong, unsigned long long)
GSQL_VECTOR2(double, double)

// Barriers and fences.

#define __syncthreads() ((void)gsql_barrier(__COUNTER__, 0))
#define __syncthreads_count(predicate) gsql_barrier(__COUNTER__, !!(predicate))
#define __syncthreads_or(predicate) (gsql_barrier(__COUNTER__, !!(predicate)) != 0)
#define __syncthreads_and(predicate) (gsql_barrier(__COUNTER__, !(predicate)) == 0)
#define __threadfence gsql_yield
#define __threadfence_block gsql_yield
#define __threadfence_system gsql_yield
#define __nanosleep(time) ((void)(time), gsql_spin())
#define __trap gsql_trap

// Warp operations.

inline unsigned long long gsql_bits(int value) { return (unsigned)value; }
inline unsigned long long gsql_bits(unsigned value) { return value; }
inline unsigned long long gsql_bits(long value) { return value; }
inline unsigned long long gsql_bits(unsigned long value) { return value; }
inline unsigned long long gsql_bits(long long value) { return value; }
inline unsigned long long gsql_bits(unsigned long long value) { return value; }
inline unsigned long long gsql_bits(float value) { return __builtin_bit_cast(unsigned, value); }
inline unsigned long long gsql_bits(double value) { return __builtin_bit_cast(unsigned long long, value); }

// The source is counted from the start of the lane's group of width lanes.
template <class T>
GSQL_UNCHECKED inline T gsql_from_lane(unsigned lanes, T value, int source, int width) {
  int lane = threadIdx.x % 32;
  union { unsigned long long bits; T value; } moved = {
      gsql_warp(gsql_shuffle, lanes, gsql_bits(value), source < 0 || source >= width ? lane : (lane & -width) + source)};
  return moved.value;
}
template <class T> inline auto __shfl_sync(unsigned lanes, T value, int source, int width = 32) {
  return gsql_from_lane(lanes, +value, source & (width - 1), width);
}
template <class T> inline auto __shfl_up_sync(unsigned lanes, T value, unsigned distance, int width = 32) {
  return gsql_from_lane(lanes, +value, threadIdx.x % width - distance % 32, width);
}
template <class T> inline auto __shfl_down_sync(unsigned lanes, T value, unsigned distance, int width = 32) {
  return gsql_from_lane(lanes, +value, threadIdx.x % width + distance % 32, width);
}
template <class T> inline auto __shfl_xor_sync(unsigned lanes, T value, int flipped, int width = 32) {
  int lane = threadIdx.x % 32, source = (lane ^ flipped) & 31;
  return gsql_from_lane(lanes, +value, source > (lane | (width - 1)) ? lane : source, 32);
}

#define __activemask() gsql_active_lanes(__COUNTER__)
inline void __syncwarp(unsigned lanes = ~0u) { gsql_warp(gsql_sync, lanes, 0, 0); }
inline unsigned __ballot_sync(unsigned lanes, int predicate) { return gsql_warp(gsql_ballot, lanes, predicate, 0); }
inline int __any_sync(unsigned lanes, int predicate) { return __ballot_sync(lanes, predicate) != 0; }
inline int __all_sync(unsigned lanes, int predicate) { return gsql_warp(gsql_all, lanes, predicate, 0); }
template <class T> inline unsigned __match_any_sync(unsigned lanes, T value) {
  return gsql_warp(gsql_match_any, lanes, gsql_bits(value), 0);
}
template <class T> inline unsigned __match_all_sync(unsigned lanes, T value, int* same) {
  *same = gsql_warp(gsql_match_all, lanes, gsql_bits(value), 0);
  return *same ? lanes : 0;
}

#if __CUDA_ARCH__ >= 800
#define GSQL_REDUCE(name, T) \
  inline T __reduce_##name##_sync(unsigned lanes, T value) { return gsql_warp(gsql_##name, lanes, (long long)value, 0); }
GSQL_REDUCE(add, int) GSQL_REDUCE(add, unsigned)
GSQL_REDUCE(min, int) GSQL_REDUCE(min, unsigned)
GSQL_REDUCE(max, int) GSQL_REDUCE(max, unsigned)
GSQL_REDUCE(and, unsigned) GSQL_REDUCE(or, unsigned) GSQL_REDUCE(xor, unsigned)
#endif

// Atomics, for exactly the types that CUDA has. They are unchecked so that nothing yields between
// their read and their write.

#define GSQL_UPDATE(T, result) { \
    gsql_before_atomic(address, sizeof(T)); \
    T old = *address; \
    if ((*address = result) != old) gsql_idle = 0; \
    return old; \
  }
#define GSQL_ATOMIC(name, T, result) GSQL_UNCHECKED inline T atomic##name(T* address, T value) GSQL_UPDATE(T, result)
#define GSQL_SWAP(T) \
  GSQL_UNCHECKED inline T atomicCAS(T* address, T expected, T value) GSQL_UPDATE(T, old == expected ? value : old)
#define GSQL_BITWISE_ATOMICS(T) \
  GSQL_ATOMIC(Min, T, value < old ? value : old) GSQL_ATOMIC(Max, T, value > old ? value : old) \
  GSQL_ATOMIC(And, T, old & value) GSQL_ATOMIC(Or, T, old | value) GSQL_ATOMIC(Xor, T, old ^ value)
#define GSQL_ATOMICS(T) GSQL_BITWISE_ATOMICS(T) GSQL_ATOMIC(Add, T, old + value) GSQL_ATOMIC(Exch, T, value) GSQL_SWAP(T)
GSQL_ATOMICS(int) GSQL_ATOMICS(unsigned) GSQL_ATOMICS(unsigned long long)
GSQL_BITWISE_ATOMICS(long long) GSQL_SWAP(unsigned short)
GSQL_ATOMIC(Sub, int, old - value) GSQL_ATOMIC(Sub, unsigned, old - value)
GSQL_ATOMIC(Add, float, old + value) GSQL_ATOMIC(Add, double, old + value) GSQL_ATOMIC(Exch, float, value)
GSQL_ATOMIC(Inc, unsigned, old >= value ? 0 : old + 1)
GSQL_ATOMIC(Dec, unsigned, old == 0 || old > value ? value : old - 1)

// Loads and stores with cache hints.

template <class T> inline T __ldg(const T* address) { return *address; }
template <class T, class V> inline void __stcs(T* address, V value) { *address = value; }
#define __ldca __ldg
#define __ldcg __ldg
#define __ldcs __ldg
#define __ldcv __ldg
#define __stcg __stcs

// Integer intrinsics.

inline int __popc(unsigned x) { return __builtin_popcount(x); }
inline int __popcll(unsigned long long x) { return __builtin_popcountll(x); }
inline int __clz(int x) { return x ? __builtin_clz(x) : 32; }
inline int __clzll(long long x) { return x ? __builtin_clzll(x) : 64; }
inline int __ffs(int x) { return __builtin_ffs(x); }
inline int __ffsll(long long x) { return __builtin_ffsll(x); }
inline unsigned long long __brevll(unsigned long long x) {
  x = (x & 0x5555555555555555) << 1 | (x >> 1 & 0x5555555555555555);
  x = (x & 0x3333333333333333) << 2 | (x >> 2 & 0x3333333333333333);
  return __builtin_bswap64((x & 0x0f0f0f0f0f0f0f0f) << 4 | (x >> 4 & 0x0f0f0f0f0f0f0f0f));
}
inline unsigned __brev(unsigned x) { return __brevll(x) >> 32; }
inline int __mulhi(int a, int b) { return (long long)a * b >> 32; }
inline unsigned __umulhi(unsigned a, unsigned b) { return (unsigned long long)a * b >> 32; }
inline long long __mul64hi(long long a, long long b) { return (__int128)a * b >> 64; }
inline unsigned long long __umul64hi(unsigned long long a, unsigned long long b) { return (unsigned __int128)a * b >> 64; }
inline unsigned long long gsql_join(unsigned low, unsigned high) { return (unsigned long long)high << 32 | low; }
inline unsigned __funnelshift_l(unsigned low, unsigned high, unsigned by) { return gsql_join(low, high) << by % 32 >> 32; }
inline unsigned __funnelshift_r(unsigned low, unsigned high, unsigned by) { return gsql_join(low, high) >> by % 32; }
inline unsigned __funnelshift_lc(unsigned low, unsigned high, unsigned by) { return by < 32 ? __funnelshift_l(low, high, by) : low; }
inline unsigned __funnelshift_rc(unsigned low, unsigned high, unsigned by) { return by < 32 ? __funnelshift_r(low, high, by) : high; }
inline unsigned __byte_perm(unsigned low, unsigned high, unsigned selectors) {
  unsigned result = 0;
  for (int i = 0; i < 4; i++) result |= (gsql_join(low, high) >> 8 * (selectors >> 4 * i & 7) & 0xff) << 8 * i;
  return result;
}
inline unsigned __vcmpeq4(unsigned a, unsigned b) {
  unsigned result = 0;
  for (unsigned byte = 0xff; byte; byte <<= 8) result |= (a ^ b) & byte ? 0 : byte;
  return result;
}

#define GSQL_EXTREMES(Result, A, B) \
  inline Result min(A a, B b) { return (Result)a < (Result)b ? a : b; } \
  inline Result max(A a, B b) { return (Result)a > (Result)b ? a : b; }
#define GSQL_INTEGER(T) \
  GSQL_EXTREMES(T, T, T) GSQL_EXTREMES(unsigned T, unsigned T, unsigned T) \
  GSQL_EXTREMES(unsigned T, unsigned T, T) GSQL_EXTREMES(unsigned T, T, unsigned T) \
  inline T abs(T x) { return x < 0 ? -x : x; }
GSQL_INTEGER(int) GSQL_INTEGER(long) GSQL_INTEGER(long long)
inline long long llabs(long long x) { return abs(x); }

// Floating point. Functions come from the host's library, so their last bit may differ from a card's.

#define GSQL_MATH1(name) \
  extern "C" double name(double); extern "C" float name##f(float); \
  inline float name(float x) { return name##f(x); }
#define GSQL_MATH2(name, Float, Double) \
  extern "C" double name(double, Double); extern "C" float name##f(float, Float); \
  inline float name(float x, Float y) { return name##f(x, y); }
GSQL_MATH1(fabs) GSQL_MATH1(floor) GSQL_MATH1(ceil) GSQL_MATH1(trunc) GSQL_MATH1(round) GSQL_MATH1(rint)
GSQL_MATH1(nearbyint) GSQL_MATH1(sqrt) GSQL_MATH1(cbrt) GSQL_MATH1(exp) GSQL_MATH1(exp2) GSQL_MATH1(exp10)
GSQL_MATH1(expm1) GSQL_MATH1(log) GSQL_MATH1(log2) GSQL_MATH1(log10) GSQL_MATH1(log1p) GSQL_MATH1(sin)
GSQL_MATH1(cos) GSQL_MATH1(tan) GSQL_MATH1(asin) GSQL_MATH1(acos) GSQL_MATH1(atan) GSQL_MATH1(sinh)
GSQL_MATH1(cosh) GSQL_MATH1(tanh) GSQL_MATH1(asinh) GSQL_MATH1(acosh) GSQL_MATH1(atanh) GSQL_MATH1(tgamma)
GSQL_MATH1(lgamma) GSQL_MATH1(erf)
GSQL_MATH2(pow, float, double) GSQL_MATH2(atan2, float, double) GSQL_MATH2(fmod, float, double)
GSQL_MATH2(fmin, float, double) GSQL_MATH2(fmax, float, double) GSQL_MATH2(copysign, float, double)
GSQL_MATH2(hypot, float, double) GSQL_MATH2(nextafter, float, double) GSQL_MATH2(remainder, float, double)
GSQL_MATH2(ldexp, int, int) GSQL_MATH2(scalbn, int, int) GSQL_MATH2(frexp, int*, int*) GSQL_MATH2(modf, float*, double*)
extern "C" {
double fma(double, double, double);
float fmaf(float, float, float);
long long llrint(double), llround(double), llrintf(float), llroundf(float);
int ilogb(double);
}

#define GSQL_FLOAT(T, letter) \
  inline bool isnan(T x) { return x != x; } \
  inline bool isinf(T x) { return __builtin_isinf(x); } \
  inline bool isfinite(T x) { return __builtin_isfinite(x); } \
  inline bool signbit(T x) { return __builtin_signbit(x); } \
  inline T abs(T x) { return fabs(x); } \
  inline T min(T a, T b) { return fmin(a, b); } \
  inline T max(T a, T b) { return fmax(a, b); } \
  inline T __##letter##add_rn(T a, T b) { return a + b; } \
  inline T __##letter##sub_rn(T a, T b) { return a - b; } \
  inline T __##letter##mul_rn(T a, T b) { return a * b; } \
  inline T __##letter##div_rn(T a, T b) { return a / b; }
GSQL_FLOAT(float, f) GSQL_FLOAT(double, d)
#define __fma_rn fma

#define GSQL_BIT_CAST(name, To, From) inline To name(From x) { return __builtin_bit_cast(To, x); }
GSQL_BIT_CAST(__float_as_int, int, float) GSQL_BIT_CAST(__int_as_float, float, int)
GSQL_BIT_CAST(__float_as_uint, unsigned, float) GSQL_BIT_CAST(__uint_as_float, float, unsigned)
GSQL_BIT_CAST(__double_as_longlong, long long, double) GSQL_BIT_CAST(__longlong_as_double, double, long long)
inline int __double2hiint(double x) { return __double_as_longlong(x) >> 32; }
inline int __double2loint(double x) { return __double_as_longlong(x); }
inline double __hiloint2double(int high, int low) { return __longlong_as_double(gsql_join(low, high)); }
inline double __ll2double_rn(long long x) { return x; }
inline double __ull2double_rn(unsigned long long x) { return x; }
inline float __ll2float_rn(long long x) { return x; }
inline float __ull2float_rn(unsigned long long x) { return x; }
inline float __double2float_rn(double x) { return x; }
inline long long __double2ll_rz(double x) { return x >= 0x1p63 ? ~0ull >> 1 : x > -0x1p63 ? (long long)x : 1ull << 63; }
inline long long __double2ll_rn(double x) { return __double2ll_rz(rint(x)); }

// The description by which the scheduler runs a kernel. One is appended for each.

extern "C" __attribute__((visibility("hidden"))) char __ehdr_start[], __bss_start[], _end[];
template <class Params> Params gsql_params_of(void (*)(Params));
constexpr unsigned long gsql_max_threads(unsigned long threads = 1024, int = 0, int = 0) { return threads; }

#define GSQL_EXPORT(name, bounds) \
  GSQL_UNCHECKED static void gsql_run_##name(const void* params) { name(*(const decltype(gsql_params_of(name))*)params); } \
  extern "C" __attribute__((visibility("default"))) const GsqlKernel gsql_kernel_##name = { \
      gsql_run_##name, sizeof(gsql_params_of(name)), gsql_max_threads bounds, __ehdr_start, __bss_start, _end};
