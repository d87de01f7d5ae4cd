events:
  l3_accesses: {spec: "amd_nb/event=0x4e0,umask=0xf7/", vendor: "READ_REQUEST_TO_L3_CACHE:READ_BLOCK_ANY:ANY_CORE"}
  l3_misses: {spec: "amd_nb/event=0x4e1,umask=0xf7/", vendor: "L3_CACHE_MISSES:READ_BLOCK_ANY:ANY_CORE"}
  l3_fills: {spec: "amd_nb/event=0x4e2,umask=0xff/", vendor: "L3_FILLS_CAUSED_BY_L2_EVICTIONS:ALL"}
  l3_dirty_victims: {spec: "amd_nb/event=0x4e3,umask=0x0c/", vendor: "L3_EVICTIONS:OWNED:MODIFIED"}

demo:
  l3_fills: l2_victims
  l3_dirty_victims: dram_write_lines
