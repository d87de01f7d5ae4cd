events:
  local_dram_fills: {spec: "cpu/event=0xd3,umask=0x01/", vendor: MEM_LOAD_L3_MISS_RETIRED.LOCAL_DRAM}
  remote_dram_fills: {spec: "cpu/event=0xd3,umask=0x02/", vendor: MEM_LOAD_L3_MISS_RETIRED.REMOTE_DRAM}
