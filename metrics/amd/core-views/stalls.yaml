metrics:
  branch_buffer_full:
    title: Br buf full
    formula: branch_buffer_full_cycles / cycles
    unit: fraction
    about: The share of cycles in which dispatch waited for room in the buffer of taken branches.
  fp_scheduler_full:
    title: FP sched
    formula: fp_scheduler_full_cycles / cycles
    unit: fraction
    about: The share of cycles in which dispatch waited for room in the floating-point scheduler.
  fp_flush_recovery:
    title: FP recovery
    formula: fp_flush_recovery_cycles / cycles
    unit: fraction
    about: The share of cycles in which dispatch waited for the floating-point unit to recover from a flush.
  int_flush_recovery:
    title: Int recovery
    formula: int_flush_recovery_cycles / cycles
    unit: fraction
    about: The share of cycles in which dispatch waited for the integer unit to recover from a flush.
  agu_scheduler_full:
    title: AGU sched
    formula: agu_scheduler_full_cycles / cycles
    unit: fraction
    about: The share of cycles in which dispatch waited for room in the address generation scheduler.
  agu_dispatch_stall:
    title: AGU stall
    formula: agu_dispatch_stall_cycles / cycles
    unit: fraction
    about: The share of cycles in which the address generation scheduler held up dispatch for another reason than being full.
  alu_tokens_out:
    title: ALU tokens
    formula: alu_token_stall_cycles / cycles
    unit: fraction
    about: The share of cycles in which the ALU schedulers together had no room for more.
  int_queue0_full:
    title: Int queue 0
    formula: int_queue0_full_cycles / cycles
    unit: fraction
    about: The share of cycles in which dispatch waited for integer scheduler queue 0. On Zen 1 and 2 this counts queues 0 and 3 together.
  int_queue1_full:
    title: Int queue 1
    formula: int_queue1_full_cycles / cycles
    unit: fraction
    about: The share of cycles in which dispatch waited for integer scheduler queue 1.
  int_queue2_full:
    title: Int queue 2
    formula: int_queue2_full_cycles / cycles
    unit: fraction
    about: The share of cycles in which dispatch waited for integer scheduler queue 2.
  int_queue3_full:
    title: Int queue 3
    formula: int_queue3_full_cycles / cycles
    unit: fraction
    about: The share of cycles in which dispatch waited for integer scheduler queue 3.
  int_scheduler_other:
    title: Int other
    formula: int_scheduler_other_cycles / cycles
    unit: fraction
    about: The share of cycles in which dispatch waited for some other resource of the integer scheduler.
  quiet_stall:
    title: Quiet wait
    formula: quiet_stall_cycles / cycles
    unit: fraction
    about: The share of cycles in which microcode waited for every outstanding memory request to finish.
  serializing_stall:
    title: Serializing
    formula: serializing_stall_cycles / cycles
    unit: fraction
    about: The share of cycles in which a serializing instruction waited for those before it.

views:
  queue-stalls:
    title: Queue stalls
    about: Which of the queues that track instructions in flight holds up dispatch.
    needs: [rob_full]
    metrics: [ipc, dispatch_stalled, rob_full, load_queue_full, store_queue_full, branch_buffer_full,
              agu_scheduler_full, agu_dispatch_stall]
  integer-stalls:
    title: Integer stalls
    about: Dispatch waiting for the integer schedulers and registers.
    needs: [int_registers_full, scheduler_full]
    metrics: [ipc, scheduler_full, int_queue0_full, int_queue1_full, int_queue2_full, int_queue3_full,
              alu_tokens_out, int_registers_full, int_scheduler_other, int_flush_recovery]
  fp-stalls:
    title: Floating-point stalls
    about: Dispatch waiting for the floating-point scheduler and registers.
    needs: [fp_scheduler_full]
    metrics: [ipc, fp_scheduler_full, fp_registers_full, fp_flush_recovery, fp_load_buffer_full]
  frontend-stalls:
    title: Front-end stalls
    about: Cycles in which fetch, decode or microcode has to wait.
    needs: [quiet_stall]
    metrics: [ipc, fetch_stall, op_queue_empty, serializing_stall, quiet_stall]

demo:
  backend_stall_cycles: 0.6 * cycles * lost_to_backend
  memory_stall_cycles: backend_stall_cycles * backend_on_memory
  execution_stall_cycles: backend_stall_cycles - memory_stall_cycles
  rob_full_cycles: 0.45 * memory_stall_cycles
  load_queue_full_cycles: 0.25 * memory_stall_cycles
  store_queue_full_cycles: 0.12 * memory_stall_cycles
  branch_buffer_full_cycles: 0.05 * memory_stall_cycles * scene_branchy
  agu_scheduler_full_cycles: 0.08 * memory_stall_cycles
  agu_dispatch_stall_cycles: 0.01 * memory_stall_cycles
  int_registers_full_cycles: 0.1 * memory_stall_cycles
  fp_registers_full_cycles: 0.2 * execution_stall_cycles * scene_fp
  fp_scheduler_full_cycles: 0.5 * execution_stall_cycles * scene_fp
  fp_flush_recovery_cycles: branch_misses * scene_fp
  int_flush_recovery_cycles: 2 * branch_misses
  scheduler_full_cycles: 0.3 * execution_stall_cycles
  alu_token_stall_cycles: 0.1 * execution_stall_cycles
  int_queue0_full_cycles: 0.09 * execution_stall_cycles
  int_queue1_full_cycles: 0.11 * execution_stall_cycles
  int_queue2_full_cycles: 0.06 * execution_stall_cycles
  int_queue3_full_cycles: 0.04 * execution_stall_cycles
  int_scheduler_other_cycles: 0.02 * execution_stall_cycles
  stalled_cycles_backend: backend_stall_cycles
  quiet_stall_cycles: 0.002 * cycles
  serializing_stall_cycles: 0.004 * cycles
  fetch_stall_cycles: stalled_cycles_frontend + 0.8 * backend_stall_cycles
