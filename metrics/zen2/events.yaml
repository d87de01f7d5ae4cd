families: [zen2]
events:
  ops_retired: {spec: "cpu/event=0xc1/", vendor: ex_ret_cops}
  itlb_hits: {spec: "cpu/event=0x94,umask=0xff/", vendor: bp_l1_tlb_fetch_hit}
  itlb_l2_hits: {spec: "cpu/event=0x84/", vendor: bp_l1_tlb_miss_l2_hit}
  itlb_walks: {spec: "cpu/event=0x85,umask=0xff/", vendor: bp_l1_tlb_miss_l2_tlb_miss}
  stalled_cycles_frontend: {spec: "cpu/event=0xa9/", vendor: de_dis_uop_queue_empty_di0}
  local_dram_fills: {spec: "cpu/event=0x43,umask=0x08/", vendor: ls_refills_from_sys.ls_mabresp_lcl_dram}
  remote_dram_fills: {spec: "cpu/event=0x43,umask=0x40/", vendor: ls_refills_from_sys.ls_mabresp_rmt_dram}

terms:
  # AMD's method: every fetch asks the ITLB, and every L1I miss asks the L2.
  l1i_accesses: itlb_hits + itlb_misses
  l1i_misses: l2_code_accesses
