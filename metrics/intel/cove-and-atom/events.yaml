# Events that every core from Ice Lake and Goldmont Plus on has, big or small.
events:
  loads:
    spec: cpu/event=0xd0,umask=0x81/
    vendor: MEM_INST_RETIRED.ALL_LOADS
    renamed:
      MEM_UOPS_RETIRED.ALL_LOADS: [goldmont-plus, alderlake/e, alderlake-n, sierraforest, meteorlake/e,
                                   lunarlake/e, arrowlake/e, arrowlake/lp]
  stores:
    spec: cpu/event=0xd0,umask=0x82/
    vendor: MEM_INST_RETIRED.ALL_STORES
    renamed:
      MEM_UOPS_RETIRED.ALL_STORES: [goldmont-plus, alderlake/e, alderlake-n, sierraforest, meteorlake/e,
                                   lunarlake/e, arrowlake/e, arrowlake/lp]

terms:
  dtlb_walks: load_walks + store_walks
