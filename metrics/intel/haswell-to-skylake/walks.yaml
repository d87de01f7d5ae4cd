events:
  load_walks_done: {spec: "cpu/event=0x08,umask=0x0e/", vendor: DTLB_LOAD_MISSES.WALK_COMPLETED}
  load_walk_occupancy:
    spec: cpu/event=0x08,umask=0x10/
    vendor: DTLB_LOAD_MISSES.WALK_DURATION
    renamed: {DTLB_LOAD_MISSES.WALK_PENDING: [skylake, skylake-sp]}

metrics:
  load_dtlb_mpki:
    title: Ld DTLB MPKI
    formula: 1000 * (load_stlb_hits + load_walks) / instructions
    unit: per_ki
    about: Loads that missed the first-level TLB, in 1,000 instructions.
  load_stlb_hitrate:
    title: Ld STLB hit
    higher_is_better: true
    formula: load_stlb_hits / (load_stlb_hits + load_walks)
    unit: fraction
    about: The share of loads' first-level TLB misses that the second level served.
  load_walks_pki:
    title: Ld walks/ki
    formula: 1000 * load_walks / instructions
    unit: per_ki
    about: Page walks that loads began, in 1,000 instructions.
  load_walks_done_pki:
    title: Finished/ki
    formula: 1000 * load_walks_done / instructions
    unit: per_ki
    about: Page walks for loads that ran to their end, in 1,000 instructions.
  load_walk_length:
    title: Walk length
    formula: load_walk_occupancy / load_walks
    unit: cycles
    about: The mean length of a page walk for a load, abandoned walks included.
  store_stlb_hitrate:
    title: St STLB hit
    higher_is_better: true
    formula: store_stlb_hits / (store_stlb_hits + store_walks)
    unit: fraction
    about: The share of stores' first-level TLB misses that the second level served.
  store_walks_pki:
    title: St walks/ki
    formula: 1000 * store_walks / instructions
    unit: per_ki
    about: Page walks that stores began, in 1,000 instructions.

views:
  data-walks:
    title: Data page walks
    about: TLB misses and page walks, for loads and for stores.
    needs: [load_walk_length]
    metrics: [ipc, load_dtlb_mpki, load_stlb_hitrate, load_walks_pki, load_walks_done_pki,
              load_walk_length, store_stlb_hitrate, store_walks_pki]

demo:
  load_walks_done: 0.85 * load_walks
  load_walk_occupancy: load_walks * (22 + 30 * scene_memory)
