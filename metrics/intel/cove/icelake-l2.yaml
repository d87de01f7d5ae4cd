# Ice Lake has no sound event for all L2 requests, so these leave out the hardware prefetchers'.
events:
  l2_hits:
    spec: cpu/event=0x24,umask=0xcf/
    vendor: L2_RQSTS.DEMAND_DATA_RD_HIT + L2_RQSTS.RFO_HIT + L2_RQSTS.CODE_RD_HIT + L2_RQSTS.SWPF_HIT
  l2_misses: {spec: "cpu/event=0x24,umask=0x2f/", vendor: L2_RQSTS.ALL_DEMAND_MISS + L2_RQSTS.SWPF_MISS}

metrics:
  l2_hitrate:
    formula: l2_hits / (l2_hits + l2_misses)
    about: The share of L2 requests that found their line, leaving out hardware prefetches.
  l2_mpki:
    formula: 1000 * l2_misses / instructions
    about: L2 misses in 1,000 instructions, leaving out hardware prefetches.
