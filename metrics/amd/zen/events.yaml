# Events that every Zen has, under the same name and encoding.
events:
  cycles: {spec: "cpu/event=0x76/", vendor: ls_not_halted_cyc}
  instructions: {spec: "cpu/event=0xc0/", vendor: ex_ret_instr}
  branches: {spec: "cpu/event=0xc2/", vendor: ex_ret_brn}
  branch_misses: {spec: "cpu/event=0xc3/", vendor: ex_ret_brn_misp}
  taken_branches: {spec: "cpu/event=0xc4/", vendor: ex_ret_brn_tkn}
  cache_misses: {spec: "cpu/event=0x64,umask=0x09/", vendor: l2_cache_req_stat.ic_dc_miss_in_l2}

  l1d_accesses: {spec: "cpu/event=0x29,umask=0x07/", vendor: ls_dispatch.ld_dispatch + ls_dispatch.store_dispatch + ls_dispatch.ld_st_dispatch}
  l2_demand_hits: {spec: "cpu/event=0x64,umask=0xf6/", vendor: l2_cache_req_stat.ic_dc_hit_in_l2}
  l2_demand_misses: cache_misses
  l2_code_accesses: {spec: "cpu/event=0x64,umask=0x07/", vendor: l2_cache_req_stat.ic_access_in_l2}
  dtlb_misses: {spec: "cpu/event=0x45,umask=0xff/", vendor: ls_l1_d_tlb_miss.all}

  package_energy: power/energy-pkg/
  core_energy: power_core/energy-core/
  degree_seconds: hwmon/temperature/

  returns: {spec: "cpu/event=0xc8/", vendor: ex_ret_near_ret}
  return_misses: {spec: "cpu/event=0xc9/", vendor: ex_ret_near_ret_mispred}
  indirect_misses: {spec: "cpu/event=0xca/", vendor: ex_ret_brn_ind_misp}
  indirect_predictions: {spec: "cpu/event=0x8e/", vendor: bp_dyn_ind_pred}
  l2_btb_overrides: {spec: "cpu/event=0x8b/", vendor: bp_l2_btb_correct}
  decoder_overrides: {spec: "cpu/event=0x91/", vendor: bp_de_redirect}
  far_branches: {spec: "cpu/event=0xc6/", vendor: ex_ret_brn_far}
  l1i_l2_fills: {spec: "cpu/event=0x82/", vendor: ic_cache_fill_l2}
  l1i_system_fills: {spec: "cpu/event=0x83/", vendor: ic_cache_fill_sys}
  l2_code_hits: {spec: "cpu/event=0x64,umask=0x06/", vendor: l2_cache_req_stat.ic_fill_hit_s + l2_cache_req_stat.ic_fill_hit_x}
  l2_code_misses: {spec: "cpu/event=0x64,umask=0x01/", vendor: l2_cache_req_stat.ic_fill_miss}
  l2_data_hits: {spec: "cpu/event=0x64,umask=0xf0/", vendor: l2_cache_req_stat.ls_rd_blk_x + l2_cache_req_stat.ls_rd_blk_l_hit_s + l2_cache_req_stat.ls_rd_blk_l_hit_x + l2_cache_req_stat.ls_rd_blk_cs}
  l2_data_misses: {spec: "cpu/event=0x64,umask=0x08/", vendor: l2_cache_req_stat.ls_rd_blk_c}
  loads_dispatched: {spec: "cpu/event=0x29,umask=0x05/", vendor: ls_dispatch.ld_dispatch + ls_dispatch.ld_st_dispatch}
  forwarded_stores: {spec: "cpu/event=0x35/", vendor: ls_stlf}
  software_prefetch_l1_hits: {spec: "cpu/event=0x52,umask=0x01/", vendor: ls_inef_sw_pref.data_pipe_sw_pf_dc_hit}
  software_prefetch_matches: {spec: "cpu/event=0x52,umask=0x02/", vendor: ls_inef_sw_pref.mab_mch_cnt}
  demand_dram_fills: local_dram_fills
  bus_locks: {spec: "cpu/event=0x25,umask=0x01/", vendor: ls_locks.bus_lock}
  divider_active_cycles: {spec: "cpu/event=0xd3/", vendor: ex_div_busy}
  int_divides: {spec: "cpu/event=0xd4/", vendor: ex_div_count}

terms:
  # AMD's sums. The L2's own prefetches are requests too.
  l2_hits: l2_demand_hits + l2_prefetch_hits
  l2_misses: l2_demand_misses + l2_prefetch_l3_hits + l2_prefetch_l3_misses
  l2_accesses: l2_hits + l2_misses
  itlb_misses: itlb_l2_hits + itlb_walks

demo:
  cache_references: l2_accesses
  cache_misses: 0.7 * l2_misses
  l2_prefetch_l3_hits: 0.3 * l3_hits
  l2_prefetch_l3_misses: 0.3 * l3_misses
  l2_demand_hits: 0.9 * l2_hits
  l2_prefetch_hits: 0.1 * l2_hits
  l2_code_accesses: l1i_misses
  itlb_l2_hits: itlb_misses - itlb_walks
  itlb_hits: l1i_accesses - itlb_misses
  fp32_operations: 5 * fp_instructions
  fp64_operations: 2 * fp_instructions
  fp_operations: fp32_operations + fp64_operations
