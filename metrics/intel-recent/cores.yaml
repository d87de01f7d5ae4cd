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

demo:
  loads: 0.7 * l1d_accesses
  stores: 0.3 * l1d_accesses
  load_walks: 0.8 * dtlb_walks
  store_walks: 0.2 * dtlb_walks
  load_stlb_hits: 0.75 * (dtlb_misses - dtlb_walks)
  store_stlb_hits: 0.25 * (dtlb_misses - dtlb_walks)
  code_stlb_hits: itlb_misses - itlb_walks
