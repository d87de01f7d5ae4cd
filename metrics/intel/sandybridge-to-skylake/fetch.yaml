# Branch targets and instruction fetch. Each generation's events file binds what it has.
metrics:
  btb_hitrate:
    title: BTB hit
    higher_is_better: true
    formula: 1 - decoder_overrides / branches
    unit: fraction
    about: An estimate of the share of branches whose target the predictor knew, so that decode did
      not have to correct it.
  instructions_per_fetch:
    title: Instr/fetch
    formula: instructions / l1i_accesses
    range: [0, 1.0e+12]
    about: Retired instructions for each read of the L1 instruction cache. The op cache raises it.
  instruction_queue_full:
    title: IQ full
    formula: instruction_queue_full_cycles / cycles
    unit: fraction
    about: The share of cycles in which fetch stalled because the queue before the decoders was full.
  instruction_queue_active:
    title: IQ active
    formula: queue_write_cycles / cycles
    unit: fraction
    about: The share of cycles in which instructions entered the queue before the decoders.
  instruction_queue_inflow:
    title: IQ inflow
    formula: queued_instructions / queue_write_cycles
    range: [0, 8]
    about: Instructions that entered the queue before the decoders, in each cycle that any did.

views:
  branch-targets:
    title: Branch targets
    about: Whether the predictor knows where branches go, as well as whether they are taken.
    needs: [btb_hitrate]
    metrics: [ipc, branch_accuracy, branch_mpki, btb_hitrate, decoder_overrides_pki, branch_share,
              ref_cycle_rate]
  fetch:
    title: Instruction fetch
    about: The L1 instruction cache, its TLB and the queue before the decoders.
    needs: [instructions_per_fetch]
    metrics: [ipc, l1i_hitrate, l1i_mpki, instructions_per_fetch, l1i_miss_stall,
              instruction_queue_full, instruction_queue_active, instruction_queue_inflow, itlb_mpki,
              itlb_walks_pki]

demo:
  l1i_miss_stall_cycles: 0.12 * frontend_slots * scene_frontend
  instruction_queue_full_cycles: cycles * (0.005 + 0.05 * scene_memory)
  queued_instructions: 0.9 * decoder_ops
  queue_write_cycles: queued_instructions / 3.4
