# The E-cores from Crestmont on.
events:
  load_l1_misses: {spec: "cpu/event=0xd1,umask=0x40/", vendor: MEM_LOAD_UOPS_RETIRED.L1_MISS}
  load_l2_misses: {spec: "cpu/event=0xd1,umask=0x80/", vendor: MEM_LOAD_UOPS_RETIRED.L2_MISS}
  l2_fills:
    spec: cpu/event=0x25,umask=0x1e/
    vendor: L2_LINES_IN.M + L2_LINES_IN.E + L2_LINES_IN.S + L2_LINES_IN.F
  load_stlb_hits: {spec: "cpu/event=0x08,umask=0x20/", vendor: DTLB_LOAD_MISSES.STLB_HIT}
  store_stlb_hits: {spec: "cpu/event=0x49,umask=0x20/", vendor: DTLB_STORE_MISSES.STLB_HIT}
  code_stlb_hits: {spec: "cpu/event=0x85,umask=0x20/", vendor: ITLB_MISSES.STLB_HIT}
  fp32_operations: {spec: "cpu/event=0xc8,umask=0x02/", vendor: FP_FLOPS_RETIRED.FP32}
  fp64_operations: {spec: "cpu/event=0xc8,umask=0x01/", vendor: FP_FLOPS_RETIRED.FP64}
  bad_speculation_slots: {spec: "cpu/event=0x73/", vendor: TOPDOWN_BAD_SPECULATION.ALL_P}

terms:
  dtlb_misses: dtlb_walks + load_stlb_hits + store_stlb_hits
  itlb_misses: itlb_walks + code_stlb_hits

demo:
  fp32_operations: 2.5 * fp_instructions
  fp64_operations: 0.9 * fp_instructions
