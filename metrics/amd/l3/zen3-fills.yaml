# A line that a prefetcher put in the L2 reaches the L1 as a fill from the L2, so it is counted once.
events:
  fills_beyond_l3:
    spec: cpu/event=0x44,umask=0x5c/
    vendor: ls_any_fills_from_sys.ext_cache_local
      + ls_any_fills_from_sys.mem_io_local
      + ls_any_fills_from_sys.ext_cache_remote
      + ls_any_fills_from_sys.mem_io_remote

terms:
  lines_from_l3: all_l3_fills + l2_prefetch_l3_hits
  lines_from_beyond_l3: fills_beyond_l3 + l2_prefetch_l3_misses

demo:
  fills_beyond_l3: far_fills
