metrics:
  l3_miss_time:
    title: Miss time
    formula: l3_miss_wait
    unit: seconds
    about: The mean time from an L3 miss until its data arrives. Before Zen 4 it takes the cores' mean clock for the L3's, which follows the fastest core.
  l3_fill_bandwidth:
    title: L3 fill BW
    formula: line_bytes * l3_fills / seconds
    unit: bytes_per_second
    about: Lines that the L2s evicted into the L3.
  l3_dirty_victim_bandwidth:
    title: Dirty out
    formula: line_bytes * l3_dirty_victims / seconds
    unit: bytes_per_second
    about: Modified data that the L3 wrote back to make room.
  l3_traffic:
    title: L3 total BW
    formula: line_bytes * (l3_hits + l3_fills + l3_dirty_victims) / seconds
    unit: bytes_per_second
    about: Data that the L3 served, took in and wrote back.

views:
  l3-latency:
    title: L3 misses and latency
    about: Hits in each CCX's L3, and how long its misses take.
    needs: [l3_miss_time]
    metrics: [frequency, l3_hitrate, l3_hit_bandwidth, l3_miss_cycles, l3_miss_time, l3_misses_in_flight,
              fabric_request_rate, fabric_request_bandwidth]
  l3-traffic:
    title: L3 traffic
    about: Data going into and out of the L3.
    needs: [l3_traffic]
    metrics: [l3_hitrate, l3_hit_bandwidth, l3_fill_bandwidth, l3_dirty_victim_bandwidth, l3_traffic]
