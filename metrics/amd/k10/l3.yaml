events:
  l3_accesses: {spec: "cpu/event=0x4e0,umask=0xf7/", vendor: "READ_REQUEST_TO_L3_CACHE:ANY_READ:ALL_CORES", scope: die}
  l3_misses: {spec: "cpu/event=0x4e1,umask=0xf7/", vendor: "L3_CACHE_MISSES:ANY_READ:ALL_CORES", scope: die}
