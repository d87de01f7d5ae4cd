events:
  # An erratum makes these four undercount unless the memory path is slowed, which we never do.
  load_l3_plain_hits:
    spec: cpu/event=0xd1,umask=0x04/
    vendor: MEM_LOAD_UOPS_RETIRED.LLC_HIT
    uncertain: true
  load_l3_misses:
    spec: cpu/event=0xd1,umask=0x20/
    vendor: MEM_LOAD_UOPS_RETIRED.LLC_MISS
    uncertain: true
  local_dram_fills:
    spec: cpu/event=0xd3,umask=0x01/
    vendor: MEM_LOAD_UOPS_LLC_MISS_RETIRED.LOCAL_DRAM
    uncertain: true
  remote_dram_fills:
    spec: cpu/event=0xd3,umask=0x04/
    vendor: MEM_LOAD_UOPS_LLC_MISS_RETIRED.REMOTE_DRAM
    uncertain: true

  # Only reads: Linux sets the state filter for one kind of lookup at a time.
  slice_hits:
    spec: uncore_cbox/event=0x34,umask=0x03,filter_state=0x1e/
    vendor: UNC_C_LLC_LOOKUP.DATA_READ
    about: Reads that found the line in state M, E, S or F.
    narrowed: true
  slice_misses:
    spec: uncore_cbox/event=0x34,umask=0x03,filter_state=0x01/
    vendor: UNC_C_LLC_LOOKUP.DATA_READ
    narrowed: true

  # Intel lists this umask only for the table's occupancy.
  tracked_requests: {spec: "uncore_cbox/event=0x35,umask=0x08/", uncertain: true}
