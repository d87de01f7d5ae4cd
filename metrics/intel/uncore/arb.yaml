# The arbitration queue, between a client's ring and its memory controller and devices.
events:
  arb_occupancy: {spec: "uncore_arb/event=0x80,umask=0x01/", vendor: UNC_ARB_TRK_OCCUPANCY.ALL}
  arb_requests: {spec: "uncore_arb/event=0x81,umask=0x01/", vendor: UNC_ARB_TRK_REQUESTS.ALL}

metrics:
  arb_rate:
    title: Requests/s
    formula: arb_requests / seconds
    unit: per_second
    about: Requests to memory each second.
  arb_bandwidth:
    title: Request BW
    formula: line_bytes * arb_requests / seconds
    unit: bytes_per_second
    about: Requests to memory, at one line each. Some move less.
  arb_pending:
    title: Pending
    formula: arb_occupancy / uncore_ticks
    range: [0, 256]
    about: The mean number of requests to memory in the queue.
  arb_latency:
    title: Latency
    formula: arb_occupancy / arb_requests
    unit: cycles
    about: Uncore cycles that requests to memory stay in the queue.
  arb_time:
    title: Time
    formula: arb_latency / uncore_frequency
    unit: seconds
    about: The time that requests to memory stay in the queue. It reads high if the package also slept.
  arb_read_rate:
    title: Requests/s
    formula: arb_read_requests / seconds
    unit: per_second
    about: Cores' data reads from memory each second.
  arb_read_bandwidth:
    title: Request BW
    formula: line_bytes * arb_read_requests / seconds
    unit: bytes_per_second
    about: Cores' data reads from memory, at one line each. Some move less.
  arb_read_pending:
    title: Pending
    formula: arb_read_occupancy / uncore_ticks
    range: [0, 256]
    about: The mean number of cores' data reads from memory in the queue.
  arb_read_latency:
    title: Latency
    formula: arb_read_occupancy / arb_read_requests
    unit: cycles
    about: Uncore cycles that cores' data reads from memory stay in the queue.
  arb_read_time:
    title: Time
    formula: arb_read_latency / uncore_frequency
    unit: seconds
    about: The time that cores' data reads from memory stay in the queue. It reads high if the
      package also slept.
  arb_write_rate:
    title: Requests/s
    formula: arb_write_requests / seconds
    unit: per_second
    about: Writes to memory each second.
  arb_write_bandwidth:
    title: Request BW
    formula: line_bytes * arb_write_requests / seconds
    unit: bytes_per_second
    about: Writes to memory, at one line each. Some move less.
  arb_write_pending:
    title: Pending
    formula: arb_write_occupancy / uncore_ticks
    range: [0, 256]
    about: The mean number of writes to memory in the queue.
  arb_write_latency:
    title: Latency
    formula: arb_write_occupancy / arb_write_requests
    unit: cycles
    about: Uncore cycles that writes to memory stay in the queue.
  arb_write_time:
    title: Time
    formula: arb_write_latency / uncore_frequency
    unit: seconds
    about: The time that writes to memory stay in the queue. It reads high if the package also slept.
  arb_coherent_rate:
    title: Requests/s
    formula: arb_coherent_requests / seconds
    unit: per_second
    about: Coherency requests each second.
  arb_coherent_bandwidth:
    title: Request BW
    formula: line_bytes * arb_coherent_requests / seconds
    unit: bytes_per_second
    about: Coherency requests, at one line each. Some move less.
  arb_coherent_pending:
    title: Pending
    formula: arb_coherent_occupancy / uncore_ticks
    range: [0, 256]
    about: The mean number of coherency requests in the queue.
  arb_coherent_latency:
    title: Latency
    formula: arb_coherent_occupancy / arb_coherent_requests
    unit: cycles
    about: Uncore cycles that coherency requests stay in the queue.
  arb_coherent_time:
    title: Time
    formula: arb_coherent_latency / uncore_frequency
    unit: seconds
    about: The time that coherency requests stay in the queue. It reads high if the package also slept.

views:
  memory-requests:
    title: Requests to memory
    about: All that goes from the ring to the memory controller, and how long it waits.
    needs: [arb_latency]
    metrics: [uncore_frequency, arb_rate, arb_bandwidth, arb_pending, arb_latency, arb_time]
  memory-reads:
    title: Reads from memory
    about: The cores' data reads that missed the L3, and how long they wait.
    needs: [arb_read_latency]
    metrics: [uncore_frequency, arb_read_rate, arb_read_bandwidth, arb_read_pending,
              arb_read_latency, arb_read_time]
  memory-writes:
    title: Writes to memory
    about: Writes and evictions on their way to the memory controller.
    needs: [arb_write_latency]
    metrics: [uncore_frequency, arb_write_rate, arb_write_bandwidth, arb_write_pending,
              arb_write_latency, arb_write_time]
  coherency:
    title: Coherency requests
    about: Requests, such as those of devices, that must check the caches.
    needs: [arb_coherent_latency]
    metrics: [uncore_frequency, arb_coherent_rate, arb_coherent_bandwidth, arb_coherent_pending,
              arb_coherent_latency, arb_coherent_time]

demo:
  arb_read_requests: 0.8 * dram_read_lines
  arb_write_requests: dram_write_lines
  arb_requests: dram_read_lines + dram_write_lines
  arb_coherent_requests: 2.0e5 * share + 0.002 * l3_misses
  arb_read_occupancy: arb_read_requests * (140 + 50 * scene_memory)
  arb_write_occupancy: 45 * arb_write_requests
  arb_occupancy: 1.25 * arb_read_occupancy + arb_write_occupancy
  arb_coherent_occupancy: 110 * arb_coherent_requests
