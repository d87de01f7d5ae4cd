families: [zen1, zen2, zen3]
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
