# Before Golden Cove, level 2 of top-down comes from general counters, by Intel's formulas.
events:
  clears: {spec: "cpu/event=0xc3,umask=0x01,cmask=1,edge=1/", vendor: MACHINE_CLEARS.COUNT}

terms:
  mispredict_slots: bad_speculation_slots * branch_misses / (branch_misses + clears)

demo:
  clears: 0.1 * branch_misses
