# Events of Sandy Bridge, client and server.
families: [sandybridge, sandybridge-ep]
events:
  load_walks: {spec: "cpu/event=0x08,umask=0x01/", vendor: DTLB_LOAD_MISSES.MISS_CAUSES_A_WALK}
  load_stlb_hits: {spec: "cpu/event=0x08,umask=0x10/", vendor: DTLB_LOAD_MISSES.STLB_HIT}
