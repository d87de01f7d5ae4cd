events:
  one_port_cycles: {spec: "cpu/event=0xa6,umask=0x02/", vendor: EXE_ACTIVITY.1_PORTS_UTIL}
  two_port_cycles: {spec: "cpu/event=0xa6,umask=0x04/", vendor: EXE_ACTIVITY.2_PORTS_UTIL}

terms:
  backend_cycles: execution_stall_cycles + one_port_cycles + retiring * two_port_cycles + store_bound_cycles
  memory_bound_slots: backend_slots * (load_stall_cycles + store_bound_cycles) / backend_cycles

demo:
  one_port_cycles: 0.1 * (cycles - execution_stall_cycles)
  two_port_cycles: 0.2 * (cycles - execution_stall_cycles)
  store_bound_cycles: 0.03 * load_stall_cycles
