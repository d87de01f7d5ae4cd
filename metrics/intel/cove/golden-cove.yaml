# Golden, Raptor and Redwood Cove.
events:
  l1d_misses: {spec: "cpu/event=0x51,umask=0x01/", vendor: L1D.REPLACEMENT}
  l2_hits: {spec: "cpu/event=0x24,umask=0xdf/", vendor: L2_RQSTS.HIT}
  l2_writebacks: {spec: "cpu/event=0x23,umask=0x40/", vendor: L2_TRANS.L2_WB}
  load_stlb_hits: {spec: "cpu/event=0x12,umask=0x20/", vendor: DTLB_LOAD_MISSES.STLB_HIT}
  store_stlb_hits: {spec: "cpu/event=0x13,umask=0x20/", vendor: DTLB_STORE_MISSES.STLB_HIT}
  code_stlb_hits: {spec: "cpu/event=0x11,umask=0x20/", vendor: ITLB_MISSES.STLB_HIT}
  dropped_slots: {spec: "cpu/event=0xad,umask=0x10/", vendor: INT_MISC.UOP_DROPPING}
  general_mispredict_slots: {spec: "cpu/event=0xa4,umask=0x08/", vendor: TOPDOWN.BR_MISPREDICT_SLOTS}
  general_memory_slots: {spec: "cpu/event=0xa4,umask=0x10/", vendor: TOPDOWN.MEMORY_BOUND_SLOTS}
  general_starved_cycles:
    spec: cpu/event=0x9c,umask=0x01,cmask=6/
    vendor: IDQ_BUBBLES.CYCLES_0_UOPS_DELIV.CORE

terms:
  frontend_slots: slot_scale * raw_frontend - dropped_slots
  fetch_latency_slots: slot_scale * min(raw_fetch_latency, raw_frontend) - dropped_slots
  bad_speculation_slots: max(topdown_slots - frontend_slots - backend_slots - retiring_slots, 0)

# For guests. Fetch latency is then found as on Ice Lake, for a core that is 6 wide.
fallbacks:
  frontend_slots: [undelivered_slots - dropped_slots]
  fetch_latency_slots: [6 * general_starved_cycles - dropped_slots]
  mispredict_slots: [general_mispredict_slots]
  memory_bound_slots: [general_memory_slots]

demo:
  slots: 6 * cycles
  general_mispredict_slots: raw_mispredict
  general_memory_slots: raw_memory_bound
  general_starved_cycles: raw_fetch_latency / 6
