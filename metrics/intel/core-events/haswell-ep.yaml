events:
  local_dram_fills:
    spec: cpu/event=0xd3,umask=0x01/
    vendor: MEM_LOAD_UOPS_L3_MISS_RETIRED.LOCAL_DRAM
  remote_dram_fills:
    spec: cpu/event=0xd3,umask=0x04/
    vendor: MEM_LOAD_UOPS_L3_MISS_RETIRED.REMOTE_DRAM
  slice_hits:
    spec: uncore_cbox/event=0x34,umask=0x11,filter_state=0x7e/
    vendor: UNC_C_LLC_LOOKUP.ANY
    about: Lookups that found the line in any state but invalid.
    narrowed: true
  slice_misses:
    spec: uncore_cbox/event=0x34,umask=0x11,filter_state=0x01/
    vendor: UNC_C_LLC_LOOKUP.ANY
    narrowed: true
  tracked_requests: {spec: "uncore_cbox/event=0x35,umask=0x08/", vendor: UNC_C_TOR_INSERTS.ALL}
