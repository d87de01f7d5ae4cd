families: [zen3]
events:
  ops_retired: {spec: "cpu/event=0xc1/", vendor: ex_ret_ops}
  l1i_accesses: {spec: "cpu/event=0x18e,umask=0x1f/", vendor: ic_tag_hit_miss.all_instruction_cache_accesses}
  l1i_misses: {spec: "cpu/event=0x18e,umask=0x18/", vendor: ic_tag_hit_miss.instruction_cache_miss}
  itlb_hits: {spec: "cpu/event=0x94,umask=0xff/", vendor: bp_l1_tlb_fetch_hit}
  itlb_l2_hits: {spec: "cpu/event=0x84/", vendor: bp_l1_tlb_miss_l2_tlb_hit}
  itlb_walks: {spec: "cpu/event=0x85,umask=0xff/", vendor: bp_l1_tlb_miss_l2_tlb_miss}
  stalled_cycles_frontend: {spec: "cpu/event=0xa9/", vendor: de_dis_uop_queue_empty_di0}
  local_dram_fills: {spec: "cpu/event=0x43,umask=0x08/", vendor: ls_dmnd_fills_from_sys.mem_io_local}
  remote_dram_fills: {spec: "cpu/event=0x43,umask=0x40/", vendor: ls_dmnd_fills_from_sys.mem_io_remote}
