metrics:
  coalesced_hit_rate:
    title: Coal hit/s
    formula: coalesced_hits / seconds
    unit: per_second
    about: First-level data TLB misses each second that found an entry for several adjoining pages in the second level.
  coalesced_miss_rate:
    title: Coal miss/s
    formula: coalesced_misses / seconds
    unit: per_second
    about: Data page walks each second that gave one entry for several adjoining pages.
  tlb_flush_rate:
    title: Flushes/s
    formula: tlb_flushes / seconds
    unit: per_second
    about: TLB flushes each second.
  code_walker0_busy:
    title: I walker 0
    formula: code_walker0_cycles / cycles
    unit: fraction
    about: The share of cycles in which the first page walker for code was at work.
  code_walker1_busy:
    title: I walker 1
    formula: code_walker1_cycles / cycles
    unit: fraction
    about: The share of cycles in which the second page walker for code was at work.
  data_walker0_busy:
    title: D walker 0
    formula: data_walker0_cycles / cycles
    unit: fraction
    about: The share of cycles in which the first page walker for data was at work.
  data_walker1_busy:
    title: D walker 1
    formula: data_walker1_cycles / cycles
    unit: fraction
    about: The share of cycles in which the second page walker for data was at work.
  code_walker_length:
    title: I walk len
    formula: (code_walker0_cycles + code_walker1_cycles) / code_walks_started
    unit: cycles
    about: The mean length of a page walk for code.
  data_walker_length:
    title: D walk len
    formula: (data_walker0_cycles + data_walker1_cycles) / data_walks_started
    unit: cycles
    about: The mean length of a page walk for data.
  code_walks_started_pki:
    title: I starts/ki
    formula: 1000 * code_walks_started / instructions
    unit: per_ki
    about: Page walks that the code walkers began, in 1,000 instructions.
  data_walks_started_pki:
    title: D starts/ki
    formula: 1000 * data_walks_started / instructions
    unit: per_ki
    about: Page walks that the data walkers began, in 1,000 instructions.
  miss_buffer_match_share:
    title: MAB match
    formula: miss_buffer_matches / l1d_lookups
    unit: fraction
    about: The share of L1 data cache look-ups whose line was already on its way.
  miss_buffer_allocations_pki:
    title: MAB alloc/ki
    formula: 1000 * miss_buffer_allocations / instructions
    unit: per_ki
    about: L1 data cache misses that took a miss buffer, in 1,000 instructions. Prefetches count.
  miss_buffers_in_use:
    title: MABs in use
    formula: miss_buffer_occupancy / cycles
    range: [0, 128]
    about: The mean number of L1 data cache misses in flight.
  miss_buffers_over_12:
    title: MABs over 12
    formula: miss_buffer_13_cycles / cycles
    unit: fraction
    about: The share of cycles with more than 12 L1 data cache misses in flight.
  miss_buffers_16_up:
    title: MABs 16+
    formula: miss_buffer_16_cycles / cycles
    unit: fraction
    about: The share of cycles with 16 or more L1 data cache misses in flight.
  miss_buffer_latency:
    title: Fill cycles
    formula: miss_buffer_occupancy / miss_buffer_allocations
    unit: cycles
    about: The mean cycles from an L1 data cache miss until its line arrives.
  miss_buffer_time:
    title: Fill time
    formula: miss_buffer_latency / frequency
    unit: seconds
    about: The mean time from an L1 data cache miss until its line arrives.
  l2_prefetch_hitrate:
    title: L2 pf hit
    higher_is_better: true
    formula: l2_prefetch_hits / (l2_prefetch_hits + l2_prefetch_l3_hits + l2_prefetch_l3_misses)
    unit: fraction
    about: The share of prefetches into the L2 whose line was there already.
  l2_prefetch_hit_bandwidth:
    title: L2 pf hit BW
    formula: line_bytes * l2_prefetch_hits / seconds
    unit: bytes_per_second
    about: Lines that prefetches found already in the L2.
  l2_prefetch_l3_bandwidth:
    title: Pf from L3
    formula: line_bytes * l2_prefetch_l3_hits / seconds
    unit: bytes_per_second
    about: Data that prefetches brought into the L2 from the L3.
  l2_prefetch_memory_bandwidth:
    title: Pf past L3
    formula: line_bytes * l2_prefetch_l3_misses / seconds
    unit: bytes_per_second
    about: Data that prefetches brought into the L2 from beyond the L3.
  l2_fill_wait:
    title: L2 miss lat
    formula: 4 * l2_fill_wait_quarters / l2_misses
    unit: cycles
    about: The mean cycles that an L2 miss waits for its line. The wait is counted for the whole core.
  l2_fills_pending_1:
    title: Pending 1+
    formula: l2_pending_1_cycles / cycles
    unit: fraction
    about: The share of cycles in which the count of pending L2 fills read 1 or more. It counts in fours.
  l2_fills_pending_2:
    title: Pending 2+
    formula: l2_pending_2_cycles / cycles
    unit: fraction
    about: The share of cycles in which the count of pending L2 fills read 2 or more. It counts in fours.
  l2_fills_pending_4:
    title: Pending 4+
    formula: l2_pending_4_cycles / cycles
    unit: fraction
    about: The share of cycles in which the count of pending L2 fills read 4 or more. It counts in fours.
  l2_fills_pending_8:
    title: Pending 8+
    formula: l2_pending_8_cycles / cycles
    unit: fraction
    about: The share of cycles in which the count of pending L2 fills read 8 or more. It counts in fours.
  lock_rate:
    title: Locks/s
    formula: locks_retired / seconds
    unit: per_second
    about: Locked instructions retired each second.
  bus_lock_rate:
    title: Bus locks/s
    formula: bus_locks / seconds
    unit: per_second
    about: Locked instructions each second that crossed a line or were uncached. Each one stalls the other cores.
  plain_lock_rate:
    title: Non-spec/s
    formula: plain_locks / seconds
    unit: per_second
    about: Locked instructions each second that ran without speculation.
  low_speculative_lock_rate:
    title: Spec low/s
    formula: low_speculative_locks / seconds
    unit: per_second
    about: Locked instructions each second that succeeded with a little speculation.
  high_speculative_lock_rate:
    title: Spec high/s
    formula: high_speculative_locks / seconds
    unit: per_second
    about: Locked instructions each second that succeeded with full speculation, the cheapest kind.

