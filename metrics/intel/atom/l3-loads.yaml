events:
  load_l3_hits: {spec: "cpu/event=0xd1,umask=0x1c/", vendor: MEM_LOAD_UOPS_RETIRED.L3_HIT}
