# The E-cores from Gracemont on, and the CPUs made of them alone.
events:
  loads: {spec: "cpu/event=0xd0,umask=0x81/", vendor: MEM_UOPS_RETIRED.ALL_LOADS}
  stores: {spec: "cpu/event=0xd0,umask=0x82/", vendor: MEM_UOPS_RETIRED.ALL_STORES}
  taken_branches: {spec: "cpu/event=0xc4,umask=0xc0/", vendor: BR_INST_RETIRED.NEAR_TAKEN}
  ops_retired: {spec: "cpu/event=0xc2/", vendor: UOPS_RETIRED.ALL}
  l1i_accesses: {spec: "cpu/event=0x80,umask=0x03/", vendor: ICACHE.ACCESSES}
  l1i_misses: {spec: "cpu/event=0x80,umask=0x02/", vendor: ICACHE.MISSES}
  l2_hits: {spec: "cpu/event=0x24,umask=0x02/", vendor: L2_REQUEST.HIT}
  l2_misses: {spec: "cpu/event=0x24,umask=0x01/", vendor: L2_REQUEST.MISS}
  load_l2_hits: {spec: "cpu/event=0xd1,umask=0x02/", vendor: MEM_LOAD_UOPS_RETIRED.L2_HIT}
  load_walks: {spec: "cpu/event=0x08,umask=0x0e/", vendor: DTLB_LOAD_MISSES.WALK_COMPLETED}
  store_walks: {spec: "cpu/event=0x49,umask=0x0e/", vendor: DTLB_STORE_MISSES.WALK_COMPLETED}
  itlb_walks: {spec: "cpu/event=0x85,umask=0x0e/", vendor: ITLB_MISSES.WALK_COMPLETED}

  fetch_latency_slots: {spec: "cpu/event=0x71,umask=0x72/", vendor: TOPDOWN_FE_BOUND.FRONTEND_LATENCY}
  mispredict_slots: {spec: "cpu/event=0x73,umask=0x04/", vendor: TOPDOWN_BAD_SPECULATION.MISPREDICT}
  machine_clear_slots: {spec: "cpu/event=0x73,umask=0x03/", vendor: TOPDOWN_BAD_SPECULATION.MACHINE_CLEARS}
  allocation_slots: {spec: "cpu/event=0x74,umask=0x01/", vendor: TOPDOWN_BE_BOUND.ALLOC_RESTRICTIONS}

terms:
  # No event counts the L1D's fills, so its hitrate is that of loads.
  l1d_accesses: loads
  l1d_misses: load_l1_misses
  topdown_slots: issue_width * cycles

metrics:
  machine_clears:
    formula: machine_clear_slots / topdown_slots
  core_bound:
    formula: allocation_slots / topdown_slots

demo:
  retiring_slots: ops_retired
  lost_slots: issue_width * cycles - ops_retired
  frontend_slots: lost_slots * lost_to_frontend
  bad_speculation_slots: lost_slots * lost_to_speculation
  backend_slots: lost_slots * lost_to_backend
  fetch_latency_slots: (0.4 + 0.4 * scene_frontend) * frontend_slots
  mispredict_slots: 0.9 * bad_speculation_slots
  machine_clear_slots: 0.1 * bad_speculation_slots
  allocation_slots: 0.2 * (1 - backend_on_memory) * backend_slots
