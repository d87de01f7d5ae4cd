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
  op_queue_empty_cycles: stalled_cycles_frontend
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
  # A value for fan control, whose zero is not that of Celsius.
  degree_seconds: {spec: hwmon/temperature/, uncertain: true}

  returns: {spec: "cpu/event=0xc8/", vendor: RETIRED_NEAR_RETURNS}
  return_misses: {spec: "cpu/event=0xc9/", vendor: RETIRED_NEAR_RETURNS_MISPREDICTED}
  indirect_misses: {spec: "cpu/event=0xca/", vendor: RETIRED_INDIRECT_BRANCHES_MISPREDICTED}
  return_stack_hits: {spec: "cpu/event=0x88/", vendor: RETURN_STACK_HITS}
  return_stack_overflows: {spec: "cpu/event=0x89/", vendor: RETURN_STACK_OVERFLOWS}
  l1i_l2_fills: {spec: "cpu/event=0x82/", vendor: INSTRUCTION_CACHE_REFILLS_FROM_L2}
  l1i_system_fills: {spec: "cpu/event=0x83/", vendor: INSTRUCTION_CACHE_REFILLS_FROM_SYSTEM}
  code_restarts: {spec: "cpu/event=0x21/", vendor: PIPELINE_RESTART_DUE_TO_SELF_MODIFYING_CODE}

  l1d_active_cycles: {spec: "cpu/event=0x40,cmask=1/", vendor: DATA_CACHE_ACCESSES, narrowed: true}
  l1d_double_cycles: {spec: "cpu/event=0x40,cmask=2/", vendor: DATA_CACHE_ACCESSES, narrowed: true}
  l1d_refills: {spec: "cpu/event=0x42,umask=0x01/", vendor: "DATA_CACHE_REFILLS_FROM_L2_OR_NORTHBRIDGE:GOOD"}
  l2_data_misses: {spec: "cpu/event=0x43/", vendor: DATA_CACHE_REFILLS_FROM_NORTHBRIDGE}
  loads_dispatched: {spec: "cpu/event=0x29,umask=0x05/", vendor: "LS_DISPATCH:LOADS:LOAD_OP_STORES"}
  forward_conflicts: {spec: "cpu/event=0x2a,umask=0x01/", vendor: "CANCELLED_STORE_TO_LOAD:SIZE_ADDRESS_MISMATCHES"}
  misaligned_accesses: {spec: "cpu/event=0x47/", vendor: MISALIGNED_ACCESSES}
  misaligned_stores: {spec: "cpu/event=0x32/", uncertain: true}

  dispatch_stall_cycles: stalled_cycles_backend
  rob_full_cycles: {spec: "cpu/event=0xd5/", vendor: DISPATCH_STALL_FOR_RETIRE_QUEUE_FULL}
  scheduler_full_cycles: {spec: "cpu/event=0xd6/", vendor: DISPATCH_STALL_FOR_INT_SCHED_QUEUE_FULL}
  fp_scheduler_full_cycles: {spec: "cpu/event=0xd7/", vendor: DISPATCH_STALL_FOR_FPU_FULL}
  load_queue_full_cycles: {spec: "cpu/event=0xd8/", vendor: DISPATCH_STALL_FOR_LDQ_FULL}
  store_queue_full_cycles: {spec: "cpu/event=0x1d8/", vendor: DISPATCH_STALL_FOR_STQ_FULL}
  quiet_stall_cycles: {spec: "cpu/event=0xd9/", vendor: MICROSEQ_STALL_WAITING_FOR_ALL_QUIET}
  serializing_stall_cycles: {spec: "cpu/event=0xd3/", vendor: DISPATCH_STALL_FOR_SERIALIZATION}
  fetch_stall_cycles: {spec: "cpu/event=0x87/", vendor: INSTRUCTION_FETCH_STALL}
  int_registers_full_cycles: {spec: "cpu/event=0x1dd/", uncertain: true}
  fp_registers_full_cycles: {spec: "cpu/event=0x1de,umask=0xff/", uncertain: true}
  fp_load_buffer_full_cycles: {spec: "cpu/event=0x34/", uncertain: true}

  fp_pipe0_ops: {spec: "cpu/event=0x00,umask=0x01/", vendor: "DISPATCHED_FPU_OPS:OPS_PIPE0"}
  fp_pipe1_ops: {spec: "cpu/event=0x00,umask=0x02/", vendor: "DISPATCHED_FPU_OPS:OPS_PIPE1"}
  fp_pipe2_ops: {spec: "cpu/event=0x00,umask=0x04/", vendor: "DISPATCHED_FPU_OPS:OPS_PIPE2"}
  fp_pipe3_ops: {spec: "cpu/event=0x00,umask=0x08/", vendor: "DISPATCHED_FPU_OPS:OPS_PIPE3"}
  fp_scheduler_empty_cycles: {spec: "cpu/event=0x01/", vendor: CYCLES_FPU_EMPTY}
  fp_instructions: {spec: "cpu/event=0xcb,umask=0x07/", vendor: "RETIRED_MMX_FP_INSTRUCTIONS:ALL"}
  sse_avx_instructions: {spec: "cpu/event=0xcb,umask=0x04/", vendor: "RETIRED_MMX_FP_INSTRUCTIONS:SSE"}
  mmx_x87_instructions: {spec: "cpu/event=0xcb,umask=0x03/", vendor: "RETIRED_MMX_FP_INSTRUCTIONS:MMX:X87"}
  eliminated_sse_moves: {spec: "cpu/event=0x04,umask=0x02/", vendor: "MOVE_SCALAR_OPTIMIZATION:SSE_MOVE_OPS_ELIM"}
  sse_serializing_ops: {spec: "cpu/event=0x05,umask=0x03/", vendor: "RETIRED_SERIALIZING_OPS:SSE_RETIRED:SSE_MISPREDICTED"}
  x87_serializing_ops: {spec: "cpu/event=0x05,umask=0x0c/", vendor: "RETIRED_SERIALIZING_OPS:X87_RETIRED:X87_MISPREDICTED"}
  fp_exceptions: {spec: "cpu/event=0xdb,umask=0x03/", vendor: "FPU_EXCEPTIONS:TOTAL_FAULTS:TOTAL_TRAPS"}
  x87_operations: {spec: "cpu/event=0x1c0,umask=0x07/", uncertain: true}

terms:
  l2_writebacks: l2_victims - l2_clean_victims
  dtlb_misses: dtlb_l2_hits + dtlb_walks
  itlb_misses: itlb_l2_hits + itlb_walks
  dram_bytes: line_bytes * dram_accesses
  fetch_bytes: 32
  l2_code_hits: l1i_l2_fills
  l2_code_misses: l1i_system_fills
  l2_data_hits: l1d_refills - l2_data_misses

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
  l1d_refills: l1d_misses
  l2_data_misses: l1d_misses * (0.1 + 0.4 * scene_memory)
