events:
  cycles: {spec: "cpu/event=0x76/", vendor: CPU_CLK_UNHALTED}
  instructions: {spec: "cpu/event=0xc0/", vendor: RETIRED_INSTRUCTIONS}
  ops_retired: {spec: "cpu/event=0xc1/", vendor: RETIRED_UOPS}
  branches: {spec: "cpu/event=0xc2/", vendor: RETIRED_BRANCH_INSTRUCTIONS}
  branch_misses: {spec: "cpu/event=0xc3/", vendor: RETIRED_MISPREDICTED_BRANCH_INSTRUCTIONS}
  taken_branches: {spec: "cpu/event=0xc4/", vendor: RETIRED_TAKEN_BRANCH_INSTRUCTIONS}
  l1d_accesses: {spec: "cpu/event=0x40/", vendor: DATA_CACHE_ACCESSES}
  l1d_misses: {spec: "cpu/event=0x41/", vendor: DATA_CACHE_MISSES}
  l1i_accesses: {spec: "cpu/event=0x80/", vendor: INSTRUCTION_CACHE_FETCHES}
  l1i_misses: {spec: "cpu/event=0x81/", vendor: INSTRUCTION_CACHE_MISSES}
  itlb_l2_hits: {spec: "cpu/event=0x84/", vendor: L1_ITLB_MISS_AND_L2_ITLB_HIT}
  misaligned_accesses: {spec: "cpu/event=0x47/", vendor: MISALIGNED_ACCESSES}

terms:
  dtlb_misses: dtlb_l2_hits + dtlb_walks
  itlb_misses: itlb_l2_hits + itlb_walks
  l2_code_hits: l1i_l2_fills
  l2_code_misses: l1i_system_fills

demo:
  dtlb_l2_hits: dtlb_misses - dtlb_walks
  itlb_l2_hits: itlb_misses - itlb_walks
  l2_data_misses: l1d_misses * (0.1 + 0.4 * scene_memory)
  l2_data_hits: l1d_misses - l2_data_misses
