# Events that every core from Ice Lake and Goldmont Plus on has, big or small.
families: [goldmont-plus, icelake, icelake-sp, tigerlake, alderlake, alderlake-n, sapphirerapids,
           emeraldrapids, graniterapids, sierraforest, meteorlake, lunarlake, arrowlake]
events:
  loads:
    spec: cpu/event=0xd0,umask=0x81/
    vendor: MEM_INST_RETIRED.ALL_LOADS or MEM_UOPS_RETIRED.ALL_LOADS
  stores:
    spec: cpu/event=0xd0,umask=0x82/
    vendor: MEM_INST_RETIRED.ALL_STORES or MEM_UOPS_RETIRED.ALL_STORES

terms:
  dtlb_walks: load_walks + store_walks
