# No event has all fills of the L1, so demand and its prefetchers are added to the L2's prefetchers.
terms:
  lines_from_l3: demand_l3_fills + prefetch_l3_fills + l2_prefetch_l3_hits
  lines_from_beyond_l3: demand_fills_beyond_l3 + prefetch_fills_beyond_l3 + l2_prefetch_l3_misses

demo:
  demand_fills_beyond_l3: 0.6 * far_fills
  prefetch_fills_beyond_l3: 0.37 * far_fills
