families: [piledriver/with-l3]
events:
  l3_accesses: {spec: "amd_nb/event=0x4e0,umask=0xf7/", vendor: "READ_REQUEST_TO_L3_CACHE:READ_BLOCK_ANY:ANY_CORE"}
  l3_misses: {spec: "amd_nb/event=0x4e1,umask=0xf7/", vendor: "L3_CACHE_MISSES:READ_BLOCK_ANY:ANY_CORE"}
