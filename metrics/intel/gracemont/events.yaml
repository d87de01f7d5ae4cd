events:
  load_l1_misses: {spec: "cpu/event=0xd1,umask=0x08/", vendor: MEM_LOAD_UOPS_RETIRED.L1_MISS}
  load_l2_misses: {spec: "cpu/event=0xd1,umask=0x10/", vendor: MEM_LOAD_UOPS_RETIRED.L2_MISS}
  load_l3_hits: {spec: "cpu/event=0xd1,umask=0x04/", vendor: MEM_LOAD_UOPS_RETIRED.L3_HIT}
  load_l3_misses: {spec: "cpu/event=0xd2,umask=0x20/", vendor: MEM_LOAD_UOPS_RETIRED_MISC.L3_MISS}
  frontend_slots: {spec: "cpu/event=0x71/", vendor: TOPDOWN_FE_BOUND.ALL}
  backend_slots: {spec: "cpu/event=0x74/", vendor: TOPDOWN_BE_BOUND.ALL}
  retiring_slots: ops_retired

terms:
  issue_width: 5
  # Its own event misses the slow kind of machine clear.
  bad_speculation_slots: max(topdown_slots - frontend_slots - backend_slots - retiring_slots, 0)

demo:
  issue_width: 5
