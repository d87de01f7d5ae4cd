# Lines that enter the L1 data cache, by who asked and who answered. Before Zen 3, another CCX
# of the same node counts as the L3. A family's `far` fills are all those from beyond the L3.
metrics:
  demand_l2_bandwidth:
    title: From L2
    formula: line_bytes * demand_l2_fills / seconds
    unit: bytes_per_second
    about: Data that loads and stores brought into the L1 from the L2.
  demand_l3_bandwidth:
    title: From L3
    formula: line_bytes * demand_l3_fills / seconds
    unit: bytes_per_second
    about: Data that loads and stores brought into the L1 from the L3 or a neighbouring core. Before Zen 3,
      the node's other CCXs count too.
  demand_ccx_bandwidth:
    title: Other CCX
    formula: line_bytes * demand_ccx_fills / seconds
    unit: bytes_per_second
    about: Data that loads and stores brought into the L1 from another CCX's caches in the same node.
  demand_dram_bandwidth:
    title: From DRAM
    formula: line_bytes * demand_dram_fills / seconds
    unit: bytes_per_second
    about: Data that loads and stores brought into the L1 from this node's memory.
  demand_remote_bandwidth:
    title: Remote
    formula: line_bytes * demand_remote_fills / seconds
    unit: bytes_per_second
    about: Data that loads and stores brought into the L1 from another node's caches or memory.
  demand_l2_fills_pki:
    title: L2/ki
    formula: 1000 * demand_l2_fills / instructions
    unit: per_ki
    about: Lines that loads and stores brought into the L1 from the L2, in 1,000 instructions.
  demand_l3_fills_pki:
    title: L3/ki
    formula: 1000 * demand_l3_fills / instructions
    unit: per_ki
    about: Lines that loads and stores brought into the L1 from the L3 or a neighbouring core, in 1,000 instructions.
  demand_dram_fills_pki:
    title: DRAM/ki
    formula: 1000 * demand_dram_fills / instructions
    unit: per_ki
    about: Lines that loads and stores brought into the L1 from this node's memory, in 1,000 instructions.
  demand_l2_hitrate:
    title: L2 hit
    higher_is_better: true
    formula: demand_l2_fills / (demand_l2_fills + demand_l3_fills + demand_far_fills)
    unit: fraction
    about: Of the lines that loads and stores brought into the L1, the share from the L2.
  demand_l3_hitrate:
    title: L3 hit
    higher_is_better: true
    formula: demand_l3_fills / (demand_l3_fills + demand_far_fills)
    unit: fraction
    about: Of the lines that loads and stores took from beyond the L2, the share from the L3 or a neighbouring core.
  prefetch_l2_bandwidth:
    title: From L2
    formula: line_bytes * prefetch_l2_fills / seconds
    unit: bytes_per_second
    about: Data that the hardware prefetchers brought into the L1 from the L2.
  prefetch_l3_bandwidth:
    title: From L3
    formula: line_bytes * prefetch_l3_fills / seconds
    unit: bytes_per_second
    about: Data that the hardware prefetchers brought into the L1 from the L3 or a neighbouring core. Before
      Zen 3, the node's other CCXs count too.
  prefetch_ccx_bandwidth:
    title: Other CCX
    formula: line_bytes * prefetch_ccx_fills / seconds
    unit: bytes_per_second
    about: Data that the hardware prefetchers brought into the L1 from another CCX's caches in the same node.
  prefetch_dram_bandwidth:
    title: From DRAM
    formula: line_bytes * prefetch_dram_fills / seconds
    unit: bytes_per_second
    about: Data that the hardware prefetchers brought into the L1 from this node's memory.
  prefetch_remote_bandwidth:
    title: Remote
    formula: line_bytes * prefetch_remote_fills / seconds
    unit: bytes_per_second
    about: Data that the hardware prefetchers brought into the L1 from another node's caches or memory.
  prefetch_remote_cache_bandwidth:
    title: Remote cache
    formula: line_bytes * prefetch_remote_cache_fills / seconds
    unit: bytes_per_second
    about: Data that the hardware prefetchers brought into the L1 from another node's caches.
  prefetch_remote_dram_bandwidth:
    title: Remote DRAM
    formula: line_bytes * prefetch_remote_dram_fills / seconds
    unit: bytes_per_second
    about: Data that the hardware prefetchers brought into the L1 from another node's memory.
  prefetch_l2_fills_pki:
    title: L2/ki
    formula: 1000 * prefetch_l2_fills / instructions
    unit: per_ki
    about: Lines that the hardware prefetchers brought into the L1 from the L2, in 1,000 instructions.
  prefetch_l3_fills_pki:
    title: L3/ki
    formula: 1000 * prefetch_l3_fills / instructions
    unit: per_ki
    about: Lines that the hardware prefetchers brought into the L1 from the L3 or a neighbouring core, in 1,000 instructions.
  prefetch_dram_fills_pki:
    title: DRAM/ki
    formula: 1000 * prefetch_dram_fills / instructions
    unit: per_ki
    about: Lines that the hardware prefetchers brought into the L1 from this node's memory, in 1,000 instructions.
  prefetch_l2_hitrate:
    title: L2 hit
    higher_is_better: true
    formula: prefetch_l2_fills / (prefetch_l2_fills + prefetch_l3_fills + prefetch_far_fills)
    unit: fraction
    about: Of the lines that the hardware prefetchers brought into the L1, the share from the L2.
  prefetch_l3_hitrate:
    title: L3 hit
    higher_is_better: true
    formula: prefetch_l3_fills / (prefetch_l3_fills + prefetch_far_fills)
    unit: fraction
    about: Of the lines that the hardware prefetchers took from beyond the L2, the share from the L3 or a neighbouring core.
  walker_l2_bandwidth:
    title: From L2
    formula: line_bytes * walker_l2_fills / seconds
    unit: bytes_per_second
    about: Data that the page walkers brought into the L1 from the L2.
  walker_l3_bandwidth:
    title: From L3
    formula: line_bytes * walker_l3_fills / seconds
    unit: bytes_per_second
    about: Data that the page walkers brought into the L1 from the L3 or a neighbouring core. Before Zen 3,
      the node's other CCXs count too.
  walker_dram_bandwidth:
    title: From DRAM
    formula: line_bytes * walker_dram_fills / seconds
    unit: bytes_per_second
    about: Data that the page walkers brought into the L1 from this node's memory.
  walker_remote_bandwidth:
    title: Remote
    formula: line_bytes * walker_remote_fills / seconds
    unit: bytes_per_second
    about: Data that the page walkers brought into the L1 from another node's caches or memory.
  walker_l2_fills_pki:
    title: L2/ki
    formula: 1000 * walker_l2_fills / instructions
    unit: per_ki
    about: Lines that the page walkers brought into the L1 from the L2, in 1,000 instructions.
  walker_l3_fills_pki:
    title: L3/ki
    formula: 1000 * walker_l3_fills / instructions
    unit: per_ki
    about: Lines that the page walkers brought into the L1 from the L3 or a neighbouring core, in 1,000 instructions.
  walker_dram_fills_pki:
    title: DRAM/ki
    formula: 1000 * walker_dram_fills / instructions
    unit: per_ki
    about: Lines that the page walkers brought into the L1 from this node's memory, in 1,000 instructions.
  walker_l2_hitrate:
    title: L2 hit
    higher_is_better: true
    formula: walker_l2_fills / (walker_l2_fills + walker_l3_fills + walker_far_fills)
    unit: fraction
    about: Of the lines that the page walkers brought into the L1, the share from the L2.
  walker_l3_hitrate:
    title: L3 hit
    higher_is_better: true
    formula: walker_l3_fills / (walker_l3_fills + walker_far_fills)
    unit: fraction
    about: Of the lines that the page walkers took from beyond the L2, the share from the L3 or a neighbouring core.
  software_prefetch_rate:
    title: Prefetch/s
    formula: software_prefetches / seconds
    unit: per_second
    about: Prefetch instructions dispatched each second.
  software_prefetch_present:
    title: In L1
    formula: software_prefetch_l1_hits / software_prefetches
    unit: fraction
    about: The share of prefetch instructions whose line was in the L1 already.
  software_prefetch_requested:
    title: On its way
    formula: software_prefetch_matches / software_prefetches
    unit: fraction
    about: The share of prefetch instructions whose line had been asked for already.
  software_prefetch_wasted:
    title: Wasted
    formula: (software_prefetch_l1_hits + software_prefetch_matches) / software_prefetches
    unit: fraction
    about: The share of prefetch instructions that fetched nothing.
  software_l2_bandwidth:
    title: From L2
    formula: line_bytes * software_l2_fills / seconds
    unit: bytes_per_second
    about: Data that prefetch instructions brought into the L1 from the L2.
  software_l3_bandwidth:
    title: From L3
    formula: line_bytes * software_l3_fills / seconds
    unit: bytes_per_second
    about: Data that prefetch instructions brought into the L1 from the L3 or a neighbouring core. Before
      Zen 3, the node's other CCXs count too.
  software_ccx_bandwidth:
    title: Other CCX
    formula: line_bytes * software_ccx_fills / seconds
    unit: bytes_per_second
    about: Data that prefetch instructions brought into the L1 from another CCX's caches in the same node.
  software_dram_bandwidth:
    title: From DRAM
    formula: line_bytes * software_dram_fills / seconds
    unit: bytes_per_second
    about: Data that prefetch instructions brought into the L1 from this node's memory.
  all_l2_bandwidth:
    title: From L2
    formula: line_bytes * all_l2_fills / seconds
    unit: bytes_per_second
    about: Data that requests of every kind brought into the L1 from the L2.
  all_l3_bandwidth:
    title: From L3
    formula: line_bytes * all_l3_fills / seconds
    unit: bytes_per_second
    about: Data that requests of every kind brought into the L1 from the L3 or a neighbouring core.
  all_ccx_bandwidth:
    title: Other CCX
    formula: line_bytes * all_ccx_fills / seconds
    unit: bytes_per_second
    about: Data that requests of every kind brought into the L1 from another CCX's caches in the same node.
  all_dram_bandwidth:
    title: From DRAM
    formula: line_bytes * all_dram_fills / seconds
    unit: bytes_per_second
    about: Data that requests of every kind brought into the L1 from this node's memory.
  all_remote_cache_bandwidth:
    title: Remote cache
    formula: line_bytes * all_remote_cache_fills / seconds
    unit: bytes_per_second
    about: Data that requests of every kind brought into the L1 from another node's caches.
  all_remote_dram_bandwidth:
    title: Remote DRAM
    formula: line_bytes * all_remote_dram_fills / seconds
    unit: bytes_per_second
    about: Data that requests of every kind brought into the L1 from another node's memory.

