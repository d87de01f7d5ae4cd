# Events of Sandy Bridge, client and server.
events:
  load_walks: {spec: "cpu/event=0x08,umask=0x01/", vendor: DTLB_LOAD_MISSES.MISS_CAUSES_A_WALK}
  load_stlb_hits: {spec: "cpu/event=0x08,umask=0x10/", vendor: DTLB_LOAD_MISSES.STLB_HIT}
  queued_instructions: {spec: "cpu/event=0x17,umask=0x01/", vendor: INSTS_WRITTEN_TO_IQ.INSTS}
  queue_write_cycles:
    spec: cpu/event=0x17,umask=0x01,cmask=1/
    vendor: INSTS_WRITTEN_TO_IQ.INSTS
    narrowed: true
  flag_merge_occupancy: {spec: "cpu/event=0x59,umask=0x20/", vendor: PARTIAL_RAT_STALLS.FLAGS_MERGE_UOP}
  flag_merge_cycles:
    spec: cpu/event=0x59,umask=0x20,cmask=1/
    vendor: PARTIAL_RAT_STALLS.FLAGS_MERGE_UOP_CYCLES
  slow_lea_cycles: {spec: "cpu/event=0x59,umask=0x40/", vendor: PARTIAL_RAT_STALLS.SLOW_LEA_WINDOW}
  single_multiplies: {spec: "cpu/event=0x59,umask=0x80/", vendor: PARTIAL_RAT_STALLS.MUL_SINGLE_UOP}
  l1d_miss_stall_cycles:
    spec: cpu/event=0xa3,umask=0x06,cmask=6/
    vendor: CYCLE_ACTIVITY.STALLS_L1D_PENDING
  load_queue_full_cycles: {spec: "cpu/event=0xa2,umask=0x02/", vendor: RESOURCE_STALLS.LB}
  free_list_empty_cycles: {spec: "cpu/event=0x5b,umask=0x0c/", vendor: RESOURCE_STALLS2.ALL_FL_EMPTY}
  register_control_full_cycles:
    spec: cpu/event=0x5b,umask=0x0f/
    vendor: RESOURCE_STALLS2.ALL_PRF_CONTROL
  branch_order_buffer_full_cycles: {spec: "cpu/event=0x5b,umask=0x40/", vendor: RESOURCE_STALLS2.BOB_FULL}
  tracking_full_cycles: {spec: "cpu/event=0x5b,umask=0x4f/", vendor: RESOURCE_STALLS2.OOO_RSRC}
  both_registers_full_cycles: {spec: "cpu/event=0x5b,umask=0x01/", uncertain: true}
  int_registers_full_cycles: {spec: "cpu/event=0x5b,umask=0x04/", uncertain: true}
  fp_registers_full_cycles: {spec: "cpu/event=0x5b,umask=0x08/", uncertain: true}

terms:
  load_l2_misses: load_l3_hits + load_l3_misses
  load_l1_misses: load_l2_hits + load_l2_misses
