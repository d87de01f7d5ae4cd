# The architectural events. Whether the last cache is an L3 is for each family to say.
events:
  cycles: {spec: "cpu/event=0x3c/", vendor: CPU_CLK_UNHALTED.THREAD_P,
    renamed: {CPU_CLK_UNHALTED.CORE_P: [goldmont-plus]}}
  instructions: {spec: "cpu/event=0xc0/", vendor: INST_RETIRED.ANY_P}
  ref_cycles: {spec: "cpu/event=0x00,umask=0x03/", vendor: CPU_CLK_UNHALTED.REF_TSC}
  branches: {spec: "cpu/event=0xc4/", vendor: BR_INST_RETIRED.ALL_BRANCHES}
  branch_misses: {spec: "cpu/event=0xc5/", vendor: BR_MISP_RETIRED.ALL_BRANCHES}
  cache_references: {spec: "cpu/event=0x2e,umask=0x4f/", vendor: LONGEST_LAT_CACHE.REFERENCE}
  cache_misses: {spec: "cpu/event=0x2e,umask=0x41/", vendor: LONGEST_LAT_CACHE.MISS}
  # Intel's names for the same events on the fixed counters.
  inst_retired.any: instructions
  cpu_clk_unhalted.thread: cycles
  cpu_clk_unhalted.core: cycles

fallbacks:
  # A guest has no APERF and MPERF. Reference cycles tick with the TSC while the CPU runs, as MPERF does.
  frequency: [cycles / ref_cycles * tsc / time(tsc)]

metrics:
  ref_cycle_rate:
    title: Ref cyc/s
    formula: ref_cycles / seconds
    unit: per_second
    about: Cycles of the fixed base clock each second in which the CPU was not halted.
  llc_reference_rate:
    title: Cache refs/s
    formula: cache_references / seconds
    unit: per_second
    about: Requests from the cores to the last-level cache each second.
  llc_hit_bandwidth:
    title: Cache hit BW
    formula: line_bytes * (cache_references - cache_misses) / seconds
    unit: bytes_per_second
    about: Data that the last-level cache served, at one line a hit.

views:
  architectural:
    title: Architectural events
    about: Branches and the last-level cache, from the events that all Intel CPUs share.
    needs: [llc_hitrate]
    metrics: [ipc, branch_accuracy, branch_mpki, branch_share, llc_hitrate, llc_mpki,
              llc_reference_rate, llc_hit_bandwidth]
