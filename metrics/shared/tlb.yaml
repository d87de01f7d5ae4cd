# A "miss" is one of the first-level TLB; a "walk" missed every level.
metrics:
  dtlb_mpki:
    title: DTLB MPKI
    formula: 1000 * dtlb_misses / instructions
    unit: per_ki
    about: First-level data TLB misses in 1,000 instructions.
  dtlb_walks_pki:
    title: D walks/ki
    formula: 1000 * dtlb_walks / instructions
    unit: per_ki
    about: Data accesses that missed every TLB level, in 1,000 instructions. Huge pages lower it.
  l2_dtlb_hitrate:
    title: L2 DTLB hit
    higher_is_better: true
    formula: 1 - dtlb_walks / dtlb_misses
    unit: fraction
    about: The share of first-level data TLB misses that the second level served.
  itlb_mpki:
    title: ITLB MPKI
    formula: 1000 * itlb_misses / instructions
    unit: per_ki
    about: First-level instruction TLB misses in 1,000 instructions.
  itlb_walks_pki:
    title: I walks/ki
    formula: 1000 * itlb_walks / instructions
    unit: per_ki
    about: Instruction fetches that missed every TLB level, in 1,000 instructions.
  l2_itlb_hitrate:
    title: L2 ITLB hit
    higher_is_better: true
    formula: 1 - itlb_walks / itlb_misses
    unit: fraction
    about: The share of first-level instruction TLB misses that the second level served.

views:
  tlb:
    title: Address translation
    about: TLB misses and page walks, for data and code.
    needs: [dtlb_walks_pki, dtlb_mpki, itlb_walks_pki, itlb_mpki]
    metrics: [ipc, dtlb_mpki, l2_dtlb_hitrate, dtlb_walks_pki, itlb_mpki, l2_itlb_hitrate, itlb_walks_pki]
