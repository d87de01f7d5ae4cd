# perf_event's generic events. A family binds the hardware ones again with its own encodings,
# which the MSR source needs.
events:
  cycles: hardware/config=0/
  instructions: hardware/config=1/
  cache-references: hardware/config=2/
  cache-misses: hardware/config=3/
  branches: hardware/config=4/
  branch-misses: hardware/config=5/
  bus-cycles: hardware/config=6/
  stalled-cycles-frontend: hardware/config=7/
  stalled-cycles-backend: hardware/config=8/
  ref-cycles: hardware/config=9/
  cpu-cycles: cycles
  branch-instructions: branches
  idle-cycles-frontend: stalled-cycles-frontend
  idle-cycles-backend: stalled-cycles-backend

  # cache | operation << 8 | result << 16
  L1-dcache-loads: hw_cache/config=0x0/
  L1-dcache-load-misses: hw_cache/config=0x10000/
  L1-dcache-stores: hw_cache/config=0x100/
  L1-dcache-store-misses: hw_cache/config=0x10100/
  L1-dcache-prefetches: hw_cache/config=0x200/
  L1-icache-loads: hw_cache/config=0x1/
  L1-icache-load-misses: hw_cache/config=0x10001/
  LLC-loads: hw_cache/config=0x2/
  LLC-load-misses: hw_cache/config=0x10002/
  LLC-stores: hw_cache/config=0x102/
  LLC-store-misses: hw_cache/config=0x10102/
  dTLB-loads: hw_cache/config=0x3/
  dTLB-load-misses: hw_cache/config=0x10003/
  dTLB-stores: hw_cache/config=0x103/
  dTLB-store-misses: hw_cache/config=0x10103/
  iTLB-loads: hw_cache/config=0x4/
  iTLB-load-misses: hw_cache/config=0x10004/
  branch-loads: hw_cache/config=0x5/
  branch-load-misses: hw_cache/config=0x10005/
  node-loads: hw_cache/config=0x6/
  node-load-misses: hw_cache/config=0x10006/

  cpu-clock: software/config=0/
  task-clock: software/config=1/
  page-faults: software/config=2/
  context-switches: software/config=3/
  cpu-migrations: software/config=4/
  minor-faults: software/config=5/
  major-faults: software/config=6/
  alignment-faults: software/config=7/
  emulation-faults: software/config=8/
  dummy: software/config=9/
  bpf-output: software/config=10/
  cgroup-switches: software/config=11/
  faults: page-faults
  cs: context-switches
  migrations: cpu-migrations
