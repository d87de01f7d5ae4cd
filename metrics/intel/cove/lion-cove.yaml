events:
  # A smaller L0 sits before this L1. What misses both goes to the L2.
  l1d_misses: {spec: "cpu/event=0x51,umask=0x04/", vendor: L1D.L1_REPLACEMENT}
  l2_hits: {spec: "cpu/event=0x24,umask=0x5f/", vendor: L2_RQSTS.HIT}
  l2_writebacks: {spec: "cpu/event=0x26,umask=0x02/", vendor: L2_LINES_OUT.NON_SILENT}
  load_stlb_hits: {spec: "cpu/event=0x12,umask=0x320/", vendor: DTLB_LOAD_MISSES.STLB_HIT}
  store_stlb_hits: {spec: "cpu/event=0x13,umask=0x320/", vendor: DTLB_STORE_MISSES.STLB_HIT}
  code_stlb_hits: {spec: "cpu/event=0x11,umask=0x120/", vendor: ITLB_MISSES.STLB_HIT}

terms:
  frontend_slots: slot_scale * raw_frontend
  fetch_latency_slots: slot_scale * min(raw_fetch_latency, raw_frontend)
  bad_speculation_slots: slot_scale * raw_bad_speculation

fallbacks:
  frontend_slots: [undelivered_slots]
  bad_speculation_slots: ["max(topdown_slots - frontend_slots - backend_slots - retiring_slots, 0)"]

demo:
  slots: 8 * cycles
