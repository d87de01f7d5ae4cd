events:
  ops_retired: {spec: "cpu/event=0xc1/", vendor: ex_ret_cops}
  # Eight can retire in a cycle, but AMD says that the event counts no more than four.
  retire_5_cycles: {spec: "cpu/event=0xc1,cmask=5/", vendor: ex_ret_cops, narrowed: true, uncertain: true}
  retire_6_cycles: {spec: "cpu/event=0xc1,cmask=6/", vendor: ex_ret_cops, narrowed: true, uncertain: true}
  retire_8_cycles: {spec: "cpu/event=0xc1,cmask=8/", vendor: ex_ret_cops, narrowed: true, uncertain: true}
  retire_bursts: {spec: "cpu/event=0xc1,cmask=8,edge=1/", vendor: ex_ret_cops, narrowed: true, uncertain: true}
  l1i_accesses: {spec: "cpu/event=0x80/", vendor: ic_fw32}
  l1i_misses: {spec: "cpu/event=0x81/", vendor: ic_fw32_miss}
  itlb_hits: {spec: "cpu/event=0x94/", vendor: bp_l1_tlb_fetch_hit}
  itlb_l2_hits: {spec: "cpu/event=0x84/", vendor: bp_l1_tlb_miss_l2_hit}
  itlb_walks: {spec: "cpu/event=0x85/", vendor: bp_l1_tlb_miss_l2_miss}
  fp32_operations: {spec: "cpu/event=0x03,umask=0x0f/", vendor: fp_ret_sse_avx_ops.sp_add_sub_flops + fp_ret_sse_avx_ops.sp_mult_flops + fp_ret_sse_avx_ops.sp_div_flops + fp_ret_sse_avx_ops.sp_mult_add_flops}
  fp64_operations: {spec: "cpu/event=0x03,umask=0xf0/", vendor: fp_ret_sse_avx_ops.dp_add_sub_flops + fp_ret_sse_avx_ops.dp_mult_flops + fp_ret_sse_avx_ops.dp_div_flops + fp_ret_sse_avx_ops.dp_mult_add_flops}
  stalled_cycles_frontend: {spec: "cpu/event=0x87,umask=0x02/", vendor: ic_fetch_stall.ic_stall_dq_empty}
  stalled_cycles_backend: {spec: "cpu/event=0x87,umask=0x01/", vendor: ic_fetch_stall.ic_stall_back_pressure}

  sse_serializing_ops: {spec: "cpu/event=0x05,umask=0x03/", vendor: fp_retired_ser_ops.sse_bot_ret + fp_retired_ser_ops.sse_ctrl_ret}
  x87_serializing_ops: {spec: "cpu/event=0x05,umask=0x0c/", vendor: fp_retired_ser_ops.x87_bot_ret + fp_retired_ser_ops.x87_ctrl_ret}
  fp_scheduler_empty_cycles: {spec: "cpu/event=0x01/", vendor: fp_sched_empty}
  x87_operations: {spec: "cpu/event=0x02,umask=0x07/", vendor: fp_retx87_fp_ops.all}
  fma_operations: {spec: "cpu/event=0x03,umask=0x88/", vendor: fp_ret_sse_avx_ops.sp_mult_add_flops + fp_ret_sse_avx_ops.dp_mult_add_flops}
  add_multiply_operations: {spec: "cpu/event=0x03,umask=0x33/", vendor: fp_ret_sse_avx_ops.sp_add_sub_flops + fp_ret_sse_avx_ops.sp_mult_flops + fp_ret_sse_avx_ops.dp_add_sub_flops + fp_ret_sse_avx_ops.dp_mult_flops}
  fp_divide_operations: {spec: "cpu/event=0x03,umask=0x44/", vendor: fp_ret_sse_avx_ops.sp_div_flops + fp_ret_sse_avx_ops.dp_div_flops}
  software_prefetches: {spec: "cpu/event=0x4b,umask=0x07/", vendor: ls_pref_instr_disp.load_prefetch_w + ls_pref_instr_disp.store_prefetch_w + ls_pref_instr_disp.prefetch_nta}
  rob_full_cycles: {spec: "cpu/event=0xaf,umask=0x40/", vendor: de_dis_dispatch_token_stalls0.retire_token_stall}
  agu_scheduler_full_cycles: {spec: "cpu/event=0xaf,umask=0x20/", vendor: de_dis_dispatch_token_stalls0.agsq_token_stall}
  alu_token_stall_cycles: {spec: "cpu/event=0xaf,umask=0x10/", vendor: de_dis_dispatch_token_stalls0.alu_token_stall}
  int_queue0_full_cycles: {spec: "cpu/event=0xaf,umask=0x08/", vendor: de_dis_dispatch_token_stalls0.alsq3_0_token_stall}
  int_queue3_full_cycles: {spec: "cpu/event=0xaf,umask=0x04/", vendor: de_dis_dispatch_token_stalls0.alsq3_token_stall}
  scheduler_full_cycles: {spec: "cpu/event=0xaf,umask=0x0f,cmask=1/", vendor: de_dis_dispatch_token_stalls0.alsq1_token_stall + de_dis_dispatch_token_stalls0.alsq2_token_stall + de_dis_dispatch_token_stalls0.alsq3_token_stall + de_dis_dispatch_token_stalls0.alsq3_0_token_stall}

  # These are in libpfm4's table for Zen 1, and not in Linux's.
  decoder_ops: cpu/event=0xaa,umask=0x01/
  op_cache_ops: cpu/event=0xaa,umask=0x02/
  ops_dispatched: cpu/event=0xaa,umask=0x03/
  dispatch_cycles: cpu/event=0xaa,umask=0x03,cmask=1/
  op_cache_cycles: cpu/event=0xaa,umask=0x02,cmask=1/
  decoder_cycles: cpu/event=0xaa,umask=0x01,cmask=1/
  decoder_2_cycles: cpu/event=0xaa,umask=0x01,cmask=2/
  decoder_3_cycles: cpu/event=0xaa,umask=0x01,cmask=3/
  decoder_4_cycles: cpu/event=0xaa,umask=0x01,cmask=4/
  int_registers_full_cycles: cpu/event=0xae,umask=0x01/
  load_queue_full_cycles: cpu/event=0xae,umask=0x02/
  store_queue_full_cycles: cpu/event=0xae,umask=0x04/
  branch_buffer_full_cycles: cpu/event=0xae,umask=0x10/
  fp_registers_full_cycles: cpu/event=0xae,umask=0x20/
  fp_scheduler_full_cycles: cpu/event=0xae,umask=0x40/
  software_l2_fills: cpu/event=0x59,umask=0x01/
  software_l3_fills: cpu/event=0x59,umask=0x02/
  software_dram_fills: cpu/event=0x59,umask=0x08/
  prefetch_l2_fills: cpu/event=0x5a,umask=0x01/
  prefetch_l3_fills: cpu/event=0x5a,umask=0x02/
  prefetch_dram_fills: cpu/event=0x5a,umask=0x08/
  prefetch_fills_beyond_l3: cpu/event=0x5a,umask=0x58/
  prefetch_remote_fills: cpu/event=0x5a,umask=0x50/

  demand_l2_fills: {spec: "cpu/event=0x43,umask=0x01/", uncertain: true}
  demand_l3_fills: {spec: "cpu/event=0x43,umask=0x02/", uncertain: true}
  local_dram_fills: {spec: "cpu/event=0x43,umask=0x08/", uncertain: true}
  remote_dram_fills: {spec: "cpu/event=0x43,umask=0x40/", uncertain: true}
  demand_fills_beyond_l3: {spec: "cpu/event=0x43,umask=0x58/", uncertain: true}
  demand_remote_fills: {spec: "cpu/event=0x43,umask=0x50/", uncertain: true}

terms:
  fetch_bytes: 32
