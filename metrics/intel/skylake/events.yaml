# Events of Skylake, client and server.
events:
  recovery_cycles: {spec: "cpu/event=0x0d,umask=0x01/", vendor: INT_MISC.RECOVERY_CYCLES}
  recovery_cycles_any: {spec: "cpu/event=0x0d,umask=0x01,any=1/", vendor: INT_MISC.RECOVERY_CYCLES_ANY}
  l1i_accesses:
    spec: cpu/event=0x83,umask=0x03/
    vendor: ICACHE_64B.IFTAG_HIT + ICACHE_64B.IFTAG_MISS
  l1i_misses: {spec: "cpu/event=0x83,umask=0x02/", vendor: ICACHE_64B.IFTAG_MISS}
  l2_fills: {spec: "cpu/event=0xf1,umask=0x1f/", vendor: L2_LINES_IN.ALL}
  load_stlb_hits: {spec: "cpu/event=0x08,umask=0x20/", vendor: DTLB_LOAD_MISSES.STLB_HIT}
  store_stlb_hits: {spec: "cpu/event=0x49,umask=0x20/", vendor: DTLB_STORE_MISSES.STLB_HIT}
  code_stlb_hits: {spec: "cpu/event=0x85,umask=0x20/", vendor: ITLB_MISSES.STLB_HIT}
  decoder_overrides: {spec: "cpu/event=0xe6,umask=0x01/", vendor: BACLEARS.ANY}
  load_stall_cycles:
    spec: cpu/event=0xa3,umask=0x14,cmask=20/
    vendor: CYCLE_ACTIVITY.STALLS_MEM_ANY
  l3_miss_stall_cycles:
    spec: cpu/event=0xa3,umask=0x06,cmask=6/
    vendor: CYCLE_ACTIVITY.STALLS_L3_MISS
  divider_active_cycles: {spec: "cpu/event=0x14,umask=0x01,cmask=1/", vendor: ARITH.DIVIDER_ACTIVE}
  x87_ops: {spec: "cpu/event=0xb1,umask=0x10/", vendor: UOPS_EXECUTED.X87}
  scheduler_full_cycles: {spec: "cpu/event=0xa2,umask=0x04/", uncertain: true}
  rob_full_cycles: {spec: "cpu/event=0xa2,umask=0x10/", uncertain: true}
  load_l3_hits: {spec: "cpu/event=0xd1,umask=0x04/", vendor: MEM_LOAD_RETIRED.L3_HIT}
