#!/usr/bin/env bash
# Tests gsql on a real card, from one prebuilt binary (make bin/gsql.test) and this source tree.
#
#   tests/test-gpu.sh [PART...]     parts: sanitizers faults golden shared generated (default: all)
#
# BINARY   the test binary (bin/gsql.test)
# OUT      where logs and the golden files of failures go (a new temporary folder)
# QUERIES  how many generated queries to run on the ready tier (5000), from number FIRST (0)
# FUSED    how many of them to run on the fused tier too, and on both by turns (a tenth), since each is compiled
# WITHIN   start no query on a tier after this long, such as 5m (no limit)
# SHARED   the folder that holds sqlite/ and real/ (../shared/data)
set -uo pipefail
root=$(cd "$(dirname "$0")/.." && pwd)
binary=$(realpath "${BINARY:-$root/bin/gsql.test}")
shared=$(realpath -m "${SHARED:-$root/../shared/data}")
out=$(realpath -m "${OUT:-$(mktemp -d)}")
mkdir -p "$out" && cd "$root/tests" || exit
export GSQL_TEST_DEVICE=${GSQL_TEST_DEVICE:-gpu}

# check NAME EVIDENCE COMMAND... passes if the command does and its output matches EVIDENCE, so that a
# run in which nothing ran fails.
check() {
  local name=$1 evidence=$2 start=$SECONDS log status=0
  shift 2
  log=$(mktemp -p "$out") # so that a run which is killed leaves it there
  if "$@" >"$log" 2>&1 && grep -qE "$evidence" "$log"; then
    echo "ok    $name ($((SECONDS - start)) s): $(grep -E "$evidence" "$log" | tail -n 1 | sed 's/^[ =]*//')"
  else
    status=1
    echo "FAIL  $name ($((SECONDS - start)) s)"
    # A sanitizer's findings are counted by the kernel that they are in.
    sed -nE 's/^=+ +at ([A-Za-z_0-9]+).*/\1/p' "$log" | sort | uniq -c
    grep -vE '^ *(=== |--- PASS)' "$log" | head -n 30 | cut -c 1-400
  fi
  { echo "### $name" && grep -v '^=== ' "$log"; } >>"$out/test-gpu.log"
  rm "$log"
  return $status
}

run_tests=("$binary" -test.v -test.timeout 30m -test.run)

part_sanitizers() {
  local tool jobs=() status=0
  # This fills the kernel cache, so that no sanitizer waits for a compilation.
  check kernels '[1-9][0-9]* launches cover' "${run_tests[@]}" '^TestEveryKernelRuns$' || status=1
  for tool in memcheck racecheck synccheck initcheck; do
    GSQL_GPU_POOL=0 check "$tool" 'SUMMARY: 0 (errors|hazards)' \
      compute-sanitizer --tool "$tool" --error-exitcode 1 --print-limit 20000 "${run_tests[@]}" '^TestEveryKernelRuns$' -workers 1 &
    jobs+=($!)
  done
  GSQL_GPU_POOL=0 check 'memcheck of damaged files' 'SUMMARY: 0 errors' \
    compute-sanitizer --tool memcheck --error-exitcode 1 "${run_tests[@]}" '^TestDamagedParquetOnTheDevice$' &
  jobs+=($!)
  for job in "${jobs[@]}"; do wait "$job" || status=1; done
  return $status
}

# These tests spend most of their time waiting for one core to compile, so they are dealt among several processes.
part_faults() {
  local other_parts='Golden|SharedFiles|GeneratedOn|EveryKernel' no_card='Imports|Spill|OnTheCPU|WithinABatch|WithinARecord'
  local shards=$((($(nproc) + 2) / 3)) shard names job jobs=() status=0
  for ((shard = 0; shard < shards; shard++)); do
    names=$("$binary" -test.list '^Test' | grep -vE "$other_parts|$no_card" | awk "NR % $shards == $shard" | paste -sd '|')
    check "faults $((shard + 1)) of $shards" '^PASS' "${run_tests[@]}" "^($names)\$" -shared "$shared" &
    jobs+=($!)
  done
  for job in "${jobs[@]}"; do wait "$job" || status=1; done
  return $status
}

part_golden() { check golden '^--- PASS: TestGoldenOnDevice' "${run_tests[@]}" '^TestGoldenOnDevice$'; }

part_shared() {
  if [ ! -d "$shared" ]; then
    echo "skip  shared: $shared is absent"
    return
  fi
  check shared '^--- PASS: TestSharedFilesOnDevice' "${run_tests[@]}" '^TestSharedFilesOnDevice$' -shared "$shared"
}

part_generated() {
  local queries=${QUERIES:-5000} each status=0
  local fused=${FUSED:-$((queries / 10))}
  for each in "ready $queries" "fused $fused" "both $fused"; do
    set -- $each
    [ "$2" -gt 0 ] || continue
    GOGC=400 check "generated, $1" 'queries agreed.* [1-9][0-9]* kernels ran' "${run_tests[@]}" "^TestGeneratedOnDevice\$/^$1\$" \
      -queries "$2" -first "${FIRST:-0}" -within "${WITHIN:-0}" -failures "$out" -workers $(($(nproc) * 5 / 4)) || status=1
  done
  return $status
}

[ $# -gt 0 ] || set -- sanitizers faults golden shared generated
for part; do
  declare -F "part_$part" >/dev/null || { echo "there is no part named $part" >&2 && exit 2; }
done
status=0
for part; do "part_$part" || status=1; done
echo "The log is $out/test-gpu.log"
exit $status
