events:
  ops_retired: {spec: "cpu/event=0xc1/", vendor: ex_ret_cops}
  retire_5_cycles: {spec: "cpu/event=0xc1,cmask=5/", vendor: ex_ret_cops, narrowed: true}
  retire_6_cycles: {spec: "cpu/event=0xc1,cmask=6/", vendor: ex_ret_cops, narrowed: true}
  retire_8_cycles: {spec: "cpu/event=0xc1,cmask=8/", vendor: ex_ret_cops, narrowed: true}
  retire_bursts: {spec: "cpu/event=0xc1,cmask=8,edge=1/", vendor: ex_ret_cops, narrowed: true}
  itlb_hits: {spec: "cpu/event=0x94,umask=0xff/", vendor: bp_l1_tlb_fetch_hit}
  itlb_l2_hits: {spec: "cpu/event=0x84/", vendor: bp_l1_tlb_miss_l2_hit}
  itlb_walks: {spec: "cpu/event=0x85,umask=0xff/", vendor: bp_l1_tlb_miss_l2_tlb_miss}
  stalled_cycles_frontend: {spec: "cpu/event=0xa9/", vendor: de_dis_uop_queue_empty_di0}
  op_queue_empty_cycles: stalled_cycles_frontend
  local_dram_fills: {spec: "cpu/event=0x43,umask=0x08/", vendor: ls_refills_from_sys.ls_mabresp_lcl_dram}
  remote_dram_fills: {spec: "cpu/event=0x43,umask=0x40/", vendor: ls_refills_from_sys.ls_mabresp_rmt_dram}

  decoder_ops: {spec: "cpu/event=0xaa,umask=0x01/", vendor: de_dis_uops_from_decoder.decoder_dispatched}
  op_cache_ops: {spec: "cpu/event=0xaa,umask=0x02/", vendor: de_dis_uops_from_decoder.opcache_dispatched}
  ops_dispatched: {spec: "cpu/event=0xaa,umask=0x03/", vendor: uops_dispatched}
  dispatch_cycles: {spec: "cpu/event=0xaa,umask=0x03,cmask=1/", vendor: uops_dispatched, narrowed: true}
  op_cache_cycles:
    spec: cpu/event=0xaa,umask=0x02,cmask=1/
    vendor: de_dis_uops_from_decoder.opcache_dispatched
    narrowed: true
  decoder_cycles:
    spec: cpu/event=0xaa,umask=0x01,cmask=1/
    vendor: de_dis_uops_from_decoder.decoder_dispatched
    narrowed: true
  decoder_2_cycles:
    spec: cpu/event=0xaa,umask=0x01,cmask=2/
    vendor: de_dis_uops_from_decoder.decoder_dispatched
    narrowed: true
  decoder_3_cycles:
    spec: cpu/event=0xaa,umask=0x01,cmask=3/
    vendor: de_dis_uops_from_decoder.decoder_dispatched
    narrowed: true
  decoder_4_cycles:
    spec: cpu/event=0xaa,umask=0x01,cmask=4/
    vendor: de_dis_uops_from_decoder.decoder_dispatched
    narrowed: true

  int_registers_full_cycles: {spec: "cpu/event=0xae,umask=0x01/", vendor: de_dis_dispatch_token_stalls1.int_phy_reg_file_token_stall}
  load_queue_full_cycles: {spec: "cpu/event=0xae,umask=0x02/", vendor: de_dis_dispatch_token_stalls1.load_queue_token_stall}
  store_queue_full_cycles: {spec: "cpu/event=0xae,umask=0x04/", vendor: de_dis_dispatch_token_stalls1.store_queue_token_stall}
  int_scheduler_other_cycles: {spec: "cpu/event=0xae,umask=0x08/", vendor: de_dis_dispatch_token_stalls1.int_sched_misc_token_stall}
  branch_buffer_full_cycles: {spec: "cpu/event=0xae,umask=0x10/", vendor: de_dis_dispatch_token_stalls1.taken_branch_buffer_rsrc_stall}
  fp_registers_full_cycles: {spec: "cpu/event=0xae,umask=0x20/", vendor: de_dis_dispatch_token_stalls1.fp_reg_file_rsrc_stall}
  fp_scheduler_full_cycles: {spec: "cpu/event=0xae,umask=0x40/", vendor: de_dis_dispatch_token_stalls1.fp_sch_rsrc_stall}
  rob_full_cycles: {spec: "cpu/event=0xaf,umask=0x20/", vendor: de_dis_dispatch_token_stalls0.retire_token_stall}
  agu_scheduler_full_cycles: {spec: "cpu/event=0xaf,umask=0x10/", vendor: de_dis_dispatch_token_stalls0.agsq_token_stall}
  agu_dispatch_stall_cycles: {spec: "cpu/event=0xaf,umask=0x40/", vendor: de_dis_dispatch_token_stalls0.sc_agu_dispatch_stall}
  alu_token_stall_cycles: {spec: "cpu/event=0xaf,umask=0x08/", vendor: de_dis_dispatch_token_stalls0.alu_token_stall}
  int_queue0_full_cycles: {spec: "cpu/event=0xaf,umask=0x04/", vendor: de_dis_dispatch_token_stalls0.alsq3_0_token_stall}
  resource_stall_cycles: {spec: "cpu/event=0xae,umask=0xff,cmask=1/", vendor: de_dis_dispatch_token_stalls1.fp_misc_rsrc_stall + de_dis_dispatch_token_stalls1.fp_sch_rsrc_stall + de_dis_dispatch_token_stalls1.fp_reg_file_rsrc_stall + de_dis_dispatch_token_stalls1.taken_branch_buffer_rsrc_stall + de_dis_dispatch_token_stalls1.int_sched_misc_token_stall + de_dis_dispatch_token_stalls1.store_queue_token_stall + de_dis_dispatch_token_stalls1.load_queue_token_stall + de_dis_dispatch_token_stalls1.int_phy_reg_file_token_stall}
  token_stall_cycles: {spec: "cpu/event=0xaf,umask=0x7f,cmask=1/", vendor: de_dis_dispatch_token_stalls0.sc_agu_dispatch_stall + de_dis_dispatch_token_stalls0.retire_token_stall + de_dis_dispatch_token_stalls0.agsq_token_stall + de_dis_dispatch_token_stalls0.alu_token_stall + de_dis_dispatch_token_stalls0.alsq3_0_token_stall + de_dis_dispatch_token_stalls0.alsq2_token_stall + de_dis_dispatch_token_stalls0.alsq1_token_stall}

  demand_l2_fills: {spec: "cpu/event=0x43,umask=0x01/", vendor: ls_refills_from_sys.ls_mabresp_lcl_l2}
  demand_l3_fills: {spec: "cpu/event=0x43,umask=0x02/", vendor: ls_refills_from_sys.ls_mabresp_lcl_cache}
  demand_remote_fills: {spec: "cpu/event=0x43,umask=0x50/", vendor: ls_refills_from_sys.ls_mabresp_rmt_cache + ls_refills_from_sys.ls_mabresp_rmt_dram}
  prefetch_l2_fills: {spec: "cpu/event=0x5a,umask=0x01/", vendor: ls_hw_pf_dc_fill.ls_mabresp_lcl_l2}
  prefetch_l3_fills: {spec: "cpu/event=0x5a,umask=0x02/", vendor: ls_hw_pf_dc_fill.ls_mabresp_lcl_cache}
  prefetch_dram_fills: {spec: "cpu/event=0x5a,umask=0x08/", vendor: ls_hw_pf_dc_fill.ls_mabresp_lcl_dram}
  prefetch_remote_fills: {spec: "cpu/event=0x5a,umask=0x50/", vendor: ls_hw_pf_dc_fill.ls_mabresp_rmt_cache + ls_hw_pf_dc_fill.ls_mabresp_rmt_dram}
  demand_fills_beyond_l3:
    spec: cpu/event=0x43,umask=0x58/
    vendor: ls_refills_from_sys.ls_mabresp_lcl_dram
      + ls_refills_from_sys.ls_mabresp_rmt_cache
      + ls_refills_from_sys.ls_mabresp_rmt_dram
  prefetch_fills_beyond_l3:
    spec: cpu/event=0x5a,umask=0x58/
    vendor: ls_hw_pf_dc_fill.ls_mabresp_lcl_dram
      + ls_hw_pf_dc_fill.ls_mabresp_rmt_cache
      + ls_hw_pf_dc_fill.ls_mabresp_rmt_dram
  software_l2_fills: {spec: "cpu/event=0x59,umask=0x01/", vendor: ls_sw_pf_dc_fill.ls_mabresp_lcl_l2}
  software_l3_fills: {spec: "cpu/event=0x59,umask=0x02/", vendor: ls_sw_pf_dc_fill.ls_mabresp_lcl_cache}
  software_dram_fills: {spec: "cpu/event=0x59,umask=0x08/", vendor: ls_sw_pf_dc_fill.ls_mabresp_lcl_dram}

  plain_locks: {spec: "cpu/event=0x25,umask=0x02/", vendor: ls_locks.non_spec_lock}
  low_speculative_locks: {spec: "cpu/event=0x25,umask=0x04/", vendor: ls_locks.spec_lock_lo_spec}
  high_speculative_locks: {spec: "cpu/event=0x25,umask=0x08/", vendor: ls_locks.spec_lock_hi_spec}
  locks_retired: {spec: "cpu/event=0x25,umask=0x0f/", vendor: ls_locks.bus_lock + ls_locks.non_spec_lock + ls_locks.spec_lock_lo_spec + ls_locks.spec_lock_hi_spec}
  sse_serializing_ops: {spec: "cpu/event=0x05,umask=0x0c/", vendor: fp_retired_ser_ops.sse_bot_ret + fp_retired_ser_ops.sse_ctrl_ret}
  x87_serializing_ops: {spec: "cpu/event=0x05,umask=0x03/", vendor: fp_retired_ser_ops.x87_bot_ret + fp_retired_ser_ops.x87_ctrl_ret}
  tsc_reads: {spec: "cpu/event=0x2d/", vendor: ls_rdtsc}
  # Linux's table leaves out the umasks of these two. libpfm4 has them.
  tlb_flushes: cpu/event=0x78,umask=0xff/
  write_combining_full: cpu/event=0x37,umask=0x01/

  # AMD's table has this event, but experiment leaves doubt about its unit and whose misses it counts.
  l2_fill_wait_quarters: {spec: "cpu/event=0x62,umask=0x01/", uncertain: true, scope: core}
  l2_pending_1_cycles: {spec: "cpu/event=0x62,umask=0x01,cmask=1/", uncertain: true}
  l2_pending_2_cycles: {spec: "cpu/event=0x62,umask=0x01,cmask=2/", uncertain: true}
  l2_pending_4_cycles: {spec: "cpu/event=0x62,umask=0x01,cmask=4/", uncertain: true}
  l2_pending_8_cycles: {spec: "cpu/event=0x62,umask=0x01,cmask=8/", uncertain: true}

  walker_l2_fills: {spec: "cpu/event=0x5b,umask=0x01/", uncertain: true}
  walker_l3_fills: {spec: "cpu/event=0x5b,umask=0x02/", uncertain: true}
  walker_dram_fills: {spec: "cpu/event=0x5b,umask=0x08/", uncertain: true}
  walker_remote_fills: {spec: "cpu/event=0x5b,umask=0x50/", uncertain: true}
  code_walker0_cycles: {spec: "cpu/event=0x4e,umask=0x02/", uncertain: true}
  code_walker1_cycles: {spec: "cpu/event=0x4e,umask=0x08/", uncertain: true}
  data_walker0_cycles: {spec: "cpu/event=0x4e,umask=0x01/", uncertain: true}
  data_walker1_cycles: {spec: "cpu/event=0x4e,umask=0x04/", uncertain: true}
  forwards_without_line: {spec: "cpu/event=0x24,umask=0x01/", uncertain: true}
  forwards_without_data: {spec: "cpu/event=0x24,umask=0x04/", uncertain: true}
  miss_buffer_matches: {spec: "cpu/event=0x55/", uncertain: true}
  miss_buffer_occupancy: {spec: "cpu/event=0x5f/", uncertain: true}
  miss_buffer_13_cycles: {spec: "cpu/event=0x5f,cmask=13/", uncertain: true}
  miss_buffer_16_cycles: {spec: "cpu/event=0x5f,cmask=16/", uncertain: true}

terms:
  # AMD's method: every fetch asks the ITLB, and every L1I miss asks the L2.
  l1i_accesses: itlb_hits + itlb_misses
  l1i_misses: l2_code_accesses
  walker_far_fills: walker_dram_fills + walker_remote_fills
