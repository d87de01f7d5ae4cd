# A family binds the cycles in which dispatch waited for each structure. They can overlap.
metrics:
  rob_full:
    title: ROB full
    formula: rob_full_cycles / cycles
    unit: fraction
    about: The share of cycles in which dispatch waited for room in the reorder buffer. Long cache misses fill it.
  load_queue_full:
    title: LDQ full
    formula: load_queue_full_cycles / cycles
    unit: fraction
    about: The share of cycles in which dispatch waited for room in the load queue.
  store_queue_full:
    title: STQ full
    formula: store_queue_full_cycles / cycles
    unit: fraction
    about: The share of cycles in which dispatch waited for room in the store queue.
  scheduler_full:
    title: Sched full
    formula: scheduler_full_cycles / cycles
    unit: fraction
    about: The share of cycles in which dispatch waited for room in the scheduler; the integer one, where there are several.
  int_registers_full:
    title: Int regs
    formula: int_registers_full_cycles / cycles
    unit: fraction
    about: The share of cycles in which dispatch waited for a free integer register.
  fp_registers_full:
    title: FP regs
    formula: fp_registers_full_cycles / cycles
    unit: fraction
    about: The share of cycles in which dispatch waited for a free floating-point or vector register.
  dispatch_stalled:
    title: Any stall
    formula: dispatch_stall_cycles / cycles
    unit: fraction
    about: The share of cycles in which dispatch had work and was held up, for any reason.
  memory_scheduler_full:
    title: Mem sched
    formula: memory_scheduler_full_cycles / cycles
    unit: fraction
    about: The share of cycles in which issue stalled because the scheduler had no room for a load
      or store.
