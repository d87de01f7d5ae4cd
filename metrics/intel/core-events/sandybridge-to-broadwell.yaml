# Events from Sandy Bridge to Broadwell.
events:
  recovery_cycles: {spec: "cpu/event=0x0d,umask=0x03,cmask=1/", vendor: INT_MISC.RECOVERY_CYCLES}
  recovery_cycles_any:
    spec: cpu/event=0x0d,umask=0x03,cmask=1,any=1/
    vendor: INT_MISC.RECOVERY_CYCLES_ANY
  l1i_accesses: {spec: "cpu/event=0x80,umask=0x03/", vendor: ICACHE.HIT + ICACHE.MISSES}
  l1i_misses: {spec: "cpu/event=0x80,umask=0x02/", vendor: ICACHE.MISSES}
  l2_fills: {spec: "cpu/event=0xf1,umask=0x07/", vendor: L2_LINES_IN.ALL}
  l1d_writebacks: {spec: "cpu/event=0xf0,umask=0x10/", vendor: L2_TRANS.L1D_WB}
  decoder_overrides: {spec: "cpu/event=0xe6,umask=0x1f/", vendor: BACLEARS.ANY}
  scheduler_full_cycles: {spec: "cpu/event=0xa2,umask=0x04/", vendor: RESOURCE_STALLS.RS}
  rob_full_cycles: {spec: "cpu/event=0xa2,umask=0x10/", vendor: RESOURCE_STALLS.ROB}

terms:
  # The plain event leaves out the hits that had to snoop another core.
  load_l3_hits: load_l3_plain_hits + load_l3_snoop_hits
  # As in Intel's method, which from Skylake on divides by the thread's cycles.
  divider_cycles: core_cycles

demo:
  load_l3_plain_hits: 0.9 * load_l3_hits
  load_l3_snoop_hits: 0.1 * load_l3_hits
