families: [piledriver/with-l3]
events:
  l3_accesses: {spec: "amd_nb/event=0x4e0,umask=0xf7/", vendor: "READ_REQUEST_TO_L3_CACHE:READ_BLOCK_ANY:ANY_CORE"}
  l3_misses: {spec: "amd_nb/event=0x4e1,umask=0xf7/", vendor: "L3_CACHE_MISSES:READ_BLOCK_ANY:ANY_CORE"}
  l3_fills: {spec: "amd_nb/event=0x4e2,umask=0xff/", vendor: "L3_FILLS_CAUSED_BY_L2_EVICTIONS:ALL"}
  l3_dirty_evictions: {spec: "amd_nb/event=0x4e3,umask=0x0c/", vendor: "L3_EVICTIONS:OWNED:MODIFIED"}

metrics:
  l3_fill_bandwidth:
    title: L3 fill BW
    formula: line_bytes * l3_fills / seconds
    unit: bytes_per_second
    about: Lines that the L2s evicted into the L3.
  l3_dirty_victim_bandwidth:
    title: Dirty out
    formula: line_bytes * l3_dirty_evictions / seconds
    unit: bytes_per_second
    about: Modified data that the L3 wrote back to make room.
  l3_traffic:
    title: L3 total BW
    formula: line_bytes * (l3_hits + l3_fills + l3_dirty_evictions) / seconds
    unit: bytes_per_second
    about: Data that the L3 served, took in and wrote back.

views:
  l3-traffic:
    title: L3 traffic
    about: Data going into and out of the L3.
    needs: [l3_traffic]
    metrics: [l3_hitrate, l3_hit_bandwidth, l3_fill_bandwidth, l3_dirty_victim_bandwidth, l3_traffic]

demo:
  l3_fills: l2_victims
  l3_dirty_evictions: dram_write_lines
