events:
  ops_retired: {spec: "cpu/event=0xc1/", vendor: ex_ret_ops}
  retire_1_cycles: {spec: "cpu/event=0xc1,cmask=1/", vendor: ex_ret_ops, narrowed: true}
  retire_2_cycles: {spec: "cpu/event=0xc1,cmask=2/", vendor: ex_ret_ops, narrowed: true}
  retire_3_cycles: {spec: "cpu/event=0xc1,cmask=3/", vendor: ex_ret_ops, narrowed: true}
  retire_4_cycles: {spec: "cpu/event=0xc1,cmask=4/", vendor: ex_ret_ops, narrowed: true}
  retire_5_cycles: {spec: "cpu/event=0xc1,cmask=5/", vendor: ex_ret_ops, narrowed: true}
  retire_6_cycles: {spec: "cpu/event=0xc1,cmask=6/", vendor: ex_ret_ops, narrowed: true}
  retire_8_cycles: {spec: "cpu/event=0xc1,cmask=8/", vendor: ex_ret_ops, narrowed: true}
  retire_runs: {spec: "cpu/event=0xc1,cmask=1,edge=1/", vendor: ex_ret_ops, narrowed: true}
  retire_bursts: {spec: "cpu/event=0xc1,cmask=8,edge=1/", vendor: ex_ret_ops, narrowed: true}

  indirect_branches: {spec: "cpu/event=0xcc/", vendor: ex_ret_ind_brch_instr}
  l1i_accesses: {spec: "cpu/event=0x18e,umask=0x1f/", vendor: ic_tag_hit_miss.all_instruction_cache_accesses}
  l1i_misses: {spec: "cpu/event=0x18e,umask=0x18/", vendor: ic_tag_hit_miss.instruction_cache_miss}
  op_cache_lookups: {spec: "cpu/event=0x28f,umask=0x07/", vendor: op_cache_hit_miss.all_op_cache_accesses}
  op_cache_misses: {spec: "cpu/event=0x28f,umask=0x04/", vendor: op_cache_hit_miss.op_cache_miss}
  misaligned_accesses: {spec: "cpu/event=0x47,umask=0x01/", vendor: ls_misal_loads.ma64}
  write_combining_full: {spec: "cpu/event=0x37,umask=0x01/", vendor: ls_st_commit_cancel2.st_commit_cancel_wcb_full}

terms:
  demand_far_fills: demand_ccx_fills + demand_dram_fills + demand_remote_fills
  prefetch_far_fills: prefetch_ccx_fills + prefetch_dram_fills + prefetch_remote_fills
