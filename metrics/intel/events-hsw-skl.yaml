# Events from Haswell to Skylake.
families: [haswell, haswell-ep, broadwell, skylake, skylake-sp]
events:
  l2_accesses: {spec: "cpu/event=0x24,umask=0xff/", vendor: L2_RQSTS.REFERENCES}
  l2_misses: {spec: "cpu/event=0x24,umask=0x3f/", vendor: L2_RQSTS.MISS}
  load_walks: {spec: "cpu/event=0x08,umask=0x01/", vendor: DTLB_LOAD_MISSES.MISS_CAUSES_A_WALK}
