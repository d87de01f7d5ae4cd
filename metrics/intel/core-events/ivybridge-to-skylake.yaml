# Events of loads and stalls that hold from Ivy Bridge to Skylake.
events:
  load_l1_misses:
    spec: cpu/event=0xd1,umask=0x08/
    vendor: MEM_LOAD_UOPS_RETIRED.L1_MISS
    renamed: {MEM_LOAD_RETIRED.L1_MISS: [skylake, skylake-sp]}
  load_l2_misses:
    spec: cpu/event=0xd1,umask=0x10/
    vendor: MEM_LOAD_UOPS_RETIRED.L2_MISS
    renamed: {MEM_LOAD_RETIRED.L2_MISS: [skylake, skylake-sp]}
  load_l3_misses:
    spec: cpu/event=0xd1,umask=0x20/
    vendor: MEM_LOAD_UOPS_RETIRED.L3_MISS
    renamed: {MEM_LOAD_UOPS_RETIRED.LLC_MISS: [ivybridge], MEM_LOAD_RETIRED.L3_MISS: [skylake, skylake-sp]}
  l1d_miss_stall_cycles:
    spec: cpu/event=0xa3,umask=0x0c,cmask=12/
    vendor: CYCLE_ACTIVITY.STALLS_L1D_PENDING
    renamed: {CYCLE_ACTIVITY.STALLS_L1D_MISS: [skylake, skylake-sp]}
  l1i_miss_stall_cycles:
    spec: cpu/event=0x80,umask=0x04/
    vendor: ICACHE.IFETCH_STALL
    renamed: {ICACHE.IFDATA_STALL: [broadwell], ICACHE_16B.IFDATA_STALL: [skylake, skylake-sp]}
