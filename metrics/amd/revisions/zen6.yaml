# What differs from Zen 5.
events:
  # These are gone, or their encodings now count something else.
  l1i_accesses: none
  write_combining_full: none
  fp_instructions: none
  sse_avx_instructions: none
  mmx_x87_instructions: none
  alu_token_stall_cycles: none
  agu_scheduler_full_cycles: none
  int_flush_recovery_cycles: none
  # Every code request to the L2 missed the L1.
  l1i_misses: l2_code_accesses
  rob_full_cycles:
    spec: cpu/event=0xaf,umask=0x80/
    vendor: de_dispatch_stall_cycle_dynamic_tokens_part2.ret_q
  token_stall_cycles:
    spec: cpu/event=0xaf,umask=0xbf,cmask=1/
    vendor: de_dispatch_stall_cycle_dynamic_tokens_part2.all
    narrowed: true

  # These have only new names.
  fp_ops_of_any_width: {spec: "cpu/event=0x08,umask=0x3f/", vendor: fp_ops_ret_by_width.all}
  scalar_fp_ops: {spec: "cpu/event=0x08,umask=0x04/", vendor: fp_ops_ret_by_width.scalar}
  packed_128_ops: {spec: "cpu/event=0x08,umask=0x08/", vendor: fp_ops_ret_by_width.pack_128}
  packed_256_ops: {spec: "cpu/event=0x08,umask=0x10/", vendor: fp_ops_ret_by_width.pack_256}
  packed_512_ops: {spec: "cpu/event=0x08,umask=0x20/", vendor: fp_ops_ret_by_width.pack_512}
  dtlb_walks: {spec: "cpu/event=0x45,umask=0xf0/", vendor: ls_l1_d_tlb_miss.l2_miss_all}
  l1d_accesses: {spec: "cpu/event=0x29,umask=0x07/", vendor: ls_dispatch.all}
  indirect_predictions: {spec: "cpu/event=0x8e/", vendor: bp_var_target_pred}
  l2_btb_overrides: {spec: "cpu/event=0x8b/", vendor: bp_pipe_correct}
  decoder_overrides: {spec: "cpu/event=0x91/", vendor: bp_early_redir}
  loads_dispatched: {spec: "cpu/event=0x29,umask=0x05/", vendor: ls_dispatch.pure_ld + ls_dispatch.ld_st}
  software_prefetch_l1_hits: {spec: "cpu/event=0x52,umask=0x01/", vendor: ls_inef_sw_pref.dc_hit}
  software_prefetch_matches: {spec: "cpu/event=0x52,umask=0x02/", vendor: ls_inef_sw_pref.mab_hit}
  indirect_branches: {spec: "cpu/event=0xcc/", vendor: ex_ret_brn_ind}
  op_cache_lookups: {spec: "cpu/event=0x28f,umask=0x07/", vendor: op_cache_hit_miss.all}
  op_cache_misses: {spec: "cpu/event=0x28f,umask=0x04/", vendor: op_cache_hit_miss.miss}
  l1d_misses: {spec: "cpu/event=0x60,umask=0xe0/", vendor: l2_request_g1.dc_all}
  miss_buffer_allocations: {spec: "cpu/event=0x41,umask=0x0f/", vendor: ls_mab_alloc.all}
  pipeline_restarts: {spec: "cpu/event=0x9f,umask=0x01/", vendor: bp_fe_redir.resync}
  int_registers_full_cycles:
    spec: cpu/event=0xae,umask=0x01/
    vendor: de_disp_stall_cycles_dynamic_tokens_part1.int_phy_reg_file_rsrc_stall
  resource_stall_cycles:
    spec: cpu/event=0xae,umask=0x57,cmask=1/
    vendor: de_disp_stall_cycles_dynamic_tokens_part1.int_phy_reg_file_rsrc_stall
      + de_dispatch_stall_cycle_dynamic_tokens_part1.load_queue_rsrc_stall
      + de_dispatch_stall_cycle_dynamic_tokens_part1.store_queue_rsrc_stall
      + de_dispatch_stall_cycle_dynamic_tokens_part1.taken_brnch_buffer_rsrc
      + de_dispatch_stall_cycle_dynamic_tokens_part1.fp_sch_rsrc_stall
