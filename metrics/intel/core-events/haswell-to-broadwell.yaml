# Events of Haswell and Broadwell.
events:
  load_stlb_hits: {spec: "cpu/event=0x08,umask=0x60/", vendor: DTLB_LOAD_MISSES.STLB_HIT}
  store_stlb_hits: {spec: "cpu/event=0x49,umask=0x60/", vendor: DTLB_STORE_MISSES.STLB_HIT}
  code_stlb_hits: {spec: "cpu/event=0x85,umask=0x60/", vendor: ITLB_MISSES.STLB_HIT}
  load_stall_cycles:
    spec: cpu/event=0xa3,umask=0x06,cmask=6/
    vendor: CYCLE_ACTIVITY.STALLS_LDM_PENDING
  load_l3_plain_hits: {spec: "cpu/event=0xd1,umask=0x04/", vendor: MEM_LOAD_UOPS_RETIRED.L3_HIT}
  load_l3_snoop_hits:
    spec: cpu/event=0xd2,umask=0x07/
    vendor: MEM_LOAD_UOPS_L3_HIT_RETIRED.XSNP_MISS + MEM_LOAD_UOPS_L3_HIT_RETIRED.XSNP_HIT +
      MEM_LOAD_UOPS_L3_HIT_RETIRED.XSNP_HITM
