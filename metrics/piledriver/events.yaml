families: [piledriver]
events:
  cycles: {spec: "cpu/event=0x76/", vendor: CPU_CLK_UNHALTED}
  instructions: {spec: "cpu/event=0xc0/", vendor: RETIRED_INSTRUCTIONS}
  ops_retired: {spec: "cpu/event=0xc1/", vendor: RETIRED_UOPS}
  branches: {spec: "cpu/event=0xc2/", vendor: RETIRED_BRANCH_INSTRUCTIONS}
  branch_misses: {spec: "cpu/event=0xc3/", vendor: RETIRED_MISPREDICTED_BRANCH_INSTRUCTIONS}
  taken_branches: {spec: "cpu/event=0xc4/", vendor: RETIRED_TAKEN_BRANCH_INSTRUCTIONS}
  cache_references: {spec: "cpu/event=0x7d,umask=0x07/", vendor: "REQUESTS_TO_L2:INSTRUCTIONS:DATA:TLB_WALK"}
  cache_misses: {spec: "cpu/event=0x7e,umask=0x07/", vendor: "L2_CACHE_MISS:INSTRUCTIONS:DATA:TLB_WALK"}
  stalled_cycles_frontend: {spec: "cpu/event=0xd0/", vendor: DECODER_EMPTY}
  stalled_cycles_backend: {spec: "cpu/event=0xd1/", vendor: DISPATCH_STALLS}

  l1d_accesses: {spec: "cpu/event=0x40/", vendor: DATA_CACHE_ACCESSES}
  l1d_misses: {spec: "cpu/event=0x41,umask=0x01/", vendor: "DATA_CACHE_MISSES:DC_MISS_STREAMING_STORE"}
  l1i_accesses: {spec: "cpu/event=0x80/", vendor: INSTRUCTION_CACHE_FETCHES}
  l1i_misses: {spec: "cpu/event=0x81/", vendor: INSTRUCTION_CACHE_MISSES}
  l2_accesses: {spec: "cpu/event=0x7d,umask=0x47/", vendor: "REQUESTS_TO_L2:INSTRUCTIONS:DATA:TLB_WALK:PREFETCHER"}
  l2_misses: {spec: "cpu/event=0x7e,umask=0x17/", vendor: "L2_CACHE_MISS:ALL"}
  l2_fills: {spec: "cpu/event=0x7f,umask=0x01/", vendor: "L2_CACHE_FILL_WRITEBACK:L2_FILLS"}
  l2_victims: {spec: "cpu/event=0x7f,umask=0x02/", vendor: "L2_CACHE_FILL_WRITEBACK:L2_WRITEBACKS"}
  l2_clean_victims: {spec: "cpu/event=0x7f,umask=0x04/", vendor: "L2_CACHE_FILL_WRITEBACK:L2_WRITEBACKS_CLEAN"}

  dtlb_l2_hits: {spec: "cpu/event=0x45,umask=0x07/", vendor: "UNIFIED_TLB_HIT:4K_DATA:2M_DATA:1G_DATA"}
  dtlb_walks: {spec: "cpu/event=0x46,umask=0x07/", vendor: "UNIFIED_TLB_MISS:4K_DATA:2M_DATA:1GB_DATA"}
  itlb_l2_hits: {spec: "cpu/event=0x84/", vendor: L1_ITLB_MISS_AND_L2_ITLB_HIT}
  itlb_walks: {spec: "cpu/event=0x85,umask=0x07/", vendor: "L1_ITLB_MISS_AND_L2_ITLB_MISS:ALL"}

  fp_operations: {spec: "cpu/event=0x03,umask=0xff/", vendor: "RETIRED_SSE_OPS:ALL"}
  fp32_operations: {spec: "cpu/event=0x03,umask=0x0f/", vendor: "RETIRED_SSE_OPS:SINGLE_ADD_SUB_OPS:SINGLE_MUL_OPS:SINGLE_DIV_OPS:SINGLE_MUL_ADD_OPS"}
  fp64_operations: {spec: "cpu/event=0x03,umask=0xf0/", vendor: "RETIRED_SSE_OPS:DOUBLE_ADD_SUB_OPS:DOUBLE_MUL_OPS:DOUBLE_DIV_OPS:DOUBLE_MUL_ADD_OPS"}

  dram_accesses: {spec: "amd_nb/event=0xe0,umask=0x3f/", vendor: "DRAM_ACCESSES:ALL"}
  local_dram_fills: {spec: "amd_nb/event=0xe9,umask=0xa8/", vendor: "CPU_IO_REQUESTS_TO_MEMORY_IO:LOCAL_CPU_TO_LOCAL_MEM"}
  remote_dram_fills: {spec: "amd_nb/event=0xe9,umask=0x98/", vendor: "CPU_IO_REQUESTS_TO_MEMORY_IO:LOCAL_CPU_TO_REMOTE_MEM"}
  degree_seconds: hwmon/temperature/

terms:
  l2_writebacks: l2_victims - l2_clean_victims
  dtlb_misses: dtlb_l2_hits + dtlb_walks
  itlb_misses: itlb_l2_hits + itlb_walks
  dram_bytes: line_bytes * dram_accesses

demo:
  cache_references: 0.9 * l2_accesses
  cache_misses: 0.8 * l2_misses
  l2_victims: l2_misses
  l2_clean_victims: l2_victims - l2_writebacks
  dtlb_l2_hits: dtlb_misses - dtlb_walks
  itlb_l2_hits: itlb_misses - itlb_walks
  fp32_operations: 3 * fp_instructions
  fp64_operations: fp_instructions
  fp_operations: fp32_operations + fp64_operations
  dram_accesses: dram_read_lines + dram_write_lines
