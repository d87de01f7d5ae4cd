# Golden Cove and later, whose metrics register also has top-down level 2.
events:
  l2_misses: {spec: "cpu/event=0x24,umask=0x3f/", vendor: L2_RQSTS.MISS}
  l2_fills: {spec: "cpu/event=0x25,umask=0x1f/", vendor: L2_LINES_IN.ALL}
  load_walks: {spec: "cpu/event=0x12,umask=0x0e/", vendor: DTLB_LOAD_MISSES.WALK_COMPLETED}
  store_walks: {spec: "cpu/event=0x13,umask=0x0e/", vendor: DTLB_STORE_MISSES.WALK_COMPLETED}
  itlb_walks: {spec: "cpu/event=0x11,umask=0x0e/", vendor: ITLB_MISSES.WALK_COMPLETED}
  raw_heavy: cpu/event=0x00,umask=0x84/
  raw_mispredict: cpu/event=0x00,umask=0x85/
  raw_fetch_latency: cpu/event=0x00,umask=0x86/
  raw_memory_bound: cpu/event=0x00,umask=0x87/

terms:
  backend_slots: slot_scale * raw_backend
  # Rounding can make a part larger than its class.
  heavy_slots: min(slot_scale * raw_heavy, retiring_slots)
  mispredict_slots: min(slot_scale * raw_mispredict, bad_speculation_slots)
  memory_bound_slots: min(slot_scale * raw_memory_bound, backend_slots)

fallbacks:
  backend_slots: [general_backend_slots]

demo:
  raw_heavy: 0.08 * raw_retiring
  raw_mispredict: 0.9 * raw_bad_speculation
  raw_fetch_latency: (0.4 + 0.4 * scene_frontend) * raw_frontend
  raw_memory_bound: backend_on_memory * raw_backend
