families: [zen1, zen2, zen3]
events:
  l3_miss_wait_sixteenths: {spec: "amd_l3/event=0x90/", vendor: xi_sys_fill_latency}

metrics:
  l3_miss_cycles:
    title: Miss cycles
    formula: 16 * l3_miss_wait_sixteenths / fabric_requests
    unit: cycles
    about: The mean cycles from an L3 miss until the fabric answers.
  l3_miss_time:
    title: Miss time
    formula: l3_miss_cycles / frequency
    unit: seconds
    about: The mean time from an L3 miss until the fabric answers. It takes the cores' mean clock for the L3's, which follows the fastest core.
  l3_misses_in_flight:
    title: In flight
    formula: 16 * l3_miss_wait_sixteenths / seconds / frequency
    about: The mean number of L3 misses that wait for the fabric. It takes the cores' mean clock for the L3's.
  fabric_request_rate:
    title: Fabric req/s
    formula: fabric_requests / seconds
    unit: per_second
    about: Requests that L3 misses sent to the fabric each second.
  fabric_request_bandwidth:
    title: Fabric BW
    formula: line_bytes * fabric_requests / seconds
    unit: bytes_per_second
    about: Data that the L3 asked of the fabric, at one line a request.

views:
  l3-latency:
    title: L3 misses and latency
    about: Hits in each CCX's L3, and how long its misses take.
    needs: [l3_miss_cycles]
    metrics: [frequency, l3_hitrate, l3_hit_bandwidth, l3_miss_cycles, l3_miss_time, l3_misses_in_flight,
              fabric_request_rate, fabric_request_bandwidth]

demo:
  fabric_requests: l3_misses
  l3_miss_wait_sixteenths: fabric_requests * (270 + 120 * scene_memory) / 16
