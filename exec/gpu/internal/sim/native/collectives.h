// Barriers and warp operations.

namespace {

template <class Visit>
void each_lane(unsigned lanes, Visit visit) {
  for (; lanes; lanes &= lanes - 1) visit(__builtin_ctz(lanes));
}

Thread* warp_threads() { return launch->block->threads + threadIdx.x / 32 * 32; }

// The result of an operation that gives every lane the same.
u64 combine(GsqlWarpOperation operation, unsigned members) {
  const Thread* threads = warp_threads();
  long long result = threads[__builtin_ctz(members)].value;
  unsigned truthful = 0;
  bool same = true;
  each_lane(members, [&](int lane) {
    long long value = threads[lane].value;
    truthful |= unsigned(value != 0) << lane;
    if (lane == __builtin_ctz(members)) return;
    switch (operation) {
      case gsql_add: result += value; break;
      case gsql_min: result = value < result ? value : result; break;
      case gsql_max: result = value > result ? value : result; break;
      case gsql_and: result &= value; break;
      case gsql_or: result |= value; break;
      case gsql_xor: result ^= value; break;
      default: same &= value == result;
    }
  });
  switch (operation) {
    case gsql_ballot: return truthful;
    case gsql_all: return truthful == members;
    case gsql_match_all: return same;
    default: return result;
  }
}

// Completes the operation with that mask, if all its living lanes have come to it.
void finish_warp_operation(unsigned lanes) {
  Warp& warp = this_warp();
  unsigned members = lanes & warp.alive;
  if (members & ~warp.waiting) return;
  Thread* threads = warp_threads();
  GsqlWarpOperation operation = threads[__builtin_ctz(members)].operation;
  bool same_mask = true, same_operation = true;
  each_lane(members, [&](int lane) {
    same_mask &= threads[lane].lanes == lanes;
    same_operation &= threads[lane].operation == operation;
  });
  if (!same_mask) return;
  if (!same_operation) fail("the lanes of mask %#x are in different warp operations", lanes);

  u64 combined = operation == gsql_shuffle ? 0 : combine(operation, members);
  each_lane(members, [&](int lane) {
    Thread& thread = threads[lane];
    if (operation == gsql_shuffle) {
      thread.result = members >> thread.source & 1 ? threads[thread.source].value : poison * 0x0101010101010101ull;
    } else if (operation == gsql_match_any) {
      thread.result = 0;
      each_lane(members, [&](int other) { thread.result |= u64(threads[other].value == thread.value) << other; });
    } else {
      thread.result = combined;
    }
  });
  warp.waiting &= ~members;
  wake(threadIdx.x / 32, members);
}

}  // namespace

u64 gsql_warp(GsqlWarpOperation operation, unsigned lanes, u64 value, int source) {
  if (!(lanes & this_lane())) fail("a warp operation's mask %#x leaves out its own lane", lanes);
  spend(4);
  Thread& thread = *launch->thread;
  thread.operation = operation;
  thread.lanes = lanes;
  thread.value = value;
  thread.source = source;
  this_warp().waiting |= this_lane();
  suspend();
  finish_warp_operation(lanes);
  reschedule();
  return thread.result;
}

// A card promises no particular convergence, so this gives the lanes that happen to reach the same
// call while the first of them lingers.
unsigned gsql_active_lanes(int site) {
  Thread& thread = *launch->thread;
  Warp& warp = this_warp();
  thread.source = site;
  warp.converging |= this_lane();
  for (int patience = random_bits() % 8; patience > 0 && warp.converging & this_lane(); patience--) reschedule();
  if (warp.converging & this_lane()) {
    Thread* threads = warp_threads();
    unsigned together = 0;
    each_lane(warp.converging, [&](int lane) { together |= unsigned(threads[lane].source == site) << lane; });
    each_lane(together, [&](int lane) { threads[lane].result = together; });
    warp.converging &= ~together;
  }
  return thread.result;
}

int gsql_barrier(int site, int predicate) {
  Block& block = *launch->block;
  if (block.alive != blockDim.x) fail("reached a barrier that %u threads ended without", blockDim.x - block.alive);
  if (block.arrived && block.barrier_site != site) fail("reached one barrier while others wait at another");
  spend(4);
  block.barrier_site = site;
  block.votes += predicate;
  suspend();
  if (++block.arrived == blockDim.x) {
    block.last_votes = block.votes;
    block.arrived = block.votes = 0;
    for (unsigned warp = 0; warp * 32 < blockDim.x; warp++) wake(warp, block.warps[warp].alive);
  }
  reschedule(block.arrived == 0);
  return block.last_votes;
}
