# Why issue and execution stop. Several causes can hold in the same cycle.
events:
  dispatch_stall_cycles: {spec: "cpu/event=0xa2,umask=0x01/", vendor: RESOURCE_STALLS.ANY}
  store_queue_full_cycles: {spec: "cpu/event=0xa2,umask=0x08/", vendor: RESOURCE_STALLS.SB}
  execution_stall_cycles:
    spec: cpu/event=0xa3,umask=0x04,cmask=4/
    vendor: CYCLE_ACTIVITY.CYCLES_NO_EXECUTE
    renamed: {CYCLE_ACTIVITY.CYCLES_NO_DISPATCH: [sandybridge, sandybridge-ep], CYCLE_ACTIVITY.STALLS_TOTAL: [skylake, skylake-sp]}
  l2_miss_stall_cycles:
    spec: cpu/event=0xa3,umask=0x05,cmask=5/
    vendor: CYCLE_ACTIVITY.STALLS_L2_PENDING
    renamed: {CYCLE_ACTIVITY.STALLS_L2_MISS: [skylake, skylake-sp]}

metrics:
  both_registers_full:
    title: Int+FP regs
    formula: both_registers_full_cycles / cycles
    unit: fraction
    about: The share of cycles in which issue stalled because of a limit that integer and vector
      registers seem to share.
  free_list_empty:
    title: Free list
    formula: free_list_empty_cycles / cycles
    unit: fraction
    about: The share of cycles in which issue stalled because either list of free registers was empty.
  register_control_full:
    title: Reg control
    formula: register_control_full_cycles / cycles
    unit: fraction
    about: The share of cycles in which issue stalled because the structures that track physical
      registers were full.
  branch_order_buffer_full:
    title: BOB full
    formula: branch_order_buffer_full_cycles / cycles
    unit: fraction
    about: The share of cycles in which issue stalled because the branch order buffer was full.
  tracking_full:
    title: Any of these
    formula: tracking_full_cycles / cycles
    unit: fraction
    about: The share of cycles in which issue stalled because registers or the branch order buffer
      ran out.
  execution_stalled:
    title: No execute
    formula: execution_stall_cycles / cycles
    unit: fraction
    about: The share of cycles in which nothing executed.
  load_stalled:
    title: On a load
    formula: load_stall_cycles / cycles
    unit: fraction
    about: The share of cycles in which nothing executed while a load was in flight.
  l1d_miss_stalled:
    title: On L1D miss
    formula: l1d_miss_stall_cycles / cycles
    unit: fraction
    about: The share of cycles in which nothing executed while a load that missed the L1 was in flight.
  l2_miss_stalled:
    title: On L2 miss
    formula: l2_miss_stall_cycles / cycles
    unit: fraction
    about: The share of cycles in which nothing executed while a load that missed the L2 was in flight.
  l3_miss_stalled:
    title: On L3 miss
    formula: l3_miss_stall_cycles / cycles
    unit: fraction
    about: The share of cycles in which nothing executed while a load that missed the L3 was in flight.

views:
  queue-stalls:
    title: Queue stalls
    about: Which of the back end's queues fills up.
    needs: [dispatch_stalled]
    metrics: [ipc, dispatch_stalled, rob_full, scheduler_full, load_queue_full, store_queue_full]
  register-stalls:
    title: Register stalls
    about: Stalls for want of physical registers, from events that Intel does not document.
    needs: [int_registers_full]
    metrics: [ipc, int_registers_full, fp_registers_full, both_registers_full,
              memory_scheduler_full]
  resource-stalls:
    title: Resource stalls
    about: Stalls on the structures that track registers and branches.
    needs: [free_list_empty]
    metrics: [ipc, free_list_empty, register_control_full, branch_order_buffer_full, tracking_full]
  memory-stalls:
    title: Memory stalls
    about: Idle execution units, by how far the pending loads had to go. Each column includes the next.
    needs: [execution_stalled]
    metrics: [ipc, execution_stalled, load_stalled, l1d_miss_stalled, l2_miss_stalled,
              l3_miss_stalled]

demo:
  dispatch_stall_cycles: lost_slots * lost_to_backend / 4
  rob_full_cycles: dispatch_stall_cycles * (0.1 + 0.4 * scene_memory)
  scheduler_full_cycles: dispatch_stall_cycles * (0.5 - 0.35 * scene_memory)
  load_queue_full_cycles: dispatch_stall_cycles * (0.02 + 0.15 * scene_memory)
  store_queue_full_cycles: 0.12 * dispatch_stall_cycles
  memory_scheduler_full_cycles: 0.04 * dispatch_stall_cycles
  int_registers_full_cycles: 0.05 * dispatch_stall_cycles
  fp_registers_full_cycles: 0.1 * dispatch_stall_cycles * scene_fp
  both_registers_full_cycles: 0.01 * dispatch_stall_cycles
  free_list_empty_cycles: int_registers_full_cycles + fp_registers_full_cycles
  register_control_full_cycles: free_list_empty_cycles + both_registers_full_cycles
  branch_order_buffer_full_cycles: 0.05 * dispatch_stall_cycles * scene_branchy
  tracking_full_cycles: register_control_full_cycles + branch_order_buffer_full_cycles
  execution_stall_cycles: cycles - execute_1_cycles
  load_stall_cycles: execution_stall_cycles * (0.3 + 0.65 * scene_memory)
  l1d_miss_stall_cycles: load_stall_cycles * (0.4 + 0.55 * scene_memory)
  l2_miss_stall_cycles: l1d_miss_stall_cycles * (0.5 + 0.45 * scene_memory)
  l3_miss_stall_cycles: l2_miss_stall_cycles * (0.3 + 0.6 * scene_memory)
