# Each slice's ingress queue, and its table of the requests in progress. Opcode 0x182 is a data read.
events:
  ingress_occupancy: {spec: "uncore_cbox/event=0x11,umask=0x01/", vendor: UNC_C_RxR_OCCUPANCY.IRQ}
  ingress_cycles:
    spec: uncore_cbox/event=0x11,umask=0x01,thresh=1/
    vendor: UNC_C_RxR_OCCUPANCY.IRQ
    narrowed: true
  ingress_requests: {spec: "uncore_cbox/event=0x13,umask=0x01/", vendor: UNC_C_RxR_INSERTS.IRQ}
  tracked_occupancy: {spec: "uncore_cbox/event=0x36,umask=0x08/", vendor: UNC_C_TOR_OCCUPANCY.ALL}
  tracked_cycles:
    spec: uncore_cbox/event=0x36,umask=0x08,thresh=1/
    vendor: UNC_C_TOR_OCCUPANCY.ALL
    narrowed: true
  slice_read_occupancy:
    spec: uncore_cbox/event=0x36,umask=0x01,filter_opc=0x182/
    vendor: UNC_C_TOR_OCCUPANCY.OPCODE
    narrowed: true
  slice_read_cycles:
    spec: uncore_cbox/event=0x36,umask=0x01,thresh=1,filter_opc=0x182/
    vendor: UNC_C_TOR_OCCUPANCY.OPCODE
    narrowed: true
  slice_read_requests:
    spec: uncore_cbox/event=0x35,umask=0x01,filter_opc=0x182/
    vendor: UNC_C_TOR_INSERTS.OPCODE
    narrowed: true
  slice_read_miss_occupancy:
    spec: uncore_cbox/event=0x36,umask=0x03,filter_opc=0x182/
    vendor: UNC_C_TOR_OCCUPANCY.MISS_OPCODE
    narrowed: true
  slice_read_miss_cycles:
    spec: uncore_cbox/event=0x36,umask=0x03,thresh=1,filter_opc=0x182/
    vendor: UNC_C_TOR_OCCUPANCY.MISS_OPCODE
    narrowed: true
  slice_read_miss_requests:
    spec: uncore_cbox/event=0x35,umask=0x03,filter_opc=0x182/
    vendor: UNC_C_TOR_INSERTS.MISS_OPCODE
    narrowed: true

