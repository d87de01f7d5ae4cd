# What differs from Skymont.
events:
  taken_branches: {spec: "cpu/event=0xc4,umask=0xfb/", vendor: BR_INST_RETIRED.NEAR_TAKEN}
  l2_hits: {spec: "cpu/event=0x24,umask=0x1bf/", vendor: L2_REQUEST.HIT}
  l2_misses: {spec: "cpu/event=0x24,umask=0x17f/", vendor: L2_REQUEST.MISS}
  l2_fills: none
  ops_retired: retiring_slots
