events:
  no_delivery_cycles:
    spec: cpu/event=0x9c,umask=0x01,cmask=4/
    vendor: IDQ_UOPS_NOT_DELIVERED.CYCLES_0_UOPS_DELIV.CORE
  scheduler_empty_cycles: {spec: "cpu/event=0x5e,umask=0x01/", vendor: RS_EVENTS.EMPTY_CYCLES}

terms:
  fetch_latency_slots: 4 * min(cycles, no_delivery_cycles)
  heavy_slots: microcode_ops * ops_retired / ops_issued
  # Cycles in which little executed are the back end's, unless the front end had left it with nothing.
  starved_cycles: if(fetch_latency > 0.1, scheduler_empty_cycles, 0)
  backend_cycles: min(cycles, execution_stall_cycles) + few_ops_cycles - starved_cycles + store_queue_full_cycles
  memory_bound_slots: backend_slots * (min(cycles, load_wait_cycles) + store_queue_full_cycles) / backend_cycles

demo:
  no_delivery_cycles: (0.4 + 0.4 * scene_frontend) * frontend_slots / 4
  scheduler_empty_cycles: 0.1 * no_delivery_cycles
