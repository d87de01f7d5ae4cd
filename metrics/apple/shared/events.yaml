# Events go by their names in the system's database, as M4 renumbered them. The configurable
# counters see only user mode and the fixed ones the kernel too, so no ratio mixes the two kinds.
events:
  all_cycles: {spec: cpu/FIXED_CYCLES/, about: "Running cycles, the kernel's too."}
  all_instructions: {spec: cpu/FIXED_INSTRUCTIONS/, about: "Retired instructions, the kernel's too."}
  cycles: cpu/CORE_ACTIVE_CYCLE/
  instructions: cpu/INST_ALL/
  branches: cpu/INST_BRANCH/
  taken_branches: cpu/INST_BRANCH_TAKEN/
  branch_misses: cpu/BRANCH_MISPRED_NONSPEC/
  l1d_load_misses: cpu/L1D_CACHE_MISS_LD_NONSPEC/
  l1d_store_misses: cpu/L1D_CACHE_MISS_ST_NONSPEC/
  l1i_misses: cpu/L1I_CACHE_MISS_DEMAND/
  dtlb_misses: cpu/L1D_TLB_MISS/
  dtlb_walks: cpu/L2_TLB_MISS_DATA/
  itlb_misses: cpu/L1I_TLB_MISS_DEMAND/
  itlb_walks: cpu/L2_TLB_MISS_INSTRUCTION/
  map_stall_cycles: cpu/MAP_STALL/
  map_dispatch_stall_cycles: cpu/MAP_STALL_DISPATCH/
  map_rewind_cycles: cpu/MAP_REWIND/

terms:
  l1d_misses: l1d_load_misses + l1d_store_misses

demo:
  all_cycles: cycles
  all_instructions: instructions
  l1d_load_misses: 0.75 * l1d_misses
  l1d_store_misses: 0.25 * l1d_misses
  map_stall_cycles: (cycles - instructions / 4) * (lost_to_backend + lost_to_speculation)
  map_dispatch_stall_cycles: (cycles - instructions / 4) * lost_to_backend
  map_rewind_cycles: (cycles - instructions / 4) * 0.5 * lost_to_speculation