metrics:
  ingress_rate:
    title: Requests/s
    formula: ingress_requests / seconds
    unit: per_second
    about: Requests that entered a slice's ingress queue, each second.
  ingress_pending:
    title: Pending
    formula: ingress_occupancy / slice_ticks
    range: [0, 64]
    about: The mean number of requests in a slice's ingress queue.
  ingress_active:
    title: Not empty
    formula: ingress_cycles / slice_ticks
    unit: fraction
    about: The share of cycles with any requests in a slice's ingress queue.
  ingress_latency:
    title: Latency
    formula: ingress_occupancy / ingress_requests
    unit: cycles
    about: Uncore cycles that requests stay in a slice's ingress queue.
  ingress_time:
    title: Time
    formula: ingress_latency / slice_frequency
    unit: seconds
    about: The time that requests stay in a slice's ingress queue. It reads high if the package also
      slept.
  tracked_rate:
    title: Requests/s
    formula: tracked_requests / seconds
    unit: per_second
    about: Requests that entered a slice's request table, each second.
  tracked_pending:
    title: Pending
    formula: tracked_occupancy / slice_ticks
    range: [0, 64]
    about: The mean number of requests in a slice's request table.
  tracked_active:
    title: Not empty
    formula: tracked_cycles / slice_ticks
    unit: fraction
    about: The share of cycles with any requests in a slice's request table.
  tracked_latency:
    title: Latency
    formula: tracked_occupancy / tracked_requests
    unit: cycles
    about: Uncore cycles that requests stay in a slice's request table.
  tracked_time:
    title: Time
    formula: tracked_latency / slice_frequency
    unit: seconds
    about: The time that requests stay in a slice's request table. It reads high if the package also
      slept.
  slice_read_rate:
    title: Requests/s
    formula: slice_read_requests / seconds
    unit: per_second
    about: Data reads that entered a slice's request table, each second.
  slice_read_pending:
    title: Pending
    formula: slice_read_occupancy / slice_ticks
    range: [0, 64]
    about: The mean number of data reads in a slice's request table.
  slice_read_active:
    title: Not empty
    formula: slice_read_cycles / slice_ticks
    unit: fraction
    about: The share of cycles with any data reads in a slice's request table.
  slice_read_latency:
    title: Latency
    formula: slice_read_occupancy / slice_read_requests
    unit: cycles
    about: Uncore cycles that data reads stay in a slice's request table.
  slice_read_time:
    title: Time
    formula: slice_read_latency / slice_frequency
    unit: seconds
    about: The time that data reads stay in a slice's request table. It reads high if the package
      also slept.
  slice_read_miss_rate:
    title: Requests/s
    formula: slice_read_miss_requests / seconds
    unit: per_second
    about: Data read misses that entered a slice's request table, each second.
  slice_read_miss_pending:
    title: Pending
    formula: slice_read_miss_occupancy / slice_ticks
    range: [0, 64]
    about: The mean number of data read misses in a slice's request table.
  slice_read_miss_active:
    title: Not empty
    formula: slice_read_miss_cycles / slice_ticks
    unit: fraction
    about: The share of cycles with any data read misses in a slice's request table.
  slice_read_miss_latency:
    title: Latency
    formula: slice_read_miss_occupancy / slice_read_miss_requests
    unit: cycles
    about: Uncore cycles that data read misses stay in a slice's request table.
  slice_read_miss_time:
    title: Time
    formula: slice_read_miss_latency / slice_frequency
    unit: seconds
    about: The time that data read misses stay in a slice's request table. It reads high if the
      package also slept.

views:
  slice-ingress:
    title: L3 ingress queues
    about: Requests from the cores that wait to enter a slice.
    needs: [ingress_latency]
    metrics: [slice_frequency, ingress_rate, ingress_pending, ingress_active, ingress_latency,
              ingress_time]
  slice-requests:
    title: L3 requests in progress
    about: All that each slice is working on.
    needs: [tracked_latency]
    metrics: [slice_frequency, tracked_rate, tracked_pending, tracked_active, tracked_latency,
              tracked_time]
  slice-reads:
    title: L3 data reads
    about: How long the L3 takes over the cores' data reads, hits and misses together.
    needs: [slice_read_latency]
    metrics: [slice_frequency, slice_read_rate, slice_read_pending, slice_read_active,
              slice_read_latency, slice_read_time]
  slice-read-misses:
    title: L3 data read misses
    about: How long data reads take when they go on to memory or the other socket.
    needs: [slice_read_miss_latency]
    metrics: [slice_frequency, slice_read_miss_rate, slice_read_miss_pending,
              slice_read_miss_active, slice_read_miss_latency, slice_read_miss_time]

demo:
  ingress_requests: l3_accesses + l2_writebacks
  ingress_occupancy: ingress_requests * (2.5 + 3 * scene_memory)
  slice_read_miss_requests: 0.6 * l3_misses
  slice_read_miss_occupancy: slice_read_miss_requests * (190 + 70 * scene_memory)
  slice_read_requests: 0.6 * l3_accesses
  slice_read_occupancy: slice_read_miss_occupancy + 0.6 * 14 * l3_hits
  tracked_requests: ingress_requests + slice_writebacks
  tracked_occupancy: 1.7 * slice_read_occupancy
  ingress_cycles: 0.8 * ingress_occupancy
  tracked_cycles: slice_ticks * tracked_occupancy / (tracked_occupancy + slice_ticks)
  slice_read_cycles: slice_ticks * slice_read_occupancy / (slice_read_occupancy + slice_ticks)
  slice_read_miss_cycles: slice_ticks * slice_read_miss_occupancy / (slice_read_miss_occupancy + slice_ticks)