views:
  demand-fills:
    title: L1D fills on demand
    about: Where the lines come from that loads and stores miss in the L1 data cache.
    needs: [demand_l2_bandwidth]
    metrics: [demand_l2_bandwidth, demand_l3_bandwidth, demand_ccx_bandwidth, demand_dram_bandwidth,
              demand_remote_bandwidth, demand_l2_fills_pki, demand_l3_fills_pki, demand_dram_fills_pki,
              demand_l2_hitrate, demand_l3_hitrate]
  prefetch-fills:
    title: L1D fills by the prefetchers
    about: Where the L1 data cache's prefetchers find their lines.
    needs: [prefetch_l2_bandwidth]
    metrics: [prefetch_l2_bandwidth, prefetch_l3_bandwidth, prefetch_ccx_bandwidth, prefetch_dram_bandwidth,
              prefetch_remote_bandwidth, prefetch_l2_fills_pki, prefetch_l3_fills_pki, prefetch_dram_fills_pki,
              prefetch_l2_hitrate, prefetch_l3_hitrate]
  walker-fills:
    title: L1D fills by page walks
    about: Where the page walkers find the page tables.
    needs: [walker_l2_bandwidth]
    metrics: [walker_l2_bandwidth, walker_l3_bandwidth, walker_dram_bandwidth, walker_remote_bandwidth,
              walker_l2_fills_pki, walker_l3_fills_pki, walker_dram_fills_pki, walker_l2_hitrate,
              walker_l3_hitrate]
  software-prefetch:
    title: Software prefetch
    about: "Prefetch instructions: how many are wasted, and where the rest find their lines."
    needs: [software_prefetch_rate]
    metrics: [software_prefetch_rate, software_prefetch_wasted, software_prefetch_present,
              software_prefetch_requested, software_l2_bandwidth, software_l3_bandwidth, software_ccx_bandwidth,
              software_dram_bandwidth]
  all-fills:
    title: All L1D fills
    about: Where every line that enters the L1 data cache comes from.
    needs: [all_l2_bandwidth]
    metrics: [all_l2_bandwidth, all_l3_bandwidth, all_ccx_bandwidth, all_dram_bandwidth,
              all_remote_cache_bandwidth, all_remote_dram_bandwidth]
  remote-prefetch:
    title: Prefetches from other nodes
    about: What the L1 data cache's prefetchers take from other NUMA nodes.
    needs: [prefetch_remote_cache_bandwidth]
    metrics: [ipc, prefetch_dram_bandwidth, prefetch_remote_cache_bandwidth, prefetch_remote_dram_bandwidth]

