# The histograms count cycles with at least N micro-operations, and subtract.
terms:
  ops_delivered: ops_dispatched
  ops_issued: ops_dispatched      # Intel's word for it

metrics:
  dispatch_active:
    title: Disp active
    formula: dispatch_cycles / cycles
    unit: fraction
    about: The share of cycles in which any micro-operation was dispatched.
  dispatch_width_used:
    title: Width used
    formula: ops_retired / (dispatch_width * cycles)
    unit: fraction
    about: A thread's retired micro-operations as a share of the most that the core could dispatch. Two busy
      threads fill a core at 50%.
  resource_stall:
    title: Res stall
    formula: resource_stall_cycles / cycles
    unit: fraction
    about: The share of cycles in which dispatch waited for registers, the load or store queue, the branch buffer or the floating-point unit.
  token_stall:
    title: Sched stall
    formula: token_stall_cycles / cycles
    unit: fraction
    about: The share of cycles in which dispatch waited for the integer schedulers or the reorder buffer.
  retired_5_ops:
    title: Ret 5 ops
    formula: (retire_5_cycles - retire_6_cycles) / cycles
    unit: fraction
    about: The share of cycles in which five micro-operations retired.
  retired_6_ops:
    title: Ret 6+ ops
    formula: retire_6_cycles / cycles
    unit: fraction
    about: The share of cycles in which six or more micro-operations retired.
  retired_8_ops:
    title: Ret 8 ops
    formula: retire_8_cycles / cycles
    unit: fraction
    about: The share of cycles in which eight micro-operations retired, the most that can. A backlog drains this way after a stall.
  retire_stall_length:
    title: Stall run
    formula: (cycles - retire_1_cycles) / retire_runs
    unit: cycles
    about: The mean length of a run of cycles in which nothing retires.
  retire_run_length:
    title: Active run
    formula: retire_1_cycles / retire_runs
    unit: cycles
    about: The mean length of a run of cycles in which something retires.
  retire_burst_length:
    title: 8-wide run
    formula: retire_8_cycles / retire_bursts
    unit: cycles
    about: The mean length of a run of cycles in which eight micro-operations retire.
  ops_per_joule:
    title: Ops/J
    higher_is_better: true
    formula: ops_retired / package_energy
    unit: per_joule
    about: Micro-operations retired for each joule that the package used.
  flops_per_joule:
    title: FLOP/J
    higher_is_better: true
    formula: fp_operations / package_energy
    unit: per_joule
    about: Floating-point operations for each joule that the package used.
  interrupt_rate:
    title: Interrupts/s
    formula: interrupts_taken / seconds
    unit: per_second
    about: Interrupts taken each second.
  far_branches_pki:
    title: Far br/ki
    formula: 1000 * far_branches / instructions
    unit: per_ki
    range: [0, 1000]
    about: Far calls, jumps and returns in 1,000 instructions. System calls and interrupts are among them.
  int_divides_pki:
    title: Divides/ki
    formula: 1000 * int_divides / instructions
    unit: per_ki
    about: Integer divisions in 1,000 instructions.
  tsc_read_rate:
    title: RDTSC/s
    formula: tsc_reads / seconds
    unit: per_second
    about: Reads of the time-stamp counter each second. Speculative ones count.
  write_combining_full_pki:
    title: WCB full/ki
    formula: 1000 * write_combining_full / instructions
    unit: per_ki
    about: Times that an uncached store found the write-combining buffer full, in 1,000 instructions.

views:
  dispatch:
    title: Dispatch
    about: Whether the front end or the back end holds up dispatch, by cycles. The stalls can overlap.
    needs: [dispatch_active]
    metrics: [ipc, ops_per_cycle, issued_per_cycle, dispatch_width_used, dispatch_active, op_queue_empty,
              resource_stall, token_stall]
  decoder-histogram:
    title: Decoder histogram
    about: How many micro-operations the decoders give in a cycle.
    needs: [decoder_gave_1]
    metrics: [ipc, decoder_active, decoder_gave_1, decoder_gave_2, decoder_gave_3, decoder_gave_4]
  retire-histogram:
    title: Retire histogram
    about: How many micro-operations retire in a cycle.
    needs: [retired_0_ops]
    metrics: [retired_0_ops, retired_1_op, retired_2_ops, retired_3_ops, retired_4_ops, retired_5_ops,
              retired_6_ops]
  retire-bursts:
    title: Retire bursts
    about: Runs of cycles that retire nothing, something, or all that they can.
    needs: [retire_run_length]
    metrics: [ipc, retired_0_ops, retire_stall_length, retired_any_ops, retire_run_length, retired_8_ops,
              retire_burst_length]
  efficiency:
    title: Work for the energy
    about: Instructions, micro-operations and FLOPs for each joule.
    needs: [ops_per_joule]
    metrics: [frequency, package_power, ipc, instructions_per_joule, ops_per_joule, flops_per_joule]
  rare-events:
    title: Rare events
    about: Interrupts, far branches, divisions and other slow operations.
    needs: [far_branches_pki]
    metrics: [ipc, interrupt_rate, far_branches_pki, divider_active, int_divides_pki, tsc_read_rate,
              write_combining_full_pki]

demo:
  decoder_ops: ops_dispatched * (0.05 + 0.6 * scene_frontend)
  op_cache_ops: ops_dispatched - decoder_ops - loop_buffer_ops
  op_cache_cycles: op_cache_ops / 4.8
  decoder_cycles: decoder_ops / 3
  decoder_2_cycles: 0.88 * decoder_cycles
  decoder_3_cycles: 0.67 * decoder_cycles
  decoder_4_cycles: 0.45 * decoder_cycles
  dispatch_cycles: op_cache_cycles + decoder_cycles
  op_cache_lookups: ops_dispatched / 5
  op_cache_misses: decoder_ops / 5
  resource_stall_cycles: 0.5 * backend_stall_cycles
  token_stall_cycles: 0.55 * backend_stall_cycles
  retire_1_cycles: ops_retired / 4
  retire_2_cycles: 0.82 * retire_1_cycles
  retire_3_cycles: 0.65 * retire_1_cycles
  retire_4_cycles: 0.5 * retire_1_cycles
  retire_5_cycles: 0.37 * retire_1_cycles
  retire_6_cycles: 0.27 * retire_1_cycles
  retire_8_cycles: 0.18 * retire_1_cycles
  retire_runs: retire_1_cycles / (3 + 3 * scene_memory)
  retire_bursts: retire_8_cycles / (1.3 + 4 * scene_memory)
  interrupts_taken: 250 + 1500 * scene_load
  far_branches: instructions * (2e-6 + 2e-4 * scene_frontend)
  int_divides: 4e-4 * instructions
  divider_active_cycles: 16 * int_divides
  tsc_reads: 12 * interrupts_taken
  write_combining_full: 1e-6 * instructions