views:
  page-walks:
    title: Page walks
    about: How often the page walkers run, and for how long.
    needs: [data_walks_started_pki]
    metrics: [code_walks_started_pki, code_walker_length, code_walker0_busy, code_walker1_busy,
              data_walks_started_pki, data_walker_length, data_walker0_busy, data_walker1_busy]
  l1d-misses:
    title: L1D misses
    about: Misses that ask for a line, and those that join a request already made.
    needs: [miss_buffer_allocations_pki]
    metrics: [ipc, l1d_hitrate, l1d_mpki, miss_buffer_allocations_pki, miss_buffer_match_share]
  miss-buffers:
    title: L1D miss buffers
    about: How many L1 data cache misses are in flight, and how long each takes. Zen 2 and 3 need --source
      msr.
    needs: [miss_buffers_in_use]
    metrics: [miss_buffers_in_use, miss_buffer_latency, miss_buffer_time, miss_buffers_over_12,
              miss_buffers_16_up]
  l2-prefetch:
    title: L2 prefetches
    about: Where prefetches into the L2 find their lines.
    needs: [l2_prefetch_hitrate]
    metrics: [ipc, l2_prefetch_hitrate, l2_prefetch_hit_bandwidth, l2_prefetch_l3_bandwidth,
              l2_prefetch_memory_bandwidth]
  l2-latency:
    title: L2 miss latency
    about: How long L2 misses take, and how many overlap.
    needs: [l2_fill_wait]
    metrics: [l2_mpki, l2_fill_wait, l2_fills_pending_1, l2_fills_pending_2, l2_fills_pending_4,
              l2_fills_pending_8]
  locks:
    title: Locks
    about: Locked instructions, by how the core carried them out.
    needs: [bus_lock_rate]
    metrics: [memory_op_rate, lock_rate, bus_lock_rate, plain_lock_rate, low_speculative_lock_rate,
              high_speculative_lock_rate]

demo:
  coalesced_hits: 0.15 * (dtlb_misses - dtlb_walks)
  coalesced_misses: 0.1 * dtlb_walks
  tlb_flushes: 2 * context_switches
  code_walks_started: itlb_walks
  data_walks_started: dtlb_walks
  code_walker0_cycles: 30 * itlb_walks
  code_walker1_cycles: 4 * itlb_walks
  data_walker0_cycles: dtlb_walks * (25 + 40 * scene_memory)
  data_walker1_cycles: 0.4 * data_walker0_cycles
  miss_buffer_allocations: l1d_misses
  miss_buffer_matches: 0.8 * l1d_misses
  miss_buffer_occupancy: l1d_misses * (18 + 200 * scene_memory)
  miss_buffer_13_cycles: 0.25 * cycles * scene_memory * scene_memory
  miss_buffer_16_cycles: 0.6 * miss_buffer_13_cycles
  l2_code_misses: l2_code_accesses * l2_misses / (l2_accesses + 1) * 0.7
  l2_code_hits: l2_code_accesses - l2_code_misses
  l2_data_misses: l1d_misses * l2_misses / (l2_accesses + 1) * 0.7
  l2_data_hits: l1d_misses - l2_data_misses
  l2_fill_wait_quarters: (40 * l3_hits + 300 * l3_misses) / 4
  l2_pending_1_cycles: cycles * (0.02 + 0.6 * scene_memory)
  l2_pending_2_cycles: 0.5 * l2_pending_1_cycles
  l2_pending_4_cycles: 0.15 * l2_pending_1_cycles
  l2_pending_8_cycles: 0.01 * l2_pending_1_cycles
  locks_retired: instructions * (1e-5 + 1e-3 * scene_frontend)
  bus_locks: 0
  plain_locks: 0.1 * locks_retired
  low_speculative_locks: 0.3 * locks_retired
  high_speculative_locks: 0.6 * locks_retired
