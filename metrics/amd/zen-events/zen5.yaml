events:
  # As Linux maps it. AMD's table for Zen 5 leaves out bit 3 of the umask.
  cache_references: cpu/event=0x60,umask=0xff/
  l1d_misses: {spec: "cpu/event=0x60,umask=0xe0/", vendor: l2_request_g1.all_dc}
  l2_prefetch_hits: {spec: "cpu/event=0x70,umask=0x1f/", vendor: l2_pf_hit_l2.l2_hwpf}
  l2_prefetch_l3_hits: {spec: "cpu/event=0x71,umask=0x1f/", vendor: l2_pf_miss_l2_hit_l3.l2_hwpf}
  l2_prefetch_l3_misses: {spec: "cpu/event=0x72,umask=0x1f/", vendor: l2_pf_miss_l2_l3.l2_hwpf}
  l2_fills: {spec: "cpu/event=0x165,umask=0xde/", vendor: l2_fill_rsp_src.all}
  miss_buffer_allocations: {spec: "cpu/event=0x41,umask=0x0f/", vendor: ls_mab_alloc.all_allocations}
  locks_retired: {spec: "cpu/event=0x25,umask=0x1f/", vendor: ls_locks.all}
  pipeline_restarts: {spec: "cpu/event=0x9f,umask=0x01/", vendor: bp_redirects.resync}
  empty_dispatch_cycles:
    spec: cpu/event=0x1a0,umask=0x01,cmask=8/
    vendor: de_no_dispatch_per_slot.no_ops_from_frontend
    narrowed: true

  # The top three bits of the umask choose one data type, and the low four the operations.
  fp_operations: {spec: "cpu/event=0x03,umask=0x0f/", vendor: fp_ret_sse_avx_ops.all}
  bfloat_operations: {spec: "cpu/event=0x03,umask=0x2f/", vendor: fp_ret_sse_avx_ops.bfloat16_flops + fp_ret_sse_avx_ops.all}
  scalar_fp32_operations: {spec: "cpu/event=0x03,umask=0x4f/", vendor: fp_ret_sse_avx_ops.scalar_single_flops + fp_ret_sse_avx_ops.all}
  packed_fp32_operations: {spec: "cpu/event=0x03,umask=0x6f/", vendor: fp_ret_sse_avx_ops.packed_single_flops + fp_ret_sse_avx_ops.all}
  scalar_fp64_operations: {spec: "cpu/event=0x03,umask=0x8f/", vendor: fp_ret_sse_avx_ops.scalar_double_flops + fp_ret_sse_avx_ops.all}
  packed_fp64_operations: {spec: "cpu/event=0x03,umask=0xaf/", vendor: fp_ret_sse_avx_ops.packed_double_flops + fp_ret_sse_avx_ops.all}
  fp_instructions: {spec: "cpu/event=0xcb,umask=0x07/", vendor: ex_ret_mmx_fp_instr.sse + ex_ret_mmx_fp_instr.mmx + ex_ret_mmx_fp_instr.x87}
  sse_avx_instructions: {spec: "cpu/event=0xcb,umask=0x04/", vendor: ex_ret_mmx_fp_instr.sse}
  mmx_x87_instructions: {spec: "cpu/event=0xcb,umask=0x03/", vendor: ex_ret_mmx_fp_instr.mmx + ex_ret_mmx_fp_instr.x87}

  decoder_ops: {spec: "cpu/event=0xaa,umask=0x01/", vendor: de_src_op_disp.x86_decoder}
  op_cache_ops: {spec: "cpu/event=0xaa,umask=0x02/", vendor: de_src_op_disp.op_cache}
  ops_dispatched: {spec: "cpu/event=0xaa,umask=0x07/", vendor: de_src_op_disp.all}
  dispatch_cycles: {spec: "cpu/event=0xaa,umask=0x07,cmask=1/", vendor: de_src_op_disp.all, narrowed: true}
  op_cache_cycles:
    spec: cpu/event=0xaa,umask=0x02,cmask=1/
    vendor: de_src_op_disp.op_cache
    narrowed: true
  decoder_cycles:
    spec: cpu/event=0xaa,umask=0x01,cmask=1/
    vendor: de_src_op_disp.x86_decoder
    narrowed: true
  decoder_2_cycles:
    spec: cpu/event=0xaa,umask=0x01,cmask=2/
    vendor: de_src_op_disp.x86_decoder
    narrowed: true
  decoder_3_cycles:
    spec: cpu/event=0xaa,umask=0x01,cmask=3/
    vendor: de_src_op_disp.x86_decoder
    narrowed: true
  decoder_4_cycles:
    spec: cpu/event=0xaa,umask=0x01,cmask=4/
    vendor: de_src_op_disp.x86_decoder
    narrowed: true

  int_registers_full_cycles: {spec: "cpu/event=0xae,umask=0x01/", vendor: de_dispatch_stall_cycle_dynamic_tokens_part1.int_phy_reg_file_rsrc_stall}
  load_queue_full_cycles: {spec: "cpu/event=0xae,umask=0x02/", vendor: de_dispatch_stall_cycle_dynamic_tokens_part1.load_queue_rsrc_stall}
  store_queue_full_cycles: {spec: "cpu/event=0xae,umask=0x04/", vendor: de_dispatch_stall_cycle_dynamic_tokens_part1.store_queue_rsrc_stall}
  branch_buffer_full_cycles: {spec: "cpu/event=0xae,umask=0x10/", vendor: de_dispatch_stall_cycle_dynamic_tokens_part1.taken_brnch_buffer_rsrc}
  fp_scheduler_full_cycles: {spec: "cpu/event=0xae,umask=0x40/", vendor: de_dispatch_stall_cycle_dynamic_tokens_part1.fp_sch_rsrc_stall}
  alu_token_stall_cycles: {spec: "cpu/event=0xaf,umask=0x01/", vendor: de_dispatch_stall_cycle_dynamic_tokens_part2.al_tokens}
  agu_scheduler_full_cycles: {spec: "cpu/event=0xaf,umask=0x02/", vendor: de_dispatch_stall_cycle_dynamic_tokens_part2.ag_tokens}
  int_flush_recovery_cycles: {spec: "cpu/event=0xaf,umask=0x04/", vendor: de_dispatch_stall_cycle_dynamic_tokens_part2.ex_flush_recovery}
  rob_full_cycles: {spec: "cpu/event=0xaf,umask=0x20/", vendor: de_dispatch_stall_cycle_dynamic_tokens_part2.retq}
  resource_stall_cycles: {spec: "cpu/event=0xae,umask=0x57,cmask=1/", vendor: de_dispatch_stall_cycle_dynamic_tokens_part1.int_phy_reg_file_rsrc_stall + de_dispatch_stall_cycle_dynamic_tokens_part1.load_queue_rsrc_stall + de_dispatch_stall_cycle_dynamic_tokens_part1.store_queue_rsrc_stall + de_dispatch_stall_cycle_dynamic_tokens_part1.taken_brnch_buffer_rsrc + de_dispatch_stall_cycle_dynamic_tokens_part1.fp_sch_rsrc_stall}
  token_stall_cycles: {spec: "cpu/event=0xaf,umask=0x27,cmask=1/", vendor: de_dispatch_stall_cycle_dynamic_tokens_part2.al_tokens + de_dispatch_stall_cycle_dynamic_tokens_part2.ag_tokens + de_dispatch_stall_cycle_dynamic_tokens_part2.ex_flush_recovery + de_dispatch_stall_cycle_dynamic_tokens_part2.retq}

terms:
  dispatch_width: 8
  fp32_operations: scalar_fp32_operations + packed_fp32_operations
  fp64_operations: scalar_fp64_operations + packed_fp64_operations

demo:
  loop_buffer_ops: 0
  dispatch_slots: 8 * cycles
  empty_dispatch_cycles: 0.6 * frontend_slots / 8
  scalar_fp32_operations: 0.05 * fp32_operations
  packed_fp32_operations: 0.95 * fp32_operations
  scalar_fp64_operations: 0.15 * fp64_operations
  packed_fp64_operations: 0.85 * fp64_operations