demo:
  all_l2_fills: l2_data_hits
  all_l3_fills: l2_data_misses * l3_hits / (l3_accesses + 1)
  far_fills: l2_data_misses - all_l3_fills
  all_ccx_fills: 0.04 * far_fills
  all_dram_fills: 0.9 * far_fills
  all_remote_cache_fills: 0.01 * far_fills
  all_remote_dram_fills: 0.05 * far_fills
  demand_l2_fills: 0.6 * all_l2_fills
  demand_l3_fills: 0.6 * all_l3_fills
  demand_ccx_fills: 0.6 * all_ccx_fills
  local_dram_fills: 0.6 * all_dram_fills
  remote_dram_fills: 0.6 * all_remote_dram_fills
  demand_remote_fills: 0.6 * (all_remote_cache_fills + all_remote_dram_fills)
  prefetch_l2_fills: 0.37 * all_l2_fills
  prefetch_l3_fills: 0.37 * all_l3_fills
  prefetch_ccx_fills: 0.37 * all_ccx_fills
  prefetch_dram_fills: 0.37 * all_dram_fills
  prefetch_remote_fills: 0.37 * (all_remote_cache_fills + all_remote_dram_fills)
  prefetch_remote_cache_fills: 0.37 * all_remote_cache_fills
  prefetch_remote_dram_fills: 0.37 * all_remote_dram_fills
  walker_l2_fills: 0.02 * all_l2_fills
  walker_l3_fills: 0.02 * all_l3_fills
  walker_dram_fills: 0.02 * all_dram_fills
  walker_remote_fills: 0.02 * (all_remote_cache_fills + all_remote_dram_fills)
  software_l2_fills: 0.01 * all_l2_fills
  software_l3_fills: 0.01 * all_l3_fills
  software_ccx_fills: 0.01 * all_ccx_fills
  software_dram_fills: 0.01 * all_dram_fills
  software_prefetches: 0.02 * l1d_misses
  software_prefetch_l1_hits: 0.4 * software_prefetches
  software_prefetch_matches: 0.1 * software_prefetches
