// Checks of a kernel's memory accesses. The compiler's sanitizers put a call before each one, so a
// bad access becomes an error with no signal handler, and any access that other threads could see is a chance to preempt.

namespace {

constexpr long mean_fuel = 128;

bool within(const char* address, unsigned long size, const char* start, unsigned long length) {
  unsigned long offset = address - start;
  return offset < length && size <= length - offset;
}

// Most accesses of unoptimised code are to its own stack, so this reads no memory.
inline bool on_stack(const char* address, unsigned long size) {
  const unsigned long own = (unsigned long)__builtin_dwarf_cfa(), first = (unsigned long)address;
  return ((first ^ own) | ((first + size - 1) ^ own)) < stack_size;
}

__attribute__((always_inline)) inline void check_range(const char* address, unsigned long size, const char* verb) {
  const Request& request = *launch->request;
  if (within(address, size, request.arena, request.arena_size)) {
    unsigned long offset = address - request.arena;
    for (unsigned long unit = offset / 16; unit <= (offset + size - 1) / 16; unit++) {
      if (!request.allocated[unit]) fail("%s %lu bytes at %p, outside any allocation", verb, size, address);
    }
  } else if (!within(address, size, gsql_dynamic_shared, request.shared_bytes) &&
             !within(address, size, request.kernel->image, request.kernel->end - request.kernel->image)) {
    fail("%s %lu bytes at %p, which is neither device nor shared memory", verb, size, address);
  }
}

// It is not inlined, so that an access to the stack saves no registers.
__attribute__((noinline)) void access_elsewhere(const char* address, unsigned long size, bool writes) {
  if (--launch->fuel <= 0) {
    launch->fuel = random_bits() % (2 * mean_fuel);
    spend(2 * mean_fuel);
    gsql_yield();
  }
  check_range(address, size, writes ? "writes" : "reads");
  if (writes) gsql_idle = 0;
}

inline void access(const void* pointer, unsigned long size, bool writes) {
  if (size > 0 && !on_stack((const char*)pointer, size)) access_elsewhere((const char*)pointer, size, writes);
}

// The start of what the undefined-behaviour sanitizer passes.
struct Place {
  const char* file;
  unsigned line;
};

}  // namespace

void gsql_before_atomic(const void* address, unsigned long size) {
  if ((unsigned long)address % size) fail("misaligned atomic of %lu bytes at %p", size, address);
  check_range((const char*)address, size, "atomically updates");
  spend(16);
  if (random_bits() % 4 == 0) gsql_yield();
}

void* gsql_copy(void* to, const void* from, unsigned long size) {
  access(from, size, false);
  access(to, size, true);
  return memmove(to, from, size);
}

void* gsql_fill(void* to, int value, unsigned long size) {
  access(to, size, true);
  return memset(to, value, size);
}

#pragma GCC visibility push(default)
extern "C" {

#define SIZED_CHECKS(size) \
  void __asan_load##size##_noabort(const void* address) { access(address, size, false); } \
  void __asan_store##size##_noabort(const void* address) { access(address, size, true); }
SIZED_CHECKS(1) SIZED_CHECKS(2) SIZED_CHECKS(4) SIZED_CHECKS(8) SIZED_CHECKS(16)
void __asan_loadN_noabort(const void* address, unsigned long size) { access(address, size, false); }
void __asan_storeN_noabort(const void* address, unsigned long size) { access(address, size, true); }
void __asan_handle_no_return() {}

void __ubsan_handle_type_mismatch_v1_abort(const Place* place, const void* address) {
  fail("misaligned access at %p (%s:%u)", address, place->file, place->line);
}

// A card gives an arbitrary quotient, but the host would trap.
void __ubsan_handle_divrem_overflow_abort(const Place* place) {
  fail("integer division by zero (%s:%u)", place->file, place->line);
}

}
#pragma GCC visibility pop
