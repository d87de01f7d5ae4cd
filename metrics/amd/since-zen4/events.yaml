events:
  ref_cycles: {spec: "cpu/event=0x120,umask=0x01/", vendor: ls_not_halted_p0_cyc.p0_freq_cyc}
  stalled_cycles_frontend: {spec: "cpu/event=0xa9/", vendor: de_op_queue_empty}
  op_queue_empty_cycles: stalled_cycles_frontend
  dtlb_walks: {spec: "cpu/event=0x45,umask=0xf0/", vendor: ls_l1_d_tlb_miss.all_l2_miss}
  itlb_hits: {spec: "cpu/event=0x94,umask=0x07/", vendor: bp_l1_tlb_fetch_hit.all}
  itlb_l2_hits: {spec: "cpu/event=0x84/", vendor: bp_l1_tlb_miss_l2_tlb_hit}
  itlb_walks: {spec: "cpu/event=0x85,umask=0x0f/", vendor: bp_l1_tlb_miss_l2_tlb_miss.all}
  tlb_flushes: {spec: "cpu/event=0x78,umask=0xff/", vendor: ls_tlb_flush.all}
  x87_operations: {spec: "cpu/event=0x02,umask=0x07/", vendor: fp_ret_x87_fp_ops.all}
  l3_accesses: {spec: "amd_l3/event=0x04,umask=0xff/", vendor: l3_lookup_state.all_coherent_accesses_to_l3}
  l3_misses: {spec: "amd_l3/event=0x04,umask=0x01/", vendor: l3_lookup_state.l3_miss}

  local_dram_fills: {spec: "cpu/event=0x43,umask=0x08/", vendor: ls_dmnd_fills_from_sys.dram_io_near}
  remote_dram_fills: {spec: "cpu/event=0x43,umask=0x40/", vendor: ls_dmnd_fills_from_sys.dram_io_far}
  demand_l2_fills: {spec: "cpu/event=0x43,umask=0x01/", vendor: ls_dmnd_fills_from_sys.local_l2}
  demand_l3_fills: {spec: "cpu/event=0x43,umask=0x02/", vendor: ls_dmnd_fills_from_sys.local_ccx}
  demand_ccx_fills: {spec: "cpu/event=0x43,umask=0x04/", vendor: ls_dmnd_fills_from_sys.near_cache}
  demand_remote_fills: {spec: "cpu/event=0x43,umask=0x50/", vendor: ls_dmnd_fills_from_sys.far_cache + ls_dmnd_fills_from_sys.dram_io_far}
  prefetch_l2_fills: {spec: "cpu/event=0x5a,umask=0x01/", vendor: ls_hw_pf_dc_fills.local_l2}
  prefetch_l3_fills: {spec: "cpu/event=0x5a,umask=0x02/", vendor: ls_hw_pf_dc_fills.local_ccx}
  prefetch_ccx_fills: {spec: "cpu/event=0x5a,umask=0x04/", vendor: ls_hw_pf_dc_fills.near_cache}
  prefetch_dram_fills: {spec: "cpu/event=0x5a,umask=0x08/", vendor: ls_hw_pf_dc_fills.dram_io_near}
  prefetch_remote_fills: {spec: "cpu/event=0x5a,umask=0x50/", vendor: ls_hw_pf_dc_fills.far_cache + ls_hw_pf_dc_fills.dram_io_far}
  prefetch_remote_cache_fills: {spec: "cpu/event=0x5a,umask=0x10/", vendor: ls_hw_pf_dc_fills.far_cache}
  prefetch_remote_dram_fills: {spec: "cpu/event=0x5a,umask=0x40/", vendor: ls_hw_pf_dc_fills.dram_io_far}
  software_l2_fills: {spec: "cpu/event=0x59,umask=0x01/", vendor: ls_sw_pf_dc_fills.local_l2}
  software_l3_fills: {spec: "cpu/event=0x59,umask=0x02/", vendor: ls_sw_pf_dc_fills.local_ccx}
  software_ccx_fills: {spec: "cpu/event=0x59,umask=0x04/", vendor: ls_sw_pf_dc_fills.near_cache}
  software_dram_fills: {spec: "cpu/event=0x59,umask=0x08/", vendor: ls_sw_pf_dc_fills.dram_io_near}
  all_l2_fills: {spec: "cpu/event=0x44,umask=0x01/", vendor: ls_any_fills_from_sys.local_l2}
  all_l3_fills: {spec: "cpu/event=0x44,umask=0x02/", vendor: ls_any_fills_from_sys.local_ccx}
  all_ccx_fills: {spec: "cpu/event=0x44,umask=0x04/", vendor: ls_any_fills_from_sys.near_cache}
  all_dram_fills: {spec: "cpu/event=0x44,umask=0x08/", vendor: ls_any_fills_from_sys.dram_io_near}
  all_remote_cache_fills: {spec: "cpu/event=0x44,umask=0x10/", vendor: ls_any_fills_from_sys.far_cache}
  all_remote_dram_fills: {spec: "cpu/event=0x44,umask=0x40/", vendor: ls_any_fills_from_sys.dram_io_far}
  # AMD's tables no longer ask for the merge event, though more than 15 misses can be in flight.
  miss_buffer_occupancy: {spec: "cpu/event=0x5f/", vendor: ls_alloc_mab_count, uncertain: true}

fallbacks:
  # A guest has no APERF and MPERF. Reference cycles tick with the TSC while the CPU runs, as MPERF does.
  frequency: [cycles / ref_cycles * tsc / time(tsc)]
