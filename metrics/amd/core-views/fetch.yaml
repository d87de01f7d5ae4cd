metrics:
  itlb_hitrate:
    title: ITLB hit
    higher_is_better: true
    formula: itlb_hits / (itlb_hits + itlb_misses)
    unit: fraction
    about: The share of instruction fetches that the first-level TLB translated.
  l1i_l2_bandwidth:
    title: L2 to L1I
    formula: line_bytes * l1i_l2_fills / seconds
    unit: bytes_per_second
    about: Code that the L1 instruction cache took from the L2.
  l1i_system_bandwidth:
    title: Sys to L1I
    formula: line_bytes * l1i_system_fills / seconds
    unit: bytes_per_second
    about: Code that the L1 instruction cache took from beyond the L2.
  op_cache_lookup_hitrate:
    title: Op$ hit
    higher_is_better: true
    formula: 1 - op_cache_misses / op_cache_lookups
    unit: fraction
    about: The share of op cache look-ups that hit.
  op_cache_mpki:
    title: Op$ MPKI
    formula: 1000 * op_cache_misses / instructions
    unit: per_ki
    about: Op cache misses in 1,000 instructions.
  op_queue_empty:
    title: Queue empty
    formula: op_queue_empty_cycles / cycles
    unit: fraction
    about: The share of cycles in which the front end had no micro-operation waiting for dispatch.
  code_restart_rate:
    title: SMC/s
    formula: code_restarts / seconds
    unit: per_second
    about: Pipeline restarts each second because a store changed code that had been fetched.

views:
  fetch:
    title: Instruction fetch
    about: The L1 instruction cache, its TLB, and where missing code comes from.
    needs: [l1i_l2_bandwidth]
    metrics: [ipc, l1i_hitrate, l1i_mpki, l1i_hit_bandwidth, itlb_hitrate, itlb_mpki, l1i_l2_bandwidth,
              l1i_system_bandwidth, code_restart_rate]
  op-cache:
    title: Op cache and decoders
    about: Which part of the front end supplies the micro-operations, and how fast.
    needs: [op_cache_hitrate]
    metrics: [ipc, op_cache_hitrate, loop_buffer_share, op_cache_rate, op_cache_width, op_cache_active,
              decoder_rate, decoder_width, decoder_active, discarded_ops]
  op-cache-misses:
    title: Op cache misses
    about: Look-ups that miss the op cache, beside those that then miss the L1 instruction cache.
    needs: [op_cache_mpki]
    metrics: [ipc, op_cache_lookup_hitrate, op_cache_mpki, l1i_hitrate, l1i_mpki]

demo:
  l1i_system_fills: l1i_misses * (0.05 + 0.2 * scene_memory)
  l1i_l2_fills: l1i_misses - l1i_system_fills
  code_restarts: 40 * scene_load
  stalled_cycles_frontend: 0.5 * cycles * lost_to_frontend
