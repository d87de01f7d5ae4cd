# Events that kept their encoding from Sandy Bridge to Skylake.
events:
  taken_branches: {spec: "cpu/event=0xc4,umask=0x20/", vendor: BR_INST_RETIRED.NEAR_TAKEN}
  loads:
    spec: cpu/event=0xd0,umask=0x81/
    vendor: MEM_UOPS_RETIRED.ALL_LOADS
    renamed: {MEM_INST_RETIRED.ALL_LOADS: [skylake, skylake-sp]}
  stores:
    spec: cpu/event=0xd0,umask=0x82/
    vendor: MEM_UOPS_RETIRED.ALL_STORES
    renamed: {MEM_INST_RETIRED.ALL_STORES: [skylake, skylake-sp]}
  l1d_misses: {spec: "cpu/event=0x51,umask=0x01/", vendor: L1D.REPLACEMENT}
  l2_writebacks: {spec: "cpu/event=0xf0,umask=0x40/", vendor: L2_TRANS.L2_WB}
  l3_accesses: cache_references
  l3_misses: cache_misses
  store_walks: {spec: "cpu/event=0x49,umask=0x01/", vendor: DTLB_STORE_MISSES.MISS_CAUSES_A_WALK}
  itlb_walks: {spec: "cpu/event=0x85,umask=0x01/", vendor: ITLB_MISSES.MISS_CAUSES_A_WALK}

terms:
  l1d_accesses: loads + stores
  dtlb_walks: load_walks + store_walks
  dtlb_misses: dtlb_walks + load_stlb_hits + store_stlb_hits
  itlb_misses: itlb_walks + code_stlb_hits
