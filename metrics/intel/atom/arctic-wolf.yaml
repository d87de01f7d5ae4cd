# Intel's table for this core has no events for loads, the L2, completed walks or arithmetic.
events:
  l1i_accesses: {spec: "cpu/event=0x80,umask=0x03/", vendor: ICACHE.ACCESSES}
  l1i_misses: {spec: "cpu/event=0x80,umask=0x02/", vendor: ICACHE.MISSES}
  frontend_slots: {spec: "cpu/event=0x9c,umask=0x01/", vendor: TOPDOWN_FE_BOUND.ALL_P}
  bad_speculation_slots: {spec: "cpu/event=0x73/", vendor: TOPDOWN_BAD_SPECULATION.ALL_P}
  backend_slots: {spec: "cpu/event=0xa4,umask=0x02/", vendor: TOPDOWN_BE_BOUND.ALL_P}
  retiring_slots: {spec: "cpu/event=0xc2,umask=0x02/", vendor: TOPDOWN_RETIRING.ALL_P}
  ops_retired: retiring_slots

terms:
  # The table does not give the core's width, but every slot is in one of the four classes.
  topdown_slots: frontend_slots + bad_speculation_slots + backend_slots + retiring_slots

demo:
  retiring_slots: ops_retired
  lost_slots: 8 * cycles - ops_retired
  frontend_slots: lost_slots * lost_to_frontend
  bad_speculation_slots: lost_slots * lost_to_speculation
  backend_slots: lost_slots * lost_to_backend
