# Data has a micro-TLB before what Intel calls the DTLB here, so that one is the second level.
events:
  itlb_misses: {spec: "cpu/event=0x81,umask=0x04/", vendor: ITLB.MISS}
  itlb_walks:
    spec: cpu/event=0x85,umask=0x0e/
    vendor: ITLB_MISSES.WALK_COMPLETED_4K + ITLB_MISSES.WALK_COMPLETED_2M_4M +
      ITLB_MISSES.WALK_COMPLETED_1GB
  code_walks_4k: {spec: "cpu/event=0x85,umask=0x02/", vendor: ITLB_MISSES.WALK_COMPLETED_4K}
  code_walks_2m: {spec: "cpu/event=0x85,umask=0x04/", vendor: ITLB_MISSES.WALK_COMPLETED_2M_4M}
  code_walks_1g: {spec: "cpu/event=0x85,umask=0x08/", vendor: ITLB_MISSES.WALK_COMPLETED_1GB}
  code_walk_occupancy: {spec: "cpu/event=0x85,umask=0x10/", vendor: ITLB_MISSES.WALK_PENDING}
  load_walks:
    spec: cpu/event=0x08,umask=0x0e/
    vendor: DTLB_LOAD_MISSES.WALK_COMPLETED_4K + DTLB_LOAD_MISSES.WALK_COMPLETED_2M_4M +
      DTLB_LOAD_MISSES.WALK_COMPLETED_1GB
  store_walks:
    spec: cpu/event=0x49,umask=0x0e/
    vendor: DTLB_STORE_MISSES.WALK_COMPLETED_4K + DTLB_STORE_MISSES.WALK_COMPLETED_2M_4M +
      DTLB_STORE_MISSES.WALK_COMPLETED_1GB
  load_walks_4k: {spec: "cpu/event=0x08,umask=0x02/", vendor: DTLB_LOAD_MISSES.WALK_COMPLETED_4K}
  store_walks_4k: {spec: "cpu/event=0x49,umask=0x02/", vendor: DTLB_STORE_MISSES.WALK_COMPLETED_4K}
  load_walk_occupancy: {spec: "cpu/event=0x08,umask=0x10/", vendor: DTLB_LOAD_MISSES.WALK_PENDING}
  store_walk_occupancy: {spec: "cpu/event=0x49,umask=0x10/", vendor: DTLB_STORE_MISSES.WALK_PENDING}
  micro_tlb_blocks: {spec: "cpu/event=0x03,umask=0x08/", vendor: LD_BLOCKS.UTLB_MISS}
  retired_dtlb_misses: {spec: "cpu/event=0xd0,umask=0x13/", vendor: MEM_UOPS_RETIRED.DTLB_MISS}
  tlb_flushes: {spec: "cpu/event=0xbd,umask=0x20/", vendor: TLB_FLUSHES.STLB_ANY}

terms:
  data_walks_4k: load_walks_4k + store_walks_4k
  data_walk_occupancy: load_walk_occupancy + store_walk_occupancy

metrics:
  code_walks_4k_pki:
    title: 4K/ki
    formula: 1000 * code_walks_4k / instructions
    unit: per_ki
    about: Page walks for code that ended at a 4 KiB page, in 1,000 instructions.
  code_walks_2m_pki:
    title: 2M/ki
    formula: 1000 * code_walks_2m / instructions
    unit: per_ki
    about: Page walks for code that ended at a 2 or 4 MiB page, in 1,000 instructions.
  code_walks_1g_pki:
    title: 1G/ki
    formula: 1000 * code_walks_1g / instructions
    unit: per_ki
    about: Page walks for code that ended at a 1 GiB page, in 1,000 instructions.
  code_walk_length:
    title: Walk length
    formula: code_walk_occupancy / itlb_walks
    unit: cycles
    about: Cycles spent walking for code, for each walk that finished.
  code_walks_pending:
    title: In flight
    formula: code_walk_occupancy / cycles
    range: [0, 8]
    about: The mean number of page walks for code in flight. Well below 1, it is the share of cycles with
      one.
  data_walks_4k_pki:
    title: 4K/ki
    formula: 1000 * data_walks_4k / instructions
    unit: per_ki
    about: Page walks for data that ended at a 4 KiB page, in 1,000 instructions.
  data_walks_large_pki:
    title: Large/ki
    formula: 1000 * (dtlb_walks - data_walks_4k) / instructions
    unit: per_ki
    about: Page walks for data that ended at a page of 2 MiB or more, in 1,000 instructions.
  data_walk_length:
    title: Walk length
    formula: data_walk_occupancy / dtlb_walks
    unit: cycles
    about: Cycles spent walking for data, for each walk that finished.
  data_walks_pending:
    title: In flight
    formula: data_walk_occupancy / cycles
    range: [0, 8]
    about: The mean number of page walks for data in flight. Well below 1, it is the share of cycles with
      one.
  micro_tlb_blocks_pki:
    title: uTLB miss/ki
    formula: 1000 * micro_tlb_blocks / instructions
    unit: per_ki
    about: Loads that waited because the micro-TLB lacked their page, in 1,000 instructions.
  retired_dtlb_hitrate:
    title: DTLB hit
    higher_is_better: true
    formula: 1 - retired_dtlb_misses / (loads + stores)
    unit: fraction
    about: The share of retired loads and stores whose page was in a TLB.
  retired_dtlb_mpki:
    title: DTLB MPKI
    formula: 1000 * retired_dtlb_misses / instructions
    unit: per_ki
    about: Retired loads and stores that missed the DTLB, which is behind the micro-TLB, in 1,000
      instructions.
  tlb_flushes_pki:
    title: Flushes/ki
    formula: 1000 * tlb_flushes / instructions
    unit: per_ki
    about: Flushes of the second-level TLB in 1,000 instructions.

views:
  tlb:
    title: Address translation
    about: TLB misses, page walks and flushes, for data and code.
    needs: [dtlb_walks_pki]
    metrics: [ipc, micro_tlb_blocks_pki, retired_dtlb_hitrate, retired_dtlb_mpki, dtlb_walks_pki, itlb_mpki,
              itlb_walks_pki, tlb_flushes_pki]
  code-walks:
    title: Code page walks
    about: Page walks for instruction fetch, by length and page size.
    needs: [code_walk_length]
    metrics: [ipc, itlb_walks_pki, code_walk_length, code_walks_pending, code_walks_4k_pki,
              code_walks_2m_pki, code_walks_1g_pki]
  data-walks:
    title: Data page walks
    about: Page walks for loads and stores, by length and page size.
    needs: [data_walk_length]
    metrics: [ipc, dtlb_walks_pki, data_walk_length, data_walks_pending, data_walks_4k_pki,
              data_walks_large_pki, micro_tlb_blocks_pki]

demo:
  code_walks_4k: 0.9 * itlb_walks
  code_walks_2m: 0.1 * itlb_walks
  code_walks_1g: 0
  code_walk_occupancy: 35 * itlb_walks
  load_walks_4k: 0.85 * load_walks
  store_walks_4k: 0.85 * store_walks
  load_walk_occupancy: load_walks * (25 + 30 * scene_memory)
  store_walk_occupancy: store_walks * (25 + 30 * scene_memory)
  micro_tlb_blocks: 0.7 * dtlb_misses
  retired_dtlb_misses: 0.8 * dtlb_walks
  tlb_flushes: 0.5 * context_switches
