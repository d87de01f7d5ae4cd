events:
  itlb_hits: {spec: "cpu/event=0x94,umask=0xff/", vendor: bp_l1_tlb_fetch_hit}
  itlb_l2_hits: {spec: "cpu/event=0x84/", vendor: bp_l1_tlb_miss_l2_tlb_hit}
  itlb_walks: {spec: "cpu/event=0x85,umask=0xff/", vendor: bp_l1_tlb_miss_l2_tlb_miss}
  stalled_cycles_frontend: {spec: "cpu/event=0xa9/", vendor: de_dis_uop_queue_empty_di0}
  op_queue_empty_cycles: stalled_cycles_frontend
  local_dram_fills: {spec: "cpu/event=0x43,umask=0x08/", vendor: ls_dmnd_fills_from_sys.mem_io_local}
  remote_dram_fills: {spec: "cpu/event=0x43,umask=0x40/", vendor: ls_dmnd_fills_from_sys.mem_io_remote}

  demand_l2_fills: {spec: "cpu/event=0x43,umask=0x01/", vendor: ls_dmnd_fills_from_sys.lcl_l2}
  demand_l3_fills: {spec: "cpu/event=0x43,umask=0x02/", vendor: ls_dmnd_fills_from_sys.int_cache}
  demand_ccx_fills: {spec: "cpu/event=0x43,umask=0x04/", vendor: ls_dmnd_fills_from_sys.ext_cache_local}
  demand_remote_fills: {spec: "cpu/event=0x43,umask=0x50/", vendor: ls_dmnd_fills_from_sys.ext_cache_remote + ls_dmnd_fills_from_sys.mem_io_remote}
  prefetch_l2_fills: {spec: "cpu/event=0x5a,umask=0x01/", vendor: ls_hw_pf_dc_fills.lcl_l2}
  prefetch_l3_fills: {spec: "cpu/event=0x5a,umask=0x02/", vendor: ls_hw_pf_dc_fills.int_cache}
  prefetch_ccx_fills: {spec: "cpu/event=0x5a,umask=0x04/", vendor: ls_hw_pf_dc_fills.ext_cache_local}
  prefetch_dram_fills: {spec: "cpu/event=0x5a,umask=0x08/", vendor: ls_hw_pf_dc_fills.mem_io_local}
  prefetch_remote_fills: {spec: "cpu/event=0x5a,umask=0x50/", vendor: ls_hw_pf_dc_fills.ext_cache_remote + ls_hw_pf_dc_fills.mem_io_remote}
  prefetch_remote_cache_fills: {spec: "cpu/event=0x5a,umask=0x10/", vendor: ls_hw_pf_dc_fills.ext_cache_remote}
  prefetch_remote_dram_fills: {spec: "cpu/event=0x5a,umask=0x40/", vendor: ls_hw_pf_dc_fills.mem_io_remote}
  software_l2_fills: {spec: "cpu/event=0x59,umask=0x01/", vendor: ls_sw_pf_dc_fills.lcl_l2}
  software_l3_fills: {spec: "cpu/event=0x59,umask=0x02/", vendor: ls_sw_pf_dc_fills.int_cache}
  software_ccx_fills: {spec: "cpu/event=0x59,umask=0x04/", vendor: ls_sw_pf_dc_fills.ext_cache_local}
  software_dram_fills: {spec: "cpu/event=0x59,umask=0x08/", vendor: ls_sw_pf_dc_fills.mem_io_local}
  all_l2_fills: {spec: "cpu/event=0x44,umask=0x01/", vendor: ls_any_fills_from_sys.lcl_l2}
  all_l3_fills: {spec: "cpu/event=0x44,umask=0x02/", vendor: ls_any_fills_from_sys.int_cache}
  all_ccx_fills: {spec: "cpu/event=0x44,umask=0x04/", vendor: ls_any_fills_from_sys.ext_cache_local}
  all_dram_fills: {spec: "cpu/event=0x44,umask=0x08/", vendor: ls_any_fills_from_sys.mem_io_local}
  all_remote_cache_fills: {spec: "cpu/event=0x44,umask=0x10/", vendor: ls_any_fills_from_sys.ext_cache_remote}
  all_remote_dram_fills: {spec: "cpu/event=0x44,umask=0x40/", vendor: ls_any_fills_from_sys.mem_io_remote}

  plain_locks: {spec: "cpu/event=0x25,umask=0x02/", vendor: ls_locks.non_spec_lock}
  low_speculative_locks: {spec: "cpu/event=0x25,umask=0x04/", vendor: ls_locks.spec_lock_lo_spec}
  high_speculative_locks: {spec: "cpu/event=0x25,umask=0x08/", vendor: ls_locks.spec_lock_hi_spec}
  locks_retired: {spec: "cpu/event=0x25,umask=0x0f/", vendor: ls_locks.bus_lock + ls_locks.non_spec_lock + ls_locks.spec_lock_lo_spec + ls_locks.spec_lock_hi_spec}
  fused_branches: {spec: "cpu/event=0x1d0/", vendor: ex_ret_fused_instr}
  tlb_flushes: {spec: "cpu/event=0x78,umask=0xff/", vendor: ls_tlb_flush.all_tlb_flushes}
  miss_buffer_occupancy: {spec: "cpu/event=0x5f/", vendor: ls_alloc_mab_count}
  tsc_reads: {spec: "cpu/event=0x2d/", vendor: ls_rdtsc}
  fabric_requests: {spec: "amd_l3/event=0x9a,umask=0xff/", vendor: xi_ccx_sdp_req1}

  # AMD's table for Zen 3 leaves this event out. These are libpfm4's umasks, and PmcReader has others.
  decoder_ops: {spec: "cpu/event=0xaa,umask=0x01/", uncertain: true}
  op_cache_ops: {spec: "cpu/event=0xaa,umask=0x02/", uncertain: true}
  ops_dispatched: {spec: "cpu/event=0xaa,umask=0x03/", uncertain: true}
  dispatch_cycles: {spec: "cpu/event=0xaa,umask=0x03,cmask=1/", uncertain: true}
  op_cache_cycles: {spec: "cpu/event=0xaa,umask=0x02,cmask=1/", uncertain: true}
  decoder_cycles: {spec: "cpu/event=0xaa,umask=0x01,cmask=1/", uncertain: true}
  decoder_2_cycles: {spec: "cpu/event=0xaa,umask=0x01,cmask=2/", uncertain: true}
  decoder_3_cycles: {spec: "cpu/event=0xaa,umask=0x01,cmask=3/", uncertain: true}
  decoder_4_cycles: {spec: "cpu/event=0xaa,umask=0x01,cmask=4/", uncertain: true}
