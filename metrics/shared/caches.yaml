# Cache events count lines, not instructions, and most include speculative work.
terms:
  line_bytes: 64
  l2_hits: l2_accesses - l2_misses
  l3_hits: l3_accesses - l3_misses

metrics:
  l1d_hitrate:
    title: L1D hit
    higher_is_better: true
    formula: 1 - l1d_misses / l1d_accesses
    unit: fraction
    about: The share of L1 data cache accesses that found their line. Lines that prefetchers bring in mostly
      count as misses. Intel's E-cores count only loads.
  l1d_mpki:
    title: L1D MPKI
    formula: 1000 * l1d_misses / instructions
    unit: per_ki
    about: L1 data cache misses in 1,000 instructions, mostly with prefetches. Intel's E-cores count only
      loads.
  l1i_hitrate:
    title: L1I hit
    higher_is_better: true
    formula: 1 - l1i_misses / l1i_accesses
    unit: fraction
    about: The share of L1 instruction cache fetches that found their line.
  l1i_mpki:
    title: L1I MPKI
    formula: 1000 * l1i_misses / instructions
    unit: per_ki
    about: L1 instruction cache misses in 1,000 instructions.
  l1i_hit_bandwidth:
    title: L1I hit BW
    formula: fetch_bytes * (l1i_accesses - l1i_misses) / seconds
    unit: bytes_per_second
    about: The most code that L1 instruction cache hits can have given, at one whole fetch each.
  l2_hitrate:
    title: L2 hit
    higher_is_better: true
    formula: l2_hits / (l2_hits + l2_misses)
    unit: fraction
    about: The share of L2 requests that found their line.
  l2_mpki:
    title: L2 MPKI
    formula: 1000 * l2_misses / instructions
    unit: per_ki
    about: L2 misses in 1,000 instructions.
  l2_hit_bandwidth:
    title: L2 hit BW
    formula: line_bytes * l2_hits / seconds
    unit: bytes_per_second
    about: L2 hits at one line each. A prefetch that finds its line there may count, though it moves
      nothing.
  l2_fill_bandwidth:
    title: L2 fill BW
    formula: line_bytes * l2_fills / seconds
    unit: bytes_per_second
    about: Data brought into the L2.
  l2_writeback_bandwidth:
    title: L2 WB BW
    formula: line_bytes * l2_writebacks / seconds
    unit: bytes_per_second
    about: Modified data that the L2 wrote out. Where the L3 holds the L2's victims, as on Xeons from
      Skylake, clean lines may count too.
  l3_hitrate:
    title: L3 hit
    higher_is_better: true
    formula: l3_hits / (l3_hits + l3_misses)
    unit: fraction
    about: The share of L3 requests that found their line. The rest go to memory or another cache. Intel
      leaves out some prefetches. For a task on Zen, it comes from the lines that its cores fetched.
  l3_mpki:
    title: L3 MPKI
    formula: 1000 * l3_misses / instructions
    unit: per_ki
    about: L3 misses in 1,000 instructions. For a task on Zen, they are the lines that its cores fetched from
      beyond the L3.
  l3_hit_bandwidth:
    title: L3 hit BW
    formula: line_bytes * l3_hits / seconds
    unit: bytes_per_second
    about: Data that the L3 served, at one line a hit.
  l3_miss_bandwidth:
    title: L3 miss BW
    formula: line_bytes * l3_misses / seconds
    unit: bytes_per_second
    about: Data that the L3 asked for, at one line a miss. It is less than DRAM traffic, as it lacks
      writebacks and, on Intel, some prefetches.
  llc_hitrate:
    title: Cache hit
    higher_is_better: true
    formula: 1 - cache_misses / cache_references
    unit: fraction
    about: The hitrate of the cache that the kernel's generic events stand for. Which one differs by CPU.
  llc_mpki:
    title: Cache MPKI
    formula: 1000 * cache_misses / instructions
    unit: per_ki
    about: The kernel's generic cache misses in 1,000 instructions. The cache differs by CPU.

views:
  l1:
    title: L1 caches
    about: Hits and misses in the first-level data and instruction caches.
    needs: [l1d_mpki, l1i_mpki]
    metrics: [ipc, l1d_hitrate, l1d_mpki, l1i_hitrate, l1i_mpki]
  l2:
    title: L2 cache
    about: Hits, misses and traffic in the L2.
    needs: [l2_hitrate, l2_mpki]
    metrics: [ipc, l2_hitrate, l2_mpki, l2_hit_bandwidth, l2_fill_bandwidth, l2_writeback_bandwidth]
  l3:
    title: L3 cache
    about: Hits, misses and traffic in the L3.
    needs: [l3_hitrate]
    metrics: [ipc, l3_hitrate, l3_mpki, l3_hit_bandwidth, l3_miss_bandwidth]
