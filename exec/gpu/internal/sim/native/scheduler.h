// Runs a grid on one host thread, with a fiber for each of its threads.
//
// A few blocks are live at once. The scheduler stays with a block, and within it with a warp, for a
// random while, so that some run far ahead of others, and picks among a warp's lanes at random.

#include <cstdarg>
#include <cstdio>
#include <cstring>

__thread uint3 threadIdx, blockIdx, blockDim, gridDim;
__thread char* gsql_dynamic_shared;
__thread unsigned long gsql_idle;

// Go's side of this is the type request.
struct Request {
  const GsqlKernel* kernel;
  unsigned long blocks, threads, shared_bytes, seed;
  char* arena;
  unsigned long arena_size;
  const char* allocated;  // a byte for each 16 of the arena
  char failure[256];
};

namespace {

typedef unsigned long long u64;

constexpr int live_blocks = 4;
constexpr int poison = 0xdb;
constexpr unsigned long hang_after = 1ul << 30;

struct Thread {
  Context context;
  char* stack;  // null until the thread first runs

  // The warp operation that it is in.
  GsqlWarpOperation operation;
  unsigned lanes;
  int source;
  u64 value, result;
};

struct Warp {
  unsigned alive, runnable, waiting, converging;  // sets of lanes
};

struct Block {
  unsigned index, alive;
  unsigned runnable;  // a set of warps
  unsigned arrived;
  int barrier_site, votes, last_votes;
  Warp warps[32];
  Thread threads[1024];

  // Static shared memory has one address, so a block's is kept here while another runs.
  std::vector<char> saved_shared;
  std::vector<__int128> dynamic_shared;
};

struct Launch {
  Request* request;
  const void* params;
  u64 random;
  unsigned long started, first_block, static_shared;
  long block_turn;  // switches left before another block gets one
  long fuel;        // accesses beyond its stack left before the thread is preempted

