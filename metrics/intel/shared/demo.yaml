# Rates of the events that old and recent cores both bind.
demo:
  loads: 0.7 * l1d_accesses
  stores: 0.3 * l1d_accesses
  load_walks: 0.8 * dtlb_walks
  store_walks: 0.2 * dtlb_walks
  load_stlb_hits: 0.75 * (dtlb_misses - dtlb_walks)
  store_stlb_hits: 0.25 * (dtlb_misses - dtlb_walks)
  code_stlb_hits: itlb_misses - itlb_walks
  load_l1_misses: 0.5 * l1d_misses
  load_l2_misses: load_l1_misses * l2_misses / l2_accesses
  load_l3_misses: load_l2_misses * l3_misses / l3_accesses
  load_l2_hits: load_l1_misses - load_l2_misses
  load_l3_hits: load_l2_misses - load_l3_misses
  retire_1_instruction_cycles: instructions / 2.9
  retire_2_instruction_cycles: 0.85 * retire_1_instruction_cycles
  retire_3_instruction_cycles: 0.6 * retire_1_instruction_cycles
  retire_4_instruction_cycles: 0.45 * retire_1_instruction_cycles
  decoder_overrides: branches * (0.002 + 0.05 * scene_frontend)
