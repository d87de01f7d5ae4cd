# AMD's pipeline utilization method. It counts dispatch slots, and so holds with SMT on or off.
events:
  frontend_slots: {spec: "cpu/event=0x1a0,umask=0x01/", vendor: de_no_dispatch_per_slot.no_ops_from_frontend}
  backend_slots: {spec: "cpu/event=0x1a0,umask=0x1e/", vendor: de_no_dispatch_per_slot.backend_stalls}
  smt_contention_slots: {spec: "cpu/event=0x1a0,umask=0x60/", vendor: de_no_dispatch_per_slot.smt_contention}
  heavy_slots: {spec: "cpu/event=0x1c2/", vendor: ex_ret_ucode_ops}
  oldest_op_waiting_cycles: {spec: "cpu/event=0xd6,umask=0x02/", vendor: ex_no_retire.not_complete}
  oldest_load_waiting_cycles: {spec: "cpu/event=0xd6,umask=0xa2/", vendor: ex_no_retire.load_not_complete}

terms:
  topdown_slots: dispatch_width * cycles
  retiring_slots: ops_retired
  bad_speculation_slots: ops_dispatched - ops_retired
  fetch_latency_slots: dispatch_width * empty_dispatch_cycles
  mispredict_slots: bad_speculation_slots * branch_misses / (branch_misses + pipeline_restarts)
  memory_bound_slots: backend_slots * oldest_load_waiting_cycles / oldest_op_waiting_cycles

# A slot is either dispatched or empty for one of three causes, so one share can be the rest.
fallbacks:
  backend_slots: [topdown_slots - ops_dispatched - frontend_slots - smt_contention_slots]

demo:
  smt_contention_slots: 0.2 * scene_load * (dispatch_slots - ops_retired)
  lost_slots: dispatch_slots - ops_retired - smt_contention_slots
  ops_dispatched: ops_retired + 0.5 * lost_slots * lost_to_speculation
  frontend_slots: lost_slots * (lost_to_frontend + 0.5 * lost_to_speculation)
  backend_slots: lost_slots * lost_to_backend
  heavy_slots: 0.03 * ops_retired
  pipeline_restarts: 0.04 * branch_misses
  oldest_op_waiting_cycles: 0.7 * cycles * lost_to_backend
  oldest_load_waiting_cycles: oldest_op_waiting_cycles * backend_on_memory