  Block* block;
  Thread* thread;
  Context host;
  Block blocks[live_blocks];
  std::vector<char*> stacks, idle_stacks;
};

__thread Launch* launch;

unsigned random_bits() {
  launch->random = launch->random * 6364136223846793005ull + 1442695040888963407ull;
  return launch->random >> 33;
}

int random_member(unsigned set) {
  int from = random_bits() % 32;
  return (from + __builtin_ctz(set >> from | set << (-from & 31))) % 32;
}

// Abandons every fiber.
[[noreturn]] void leave() {
  Context abandoned;
  switch_context(&abandoned, &launch->host);
  __builtin_unreachable();
}

[[noreturn]] __attribute__((format(printf, 1, 2))) void fail(const char* format, ...) {
  char* text = launch->request->failure;
  int used = sprintf(text, "block %u, thread %u: ", blockIdx.x, threadIdx.x);
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(text + used, sizeof launch->request->failure - used, format, arguments);
  va_end(arguments);
  leave();
}

Warp& this_warp() { return launch->block->warps[threadIdx.x / 32]; }
unsigned this_lane() { return 1u << threadIdx.x % 32; }

void wake(int warp, unsigned lanes) {
  launch->block->warps[warp].runnable |= lanes;
  launch->block->runnable |= 1u << warp;
}

void suspend() {
  if (!(this_warp().runnable &= ~this_lane())) launch->block->runnable &= ~(1u << threadIdx.x / 32);
}

void start_block(Block& block) {
  const Request& request = *launch->request;
  // A prime above any grid size gives an order that is not the blocks' own.
  block.index = (launch->first_block + launch->started++ * 2654435761ul) % request.blocks;
  block.alive = request.threads;
  block.runnable = block.arrived = block.votes = 0;
  for (unsigned first = 0; first < request.threads; first += 32) {
    unsigned lanes = request.threads - first >= 32 ? ~0u : (1u << (request.threads - first)) - 1;
    block.warps[first / 32] = {lanes, lanes, 0, 0};
    block.runnable |= 1u << first / 32;
  }
  for (unsigned i = 0; i < request.threads; i++) block.threads[i].stack = nullptr;
  block.saved_shared.assign(launch->static_shared + 1, (char)poison);
  block.dynamic_shared.resize(request.shared_bytes / 16 + 1);
  memset(block.dynamic_shared.data(), poison, request.shared_bytes);
}

// Moves to a block that has work, or ends the launch if there is none.
void choose_block() {
  Block* previous = launch->block && launch->block->alive ? launch->block : nullptr;
  unsigned candidates = 0;
  for (int i = 0; i < live_blocks; i++) {
    if (launch->blocks[i].alive || launch->started < launch->request->blocks) candidates |= 1u << i;
  }
  if (!candidates) leave();
  int slot;
  do slot = random_bits() % live_blocks;
  while (!(candidates >> slot & 1));
  Block& next = launch->blocks[slot];
  if (!next.alive) start_block(next);
  if (&next != previous) {
    char* shared = launch->request->kernel->shared;
    if (previous) memcpy(previous->saved_shared.data(), shared, launch->static_shared);
    memcpy(shared, next.saved_shared.data(), launch->static_shared);
  }
  launch->block = &next;
  blockIdx.x = next.index;
  gsql_dynamic_shared = (char*)next.dynamic_shared.data();
  // Turns are long enough to pay for those copies, and of very different lengths.
  launch->block_turn = random_bits() % ((64 + launch->static_shared / 128) << random_bits() % 6);
}

char* take_stack() {
  if (launch->idle_stacks.empty()) {
    char* stack = map_stack();
    if (!stack) fail("no memory for a thread's stack");
    launch->stacks.push_back(stack);
    return stack;
  }
  char* stack = launch->idle_stacks.back();
  launch->idle_stacks.pop_back();
  return stack;
}

void run_thread();

// Makes some runnable thread the current one, but does not switch to it.
Thread* choose_thread(bool leave_warp) {
  Block* block = launch->block;
  if (block && block->alive && !block->runnable) {
    fail("deadlock: of %u threads, %u wait at a barrier and the rest in warp operations", block->alive, block->arrived);
  }
  if (!block || !block->alive || --launch->block_turn < 0) {
    choose_block();
    block = launch->block;
  }
  int warp = threadIdx.x / 32;
  if (leave_warp || !(block->runnable >> warp & 1) || random_bits() % 256 == 0) warp = random_member(block->runnable);
  threadIdx.x = warp * 32 + random_member(block->warps[warp].runnable);
  Thread* thread = launch->thread = &block->threads[threadIdx.x];
  if (!thread->stack) prepare_context(&thread->context, thread->stack = take_stack(), run_thread);
  return thread;
}

void reschedule(bool leave_warp = false) {
  Thread* from = launch->thread;
  Thread* to = choose_thread(leave_warp);
  if (to != from) switch_context(&from->context, &to->context);
}

void spend(unsigned long work) {
  if ((gsql_idle += work) > hang_after) fail("hang: threads keep running, but none writes or ends");
}

void finish_warp_operation(unsigned lanes);

void run_thread() {
  launch->request->kernel->run(launch->params);
  Block& block = *launch->block;
  if (block.arrived) fail("ended while others wait at a barrier");
  gsql_idle = 0;
  block.alive--;
  suspend();
  Warp& warp = this_warp();
  warp.alive &= ~this_lane();
  // Warp operations do not wait for lanes that have ended.
  for (unsigned left = warp.waiting; (left &= warp.waiting); left &= left - 1) {
    finish_warp_operation(block.threads[threadIdx.x / 32 * 32 + __builtin_ctz(left)].lanes);
  }
  char* stack = launch->thread->stack;
  Thread* next = choose_thread(false);
  launch->idle_stacks.push_back(stack);  // only after the choice, which may take one: this is still in use
  Context ended;
  switch_context(&ended, &next->context);
}

void run_first_thread() {
  Context ended;
  switch_context(&ended, &choose_thread(true)->context);
}

// Launches are kept for their stacks, which are slow to map.
std::mutex idle_launches_mutex;
std::vector<Launch*> idle_launches;

Launch* take_launch() {
  std::lock_guard<std::mutex> lock(idle_launches_mutex);
  if (idle_launches.empty()) return new Launch();
  Launch* idle = idle_launches.back();
  idle_launches.pop_back();
  return idle;
}

}  // namespace

void gsql_yield() { reschedule(random_bits() % 4 == 0); }

void gsql_spin() {
  spend(64);
  launch->block_turn -= 8;
  gsql_yield();
}

void gsql_trap() { fail("trap"); }

extern "C" __attribute__((visibility("default"))) void gsql_launch(Request* request, const void* params) {
  launch = take_launch();
  launch->request = request;
  launch->params = params;
  launch->random = request->seed;
  launch->started = gsql_idle = 0;
  launch->first_block = random_bits();
  launch->fuel = 1;
  launch->static_shared = request->kernel->end - request->kernel->shared;
  launch->block = nullptr;
  for (Block& block : launch->blocks) block.alive = 0;
  launch->idle_stacks = launch->stacks;
  threadIdx = blockIdx = {0, 0, 0};
  blockDim = {(unsigned)request->threads, 1, 1};
  gridDim = {(unsigned)request->blocks, 1, 1};

  if (launch->stacks.empty()) {
    if (char* stack = map_stack()) launch->idle_stacks = launch->stacks = {stack};
  }
  if (launch->stacks.empty()) {
    strcpy(request->failure, "no memory for a thread's stack");
  } else {
    // Even the first choice is made on a fiber, since it can fail.
    Context first;
    prepare_context(&first, take_stack(), run_first_thread);
    switch_context(&launch->host, &first);
  }
  fflush(stdout);  // a kernel that is being debugged may have printed

  std::lock_guard<std::mutex> lock(idle_launches_mutex);
  idle_launches.push_back(launch);
}
