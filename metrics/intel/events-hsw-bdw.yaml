# Events of Haswell and Broadwell.
families: [haswell, haswell-ep, broadwell]
events:
  load_stlb_hits: {spec: "cpu/event=0x08,umask=0x60/", vendor: DTLB_LOAD_MISSES.STLB_HIT}
  store_stlb_hits: {spec: "cpu/event=0x49,umask=0x60/", vendor: DTLB_STORE_MISSES.STLB_HIT}
  code_stlb_hits: {spec: "cpu/event=0x85,umask=0x60/", vendor: ITLB_MISSES.STLB_HIT}
  load_stall_cycles:
    spec: cpu/event=0xa3,umask=0x06,cmask=6/
    vendor: CYCLE_ACTIVITY.STALLS_LDM_PENDING
