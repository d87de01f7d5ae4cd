# Ice, Tiger and Rocket Lake.
events:
  l1d_misses: {spec: "cpu/event=0x51,umask=0x01/", vendor: L1D.REPLACEMENT}
  l2_fills: {spec: "cpu/event=0xf1,umask=0x1f/", vendor: L2_LINES_IN.ALL}
  l2_writebacks: {spec: "cpu/event=0xf0,umask=0x40/", vendor: L2_TRANS.L2_WB}
  load_walks: {spec: "cpu/event=0x08,umask=0x0e/", vendor: DTLB_LOAD_MISSES.WALK_COMPLETED}
  store_walks: {spec: "cpu/event=0x49,umask=0x0e/", vendor: DTLB_STORE_MISSES.WALK_COMPLETED}
  itlb_walks: {spec: "cpu/event=0x85,umask=0x0e/", vendor: ITLB_MISSES.WALK_COMPLETED}
  load_stlb_hits: {spec: "cpu/event=0x08,umask=0x20/", vendor: DTLB_LOAD_MISSES.STLB_HIT}
  store_stlb_hits: {spec: "cpu/event=0x49,umask=0x20/", vendor: DTLB_STORE_MISSES.STLB_HIT}
  code_stlb_hits: {spec: "cpu/event=0x85,umask=0x20/", vendor: ITLB_MISSES.STLB_HIT}
  dropped_slots: {spec: "cpu/event=0x0d,umask=0x10/", vendor: INT_MISC.UOP_DROPPING}
  pipeline_clears: {spec: "cpu/event=0x0d,umask=0x01,cmask=1,edge=1/", vendor: INT_MISC.CLEARS_COUNT}

terms:
  frontend_slots: slot_scale * raw_frontend - dropped_slots
  # Intel's method moves one cycle of each clear to the back end.
  backend_slots: slot_scale * raw_backend + 5 * pipeline_clears
  bad_speculation_slots: max(topdown_slots - frontend_slots - backend_slots - retiring_slots, 0)

fallbacks:
  frontend_slots: [undelivered_slots - dropped_slots]
  backend_slots: [general_backend_slots + 5 * pipeline_clears]

demo:
  slots: 5 * cycles
  pipeline_clears: 0.01 * raw_bad_speculation
