events:
  load_l3_plain_hits: {spec: "cpu/event=0xd1,umask=0x04/", vendor: MEM_LOAD_UOPS_RETIRED.LLC_HIT}
  load_l3_misses: {spec: "cpu/event=0xd4,umask=0x02/", vendor: MEM_LOAD_UOPS_MISC_RETIRED.LLC_MISS}
