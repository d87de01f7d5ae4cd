events:
  cache_references: {spec: "cpu/event=0x7d,umask=0x07/", vendor: "REQUESTS_TO_L2:INSTRUCTIONS:DATA:TLB_WALK"}
  cache_misses: {spec: "cpu/event=0x7e,umask=0x07/", vendor: "L2_CACHE_MISS:INSTRUCTIONS:DATA:TLB_WALK"}
  stalled_cycles_frontend: {spec: "cpu/event=0xd0/", vendor: DECODER_EMPTY}
  stalled_cycles_backend: {spec: "cpu/event=0xd1/", vendor: DISPATCH_STALLS}

  l2_accesses: {spec: "cpu/event=0x7d,umask=0x27/", vendor: "REQUESTS_TO_L2:INSTRUCTIONS:DATA:TLB_WALK:HW_PREFETCH_FROM_DC"}
  l2_misses: {spec: "cpu/event=0x7e,umask=0x0f/", vendor: "L2_CACHE_MISS:ALL"}
  l2_fills: {spec: "cpu/event=0x7f,umask=0x01/", vendor: "L2_FILL_WRITEBACK:L2_FILLS"}
  l2_data_hits: {spec: "cpu/event=0x42,umask=0x1e/", vendor: "DATA_CACHE_REFILLS:L2_SHARED:L2_EXCLUSIVE:L2_OWNED:L2_MODIFIED"}
  l2_data_misses: {spec: "cpu/event=0x42,umask=0x01/", vendor: "DATA_CACHE_REFILLS:SYSTEM"}
  l1i_l2_fills: {spec: "cpu/event=0x82/", vendor: INSTRUCTION_CACHE_REFILLS_FROM_L2}
  l1i_system_fills: {spec: "cpu/event=0x83/", vendor: INSTRUCTION_CACHE_REFILLS_FROM_SYSTEM}
  dtlb_l2_hits: {spec: "cpu/event=0x45,umask=0x07/", vendor: "L1_DTLB_MISS_AND_L2_DTLB_HIT:ALL"}
  dtlb_walks: {spec: "cpu/event=0x46,umask=0x07/", vendor: "L1_DTLB_AND_L2_DTLB_MISS:ALL"}
  itlb_walks: {spec: "cpu/event=0x85,umask=0x03/", vendor: "L1_ITLB_MISS_AND_L2_ITLB_MISS:ALL"}

  # OP_TYPE counts lanes rather than micro-operations.
  fp_operations: {spec: "cpu/event=0x03,umask=0x7f/", vendor: "RETIRED_SSE_OPERATIONS:ALL"}
  fp32_operations: {spec: "cpu/event=0x03,umask=0x47/", vendor: "RETIRED_SSE_OPERATIONS:SINGLE_ADD_SUB_OPS:SINGLE_MUL_OPS:SINGLE_DIV_OPS:OP_TYPE"}
  fp64_operations: {spec: "cpu/event=0x03,umask=0x78/", vendor: "RETIRED_SSE_OPERATIONS:DOUBLE_ADD_SUB_OPS:DOUBLE_MUL_OPS:DOUBLE_DIV_OPS:OP_TYPE"}

  returns: {spec: "cpu/event=0xc8/", vendor: RETIRED_NEAR_RETURNS}
  return_misses: {spec: "cpu/event=0xc9/", vendor: RETIRED_NEAR_RETURNS_MISPREDICTED}
  indirect_misses: {spec: "cpu/event=0xca/", vendor: RETIRED_INDIRECT_BRANCHES_MISPREDICTED}
  return_stack_hits: {spec: "cpu/event=0x88/", vendor: RETURN_STACK_HITS}
  return_stack_overflows: {spec: "cpu/event=0x89/", vendor: RETURN_STACK_OVERFLOWS}
  code_restarts: {spec: "cpu/event=0x21/", vendor: PIPELINE_RESTART_DUE_TO_SELF_MODIFYING_CODE}
  forward_conflicts: {spec: "cpu/event=0x2a,umask=0x07/", vendor: "CANCELLED_STORE_TO_LOAD_FORWARD_OPERATIONS:ALL"}
  op_queue_empty_cycles: stalled_cycles_frontend
  dispatch_stall_cycles: stalled_cycles_backend
  rob_full_cycles: {spec: "cpu/event=0xd5/", vendor: DISPATCH_STALL_FOR_REORDER_BUFFER_FULL}
  scheduler_full_cycles: {spec: "cpu/event=0xd6/", vendor: DISPATCH_STALL_FOR_RESERVATION_STATION_FULL}
  fp_scheduler_full_cycles: {spec: "cpu/event=0xd7/", vendor: DISPATCH_STALL_FOR_FPU_FULL}
  quiet_stall_cycles: {spec: "cpu/event=0xd9/", vendor: DISPATCH_STALL_WAITING_FOR_ALL_QUIET}
  serializing_stall_cycles: {spec: "cpu/event=0xd3/", vendor: DISPATCH_STALL_FOR_SERIALIZATION}
  fetch_stall_cycles: {spec: "cpu/event=0x87/", vendor: INSTRUCTION_FETCH_STALL}
  fp_exceptions: {spec: "cpu/event=0xdb,umask=0x0f/", vendor: "FPU_EXCEPTIONS:ALL"}

  # The northbridge borrows a core's counter, and every core of the node would see the same count.
  dram_accesses: {spec: "cpu/event=0xe0,umask=0x3f/", vendor: "DRAM_ACCESSES_PAGE:ALL", scope: die}
  local_dram_fills: {spec: "cpu/event=0xe9,umask=0xa8/", vendor: "CPU_IO_REQUESTS_TO_MEMORY_IO:CPU_TO_MEM:FROM_LOCAL_NODE:TO_LOCAL_NODE", scope: die}
  remote_dram_fills: {spec: "cpu/event=0xe9,umask=0x98/", vendor: "CPU_IO_REQUESTS_TO_MEMORY_IO:CPU_TO_MEM:FROM_LOCAL_NODE:TO_REMOTE_NODE", scope: die}
  # A value for fan control, whose zero is not that of Celsius.
  degree_seconds: {spec: hwmon/temperature/, uncertain: true}

terms:
  dram_bytes: line_bytes * dram_accesses

demo:
  cache_references: 0.9 * l2_accesses
  cache_misses: 0.8 * l2_misses
  l2_fills: l2_accesses
  fp32_operations: 2 * fp_instructions
  fp64_operations: fp_instructions
  fp_operations: fp32_operations + fp64_operations
  dram_accesses: dram_read_lines + dram_write_lines
