# The L2's work for each of the L1 caches.
metrics:
  l2_code_hitrate:
    title: L2 code hit
    higher_is_better: true
    formula: l2_code_hits / (l2_code_hits + l2_code_misses)
    unit: fraction
    about: The share of the L1 instruction cache's requests that hit in the L2.
  l2_data_hitrate:
    title: L2 data hit
    higher_is_better: true
    formula: l2_data_hits / (l2_data_hits + l2_data_misses)
    unit: fraction
    about: The share of the L1 data cache's requests that hit in the L2. Intel counts only those of loads.
  l2_code_bandwidth:
    title: L2 code BW
    formula: line_bytes * l2_code_hits / seconds
    unit: bytes_per_second
    about: Code that the L2 served, at one line a hit.
  l2_data_bandwidth:
    title: L2 data BW
    formula: line_bytes * l2_data_hits / seconds
    unit: bytes_per_second
    about: Data that the L2 served to the L1 data cache, at one line a hit.
  l2_code_mpki:
    title: Code MPKI
    formula: 1000 * l2_code_misses / instructions
    unit: per_ki
    about: The L1 instruction cache's requests that missed the L2, in 1,000 instructions.
  l2_data_mpki:
    title: Data MPKI
    formula: 1000 * l2_data_misses / instructions
    unit: per_ki
    about: The L1 data cache's requests that missed the L2, in 1,000 instructions. Intel counts only those
      of loads.

views:
  l2-kinds:
    title: L2 code and data
    about: Hits and misses in the L2, for code and for data.
    needs: [l2_code_hitrate]
    metrics: [ipc, l2_code_hitrate, l2_code_mpki, l2_code_bandwidth, l2_data_hitrate, l2_data_mpki,
              l2_data_bandwidth]
