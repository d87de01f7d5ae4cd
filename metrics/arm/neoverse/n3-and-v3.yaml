# These cores count the cycles of a flush, and say why each end of the pipeline stalls.
events:
  frontend_recovery_cycles: {spec: cpu/config=0x8162/, vendor: STALL_FRONTEND_FLUSH}
  frontend_memory_cycles: {spec: cpu/config=0x8158/, vendor: STALL_FRONTEND_MEMBOUND}
  backend_memory_cycles: {spec: cpu/config=0x8164/, vendor: STALL_BACKEND_MEMBOUND}

terms:
  backend_recovery_cycles: 0
  # Arm gives level 2 as shares of the stalled cycles. Here they divide the slots, as on other CPUs.
  # The front end's cycles of a flush have gone to bad speculation already.
  fetch_latency_slots: frontend_slots * frontend_memory_cycles / (frontend_stall_cycles - frontend_recovery_cycles)
  memory_bound_slots: backend_slots * backend_memory_cycles / backend_stall_cycles

views:
  topdown2:
    title: Top-down, level 2
    about: The front end and the back end, each split in two.
    needs: [memory_bound]
    metrics: [fetch_latency, fetch_bandwidth, bad_speculation, memory_bound, core_bound, retiring]

never_zero:
  at_work: [frontend_recovery_cycles, backend_memory_cycles]

demo:
  backend_recovery_cycles: 0
  frontend_recovery_cycles: 0.2 * frontend_stall_cycles
  frontend_memory_cycles: (0.3 + 0.4 * scene_frontend) * frontend_stall_cycles
  backend_memory_cycles: backend_on_memory * backend_stall_cycles
