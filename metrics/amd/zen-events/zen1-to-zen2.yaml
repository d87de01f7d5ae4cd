events:
  retire_1_cycles: {spec: "cpu/event=0xc1,cmask=1/", vendor: ex_ret_cops, narrowed: true}
  retire_2_cycles: {spec: "cpu/event=0xc1,cmask=2/", vendor: ex_ret_cops, narrowed: true}
  retire_3_cycles: {spec: "cpu/event=0xc1,cmask=3/", vendor: ex_ret_cops, narrowed: true}
  retire_4_cycles: {spec: "cpu/event=0xc1,cmask=4/", vendor: ex_ret_cops, narrowed: true}
  retire_runs: {spec: "cpu/event=0xc1,cmask=1,edge=1/", vendor: ex_ret_cops, narrowed: true}

  fused_branches: {spec: "cpu/event=0x1d0/", vendor: ex_ret_fus_brnch_inst}
  misaligned_accesses: {spec: "cpu/event=0x47/", vendor: ls_misal_accesses}
  miss_buffer_allocations: {spec: "cpu/event=0x41,umask=0x0b/", vendor: ls_mab_alloc.loads + ls_mab_alloc.stores + ls_mab_alloc.dc_prefetcher}
  int_queue1_full_cycles: {spec: "cpu/event=0xaf,umask=0x01/", vendor: de_dis_dispatch_token_stalls0.alsq1_token_stall}
  int_queue2_full_cycles: {spec: "cpu/event=0xaf,umask=0x02/", vendor: de_dis_dispatch_token_stalls0.alsq2_token_stall}
  fabric_requests: {spec: "amd_l3/event=0x9a,umask=0x3f/", vendor: xi_ccx_sdp_req1.all_l3_miss_req_typs}

terms:
  dispatch_width: 6
  # The cycles that a branch target costs, by the predictor that has it.
  quick_target_bubbles: 1
  slow_target_bubbles: 4
  indirect_branches: indirect_predictions
  demand_far_fills: demand_dram_fills + demand_remote_fills
  prefetch_far_fills: prefetch_dram_fills + prefetch_remote_fills
