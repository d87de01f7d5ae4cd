# What differs from Cougar Cove.
events:
  # The event is architectural, but Intel's table leaves it out.
  cache_references: cpu/event=0x2e,umask=0x4f/
  l2_fills: {spec: "cpu/event=0x25,umask=0x3f/", vendor: L2_LINES_IN.ALL}
  load_l1_misses: {spec: "cpu/event=0xd1,umask=0x10/", vendor: MEM_LOAD_RETIRED.L1_MISS}
  load_l2_misses: {spec: "cpu/event=0xd1,umask=0x8000/", vendor: MEM_LOAD_RETIRED.L2_MISS}
  load_l2_hits: none
  load_l3_hits: none
  load_l3_misses: none
  fp64_512: {spec: "cpu/event=0xc7,umask=0x40/", vendor: FP_ARITH_OPS_RETIRED.512B_PACKED_DOUBLE}
  fp32_512: {spec: "cpu/event=0xc7,umask=0x80/", vendor: FP_ARITH_OPS_RETIRED.512B_PACKED_SINGLE}
