# Gracemont's top-down classes, cause by cause.
events:
  branch_detect_slots: {spec: "cpu/event=0x71,umask=0x02/", vendor: TOPDOWN_FE_BOUND.BRANCH_DETECT}
  branch_resteer_slots: {spec: "cpu/event=0x71,umask=0x40/", vendor: TOPDOWN_FE_BOUND.BRANCH_RESTEER}
  icache_slots: {spec: "cpu/event=0x71,umask=0x20/", vendor: TOPDOWN_FE_BOUND.ICACHE}
  itlb_slots: {spec: "cpu/event=0x71,umask=0x10/", vendor: TOPDOWN_FE_BOUND.ITLB}
  microcode_slots: {spec: "cpu/event=0x71,umask=0x01/", vendor: TOPDOWN_FE_BOUND.CISC}
  decode_slots: {spec: "cpu/event=0x71,umask=0x08/", vendor: TOPDOWN_FE_BOUND.DECODE}
  fast_clear_slots: {spec: "cpu/event=0x73,umask=0x02/", vendor: TOPDOWN_BAD_SPECULATION.FASTNUKE}
  slow_clear_slots: {spec: "cpu/event=0x73,umask=0x01/", vendor: TOPDOWN_BAD_SPECULATION.NUKE}
  memory_scheduler_slots: {spec: "cpu/event=0x74,umask=0x02/", vendor: TOPDOWN_BE_BOUND.MEM_SCHEDULER}
  other_scheduler_slots: {spec: "cpu/event=0x74,umask=0x08/", vendor: TOPDOWN_BE_BOUND.NON_MEM_SCHEDULER}
  register_slots: {spec: "cpu/event=0x74,umask=0x20/", vendor: TOPDOWN_BE_BOUND.REGISTER}
  rob_slots: {spec: "cpu/event=0x74,umask=0x40/", vendor: TOPDOWN_BE_BOUND.REORDER_BUFFER}
  serialization_slots: {spec: "cpu/event=0x74,umask=0x10/", vendor: TOPDOWN_BE_BOUND.SERIALIZATION}

metrics:
  branch_detect_bound:
    title: Br detect
    formula: branch_detect_slots / topdown_slots
    unit: fraction
    per_type: true
    about: Slots lost because decode found a branch that the predictor had missed.
  branch_resteer_bound:
    title: Br resteer
    formula: branch_resteer_slots / topdown_slots
    unit: fraction
    per_type: true
    about: Slots lost while a slower predictor corrected a faster one.
  icache_bound:
    title: L1I miss
    formula: icache_slots / topdown_slots
    unit: fraction
    per_type: true
    about: Slots lost to misses in the L1 instruction cache.
  itlb_bound:
    title: ITLB miss
    formula: itlb_slots / topdown_slots
    unit: fraction
    per_type: true
    about: Slots lost to misses in the instruction TLB.
  microcode_bound:
    title: Microcode
    formula: microcode_slots / topdown_slots
    unit: fraction
    per_type: true
    about: Slots that the front end left empty while it ran microcode.
  decode_bound:
    title: Decode
    formula: decode_slots / topdown_slots
    unit: fraction
    per_type: true
    about: Slots lost to stalls in the decoders.
  fast_clears:
    title: Fast clears
    formula: fast_clear_slots / topdown_slots
    unit: fraction
    per_type: true
    about: Slots lost to clears that need no microcode, such as those for memory ordering.
  slow_clears:
    title: Slow clears
    formula: slow_clear_slots / topdown_slots
    unit: fraction
    per_type: true
    about: Slots lost to clears that run microcode, such as those for faults and assists.
  memory_scheduler_bound:
    title: Mem sched
    formula: memory_scheduler_slots / topdown_slots
    unit: fraction
    per_type: true
    about: Slots lost because there was no room for another load or store.
  non_memory_bound:
    title: Not mem
    formula: (backend_slots - memory_scheduler_slots) / topdown_slots
    unit: fraction
    per_type: true
    about: Back-end slots lost for any reason but a lack of room for loads and stores.
  other_scheduler_bound:
    title: ALU/FP sched
    formula: other_scheduler_slots / topdown_slots
    unit: fraction
    per_type: true
    about: Slots lost because an integer or floating-point scheduler was full.
  register_bound:
    title: Registers
    formula: register_slots / topdown_slots
    unit: fraction
    per_type: true
    about: Slots lost because no physical register was free.
  rob_bound:
    title: ROB
    formula: rob_slots / topdown_slots
    unit: fraction
    per_type: true
    about: Slots lost because the reorder buffer was full.
  serialization_bound:
    title: Serializing
    formula: serialization_slots / topdown_slots
    unit: fraction
    per_type: true
    about: Slots lost waiting for older work to finish, as after a fence or PAUSE.

views:
  e-frontend:
    title: E-core front end
    about: Why the front end leaves issue slots empty.
    needs: [branch_detect_bound]
    metrics: [frontend_bound, branch_detect_bound, branch_resteer_bound, icache_bound, itlb_bound,
              microcode_bound, decode_bound]
  e-speculation:
    title: E-core bad speculation
    about: Issue slots lost to mispredicts, and to each kind of machine clear.
    needs: [fast_clears]
    metrics: [ipc, bad_speculation, branch_mispredicts, machine_clears, fast_clears, slow_clears]
  e-backend:
    title: E-core back end
    about: Which resource the back end lacks. The Core column is the limits on allocation.
    needs: [rob_bound]
    metrics: [backend_bound, memory_scheduler_bound, non_memory_bound, core_bound, other_scheduler_bound,
              register_bound, rob_bound, serialization_bound]

demo:
  branch_detect_slots: 0.2 * fetch_latency_slots
  branch_resteer_slots: 0.25 * fetch_latency_slots
  icache_slots: 0.45 * fetch_latency_slots
  itlb_slots: 0.1 * fetch_latency_slots
  microcode_slots: 0.15 * (frontend_slots - fetch_latency_slots)
  decode_slots: 0.5 * (frontend_slots - fetch_latency_slots)
  fast_clear_slots: 0.7 * machine_clear_slots
  slow_clear_slots: 0.3 * machine_clear_slots
  memory_scheduler_slots: 0.45 * backend_on_memory * backend_slots
  rob_slots: 0.55 * backend_on_memory * backend_slots
  other_scheduler_slots: 2.5 * allocation_slots
  register_slots: allocation_slots
  serialization_slots: 0.5 * allocation_slots
