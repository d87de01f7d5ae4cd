events:
  cache_references: {spec: "cpu/event=0x60,umask=0xff/", vendor: l2_request_g1.all_no_prefetch + l2_request_g1.prefetch_l2_cmd + l2_request_g1.l2_hw_pf}
  l1d_misses: {spec: "cpu/event=0x60,umask=0xe8/", vendor: l2_request_g1.rd_blk_l + l2_request_g1.rd_blk_x + l2_request_g1.ls_rd_blk_c_s + l2_request_g1.change_to_x}
  l2_prefetch_hits: {spec: "cpu/event=0x70,umask=0xff/", vendor: l2_pf_hit_l2}
  l2_prefetch_l3_hits: {spec: "cpu/event=0x71,umask=0xff/", vendor: l2_pf_miss_l2_hit_l3}
  l2_prefetch_l3_misses: {spec: "cpu/event=0x72,umask=0xff/", vendor: l2_pf_miss_l2_l3}
  dtlb_walks: {spec: "cpu/event=0x45,umask=0xf0/", vendor: l2_dtlb_misses}
  fp_operations: {spec: "cpu/event=0x03,umask=0xff/", vendor: fp_ret_sse_avx_ops.all}

  l3_accesses: {spec: "amd_l3/event=0x04,umask=0xff/", vendor: l3_lookup_state.all_l3_req_typs}
  l3_misses: {spec: "amd_l3/event=0x04,umask=0x01/", vendor: l3_misses}

  l1_btb_overrides: {spec: "cpu/event=0x8a/", vendor: bp_l1_btb_correct}
  l1d_lookups: {spec: "cpu/event=0x40/", vendor: ls_dc_accesses}
  l1d_active_cycles: {spec: "cpu/event=0x40,cmask=1/", vendor: ls_dc_accesses, narrowed: true}
  l1d_double_cycles: {spec: "cpu/event=0x40,cmask=2/", vendor: ls_dc_accesses, narrowed: true}
  l1d_triple_cycles: {spec: "cpu/event=0x40,cmask=3/", vendor: ls_dc_accesses, narrowed: true}
  code_walks_started: {spec: "cpu/event=0x46,umask=0x0c/", vendor: ls_tablewalker.iside}
  data_walks_started: {spec: "cpu/event=0x46,umask=0x03/", vendor: ls_tablewalker.dside}
  fp_pipe0_ops: {spec: "cpu/event=0x00,umask=0x01/", vendor: fpu_pipe_assignment.total0}
  fp_pipe1_ops: {spec: "cpu/event=0x00,umask=0x02/", vendor: fpu_pipe_assignment.total1}
  fp_pipe2_ops: {spec: "cpu/event=0x00,umask=0x04/", vendor: fpu_pipe_assignment.total2}
  fp_pipe3_ops: {spec: "cpu/event=0x00,umask=0x08/", vendor: fpu_pipe_assignment.total3}
  fp_instructions: {spec: "cpu/event=0xcb,umask=0x07/", vendor: ex_ret_mmx_fp_instr.sse_instr + ex_ret_mmx_fp_instr.mmx_instr + ex_ret_mmx_fp_instr.x87_instr}
  sse_avx_instructions: {spec: "cpu/event=0xcb,umask=0x04/", vendor: ex_ret_mmx_fp_instr.sse_instr}
  mmx_x87_instructions: {spec: "cpu/event=0xcb,umask=0x03/", vendor: ex_ret_mmx_fp_instr.mmx_instr + ex_ret_mmx_fp_instr.x87_instr}
  eliminated_sse_moves: {spec: "cpu/event=0x04,umask=0x02/", vendor: fp_num_mov_elim_scal_op.sse_mov_ops_elim}

terms:
  l2_fills: l2_misses

demo:
  ops_dispatched: ops_retired + (6 * cycles - ops_retired) * 0.4 * lost_to_speculation
  loop_buffer_ops: 0
