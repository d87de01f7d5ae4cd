events:
  load_walks: {spec: "cpu/event=0x08,umask=0x81/", vendor: DTLB_LOAD_MISSES.MISS_CAUSES_A_WALK}
  load_stlb_hits: {spec: "cpu/event=0x5f,umask=0x04/", vendor: DTLB_LOAD_MISSES.STLB_HIT}
  load_stall_cycles:
    spec: cpu/event=0xa3,umask=0x06,cmask=6/
    vendor: CYCLE_ACTIVITY.STALLS_LDM_PENDING
  load_l3_plain_hits: {spec: "cpu/event=0xd1,umask=0x04/", vendor: MEM_LOAD_UOPS_RETIRED.LLC_HIT}
