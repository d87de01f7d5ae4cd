# The L3 as its slices see it: with prefetches, writebacks and devices, and by no core.
metrics:
  slice_hitrate:
    title: Slice hit
    higher_is_better: true
    formula: slice_hits / (slice_hits + slice_misses)
    unit: fraction
    about: The share of lookups in the L3's slices that found their line. Writebacks and devices count,
      except on Sandy Bridge-E, which counts only data reads.
  slice_hit_bandwidth:
    title: Slice hit BW
    formula: line_bytes * slice_hits / seconds
    unit: bytes_per_second
    about: Data that the L3's slices served, at one line a hit.
  slice_miss_bandwidth:
    title: Miss BW
    formula: line_bytes * slice_misses / seconds
    unit: bytes_per_second
    about: Data that the L3's slices lacked, at one line a miss.
  slice_lookup_rate:
    title: Lookups/s
    formula: (slice_hits + slice_misses) / seconds
    unit: per_second
    about: Lookups in the L3's slices each second. One request can make several.
  slice_miss_rate:
    title: Misses/s
    formula: slice_misses / seconds
    unit: per_second
    about: Lookups that missed in the L3's slices each second.

views:
  slices:
    title: L3 slices
    about: Hits and misses in each slice of the L3.
    needs: [slice_hitrate]
    metrics: [uncore_frequency, slice_hitrate, slice_hit_bandwidth, slice_miss_bandwidth,
              slice_writeback_bandwidth, slice_lookup_rate, slice_miss_rate]

demo:
  slice_hits: l3_hits + l2_writebacks
  slice_misses: 1.1 * l3_misses
