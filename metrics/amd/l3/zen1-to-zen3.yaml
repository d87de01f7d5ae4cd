events:
  l3_miss_wait_sixteenths: {spec: "amd_l3/event=0x90/", vendor: xi_sys_fill_latency}

terms:
  l3_miss_wait: l3_miss_cycles / frequency

metrics:
  l3_miss_cycles:
    title: Miss cycles
    formula: 16 * l3_miss_wait_sixteenths / fabric_requests
    unit: cycles
    about: The mean cycles from an L3 miss until the fabric answers.
  l3_misses_in_flight:
    title: In flight
    formula: 16 * l3_miss_wait_sixteenths / seconds / frequency
    range: [0, 65536]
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

demo:
  fabric_requests: l3_misses
  l3_miss_wait_sixteenths: fabric_requests * (270 + 120 * scene_memory) / 16
