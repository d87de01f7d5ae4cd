# The fills of the L1 have what its own prefetchers ask for, so only the L2's prefetchers are added.
events:
  fills_beyond_l3:
    spec: cpu/event=0x44,umask=0xdc/
    vendor: ls_any_fills_from_sys.near_cache
      + ls_any_fills_from_sys.dram_io_near
      + ls_any_fills_from_sys.far_cache
      + ls_any_fills_from_sys.dram_io_far
      + ls_any_fills_from_sys.alternate_memories
  l2_prefetcher_l3_hits:
    spec: cpu/event=0x71,umask=0x1f/
    vendor: l2_pf_miss_l2_hit_l3.l2_stream
      + l2_pf_miss_l2_hit_l3.l2_next_line
      + l2_pf_miss_l2_hit_l3.l2_up_down
      + l2_pf_miss_l2_hit_l3.l2_burst
      + l2_pf_miss_l2_hit_l3.l2_stride
  l2_prefetcher_l3_misses:
    spec: cpu/event=0x72,umask=0x1f/
    vendor: l2_pf_miss_l2_l3.l2_stream
      + l2_pf_miss_l2_l3.l2_next_line
      + l2_pf_miss_l2_l3.l2_up_down
      + l2_pf_miss_l2_l3.l2_burst
      + l2_pf_miss_l2_l3.l2_stride

terms:
  lines_from_l3: all_l3_fills + l2_prefetcher_l3_hits
  lines_from_beyond_l3: fills_beyond_l3 + l2_prefetcher_l3_misses

demo:
  fills_beyond_l3: far_fills
  l2_prefetcher_l3_hits: l2_prefetch_l3_hits
  l2_prefetcher_l3_misses: l2_prefetch_l3_misses
