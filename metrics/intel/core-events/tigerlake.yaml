events:
  l2_accesses: {spec: "cpu/event=0x24,umask=0xff/", vendor: L2_RQSTS.REFERENCES}
  l2_misses: {spec: "cpu/event=0x24,umask=0x3f/", vendor: L2_RQSTS.MISS}
