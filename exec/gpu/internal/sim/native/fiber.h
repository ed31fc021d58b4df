// Stacks, and switching between them.

#include <sys/mman.h>

#include <mutex>
#include <vector>

namespace {

constexpr unsigned long stack_size = 512 << 10, stack_guard = 64 << 10;

#ifdef __x86_64__

// swapcontext makes a system call, so this saves the callee's registers itself.
struct Context { void** top; };

extern "C" __attribute__((visibility("hidden"))) void switch_context(Context* from, Context* to);
asm(R"(
  .pushsection .text
switch_context:
  pushq %rbp; pushq %rbx; pushq %r12; pushq %r13; pushq %r14; pushq %r15
  movq %rsp, (%rdi)
  movq (%rsi), %rsp
  popq %r15; popq %r14; popq %r13; popq %r12; popq %rbx; popq %rbp
  ret
  .popsection
)");

void prepare_context(Context* context, char* stack, void (*entry)()) {
  // Staggering the tops keeps them from all falling in the same cache sets.
  unsigned long stagger = (unsigned long)stack / stack_size / 2 % 61 * 1088;
  void** top = (void**)(stack + stack_size - stagger);
  *--top = nullptr;  // entry's return address
  *--top = (void*)entry;
  context->top = top - 6;
}

#else

}  // namespace
#include <ucontext.h>
namespace {

typedef ucontext_t Context;

void switch_context(Context* from, Context* to) { swapcontext(from, to); }

void prepare_context(Context* context, char* stack, void (*entry)()) {
  getcontext(context);
  context->uc_stack.ss_sp = stack + stack_guard;
  context->uc_stack.ss_size = stack_size - stack_guard;
  context->uc_link = nullptr;
  makecontext(context, entry, 0);
}

#endif

// A stack starts at a multiple of its size, so that an address alone tells whose it is. Returns null if there is no memory.
char* map_stack() {
  void* room = mmap(nullptr, 2 * stack_size, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_STACK, -1, 0);
  char* stack = (char*)(((unsigned long)room + stack_size - 1) & -stack_size);
  return room == MAP_FAILED || mprotect(stack + stack_guard, stack_size - stack_guard, PROT_READ | PROT_WRITE) ? nullptr : stack;
}

}  // namespace
