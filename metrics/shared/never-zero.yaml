# Events that are dead, and not rare, if they stay at 0. A family need not have every name.
never_zero:
  always: [package_energy, dram_energy, platform_energy, tsc]

  basic: [cycles, instructions]

  # Each is caused by the trial's loads, stores, flushes and branches, in user mode and on any CPU.
  at_work: [
    cycles, instructions, ref_cycles, ref-cycles, aperf, mperf, core_energy,
    ops_retired, ops_issued, ops_dispatched, ops_executed,
    retiring_slots, frontend_slots, backend_slots, bad_speculation_slots, mispredict_slots, recovery_cycles,
    general_slots, general_backend_slots, undelivered_slots, recovery_slots, fetch_latency_slots, crystal_cycles,
    branches, taken_branches, branch_misses, branch-misses, branch-loads, branch-load-misses,
    loads, stores, l1d_accesses, l1d_misses, l1i_accesses,
    L1-dcache-loads, L1-dcache-load-misses, L1-dcache-stores,
    l2_accesses, l2_hits, l2_misses, l2_fills, l2_demand_hits, l2_demand_misses,
    l3_accesses, l3_misses, cache_references, cache_misses, cache-references, cache-misses,
    LLC-loads, LLC-load-misses,
    load_l1_misses, load_l2_hits, load_l2_misses, load_l3_hits, load_l3_misses,
    local_dram_fills, all_dram_fills, demand_l2_fills, all_l2_fills,
    dtlb_misses, dtlb_walks, load_walks, dTLB-loads, dTLB-load-misses,
    slice_lookups, slice_misses, slice_ticks, uncore_ticks, arb_requests, memory_clocks,
    dram_accesses, dram_read_bytes, dram_write_bytes, dram_read_lines, dram_write_lines,
    dram_read_chunks, dram_write_chunks,
  ]
