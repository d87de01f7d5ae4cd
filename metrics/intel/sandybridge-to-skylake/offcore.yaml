# Data reads that missed the L2, those of prefetchers too, in the queue that leads to the L3.
events:
  offcore_reads: {spec: "cpu/event=0xb0,umask=0x08/", vendor: OFFCORE_REQUESTS.ALL_DATA_RD}
  offcore_read_occupancy:
    spec: cpu/event=0x60,umask=0x08/
    vendor: OFFCORE_REQUESTS_OUTSTANDING.ALL_DATA_RD
  offcore_queue_full_cycles:
    spec: cpu/event=0xb2,umask=0x01/
    vendor: OFFCORE_REQUESTS_BUFFER.SQ_FULL
  offcore_1_cycles:
    spec: cpu/event=0x60,umask=0x08,cmask=1/
    vendor: OFFCORE_REQUESTS_OUTSTANDING.ALL_DATA_RD
    narrowed: true
  offcore_4_cycles:
    spec: cpu/event=0x60,umask=0x08,cmask=4/
    vendor: OFFCORE_REQUESTS_OUTSTANDING.ALL_DATA_RD
    narrowed: true
  offcore_8_cycles:
    spec: cpu/event=0x60,umask=0x08,cmask=8/
    vendor: OFFCORE_REQUESTS_OUTSTANDING.ALL_DATA_RD
    narrowed: true
  offcore_12_cycles:
    spec: cpu/event=0x60,umask=0x08,cmask=12/
    vendor: OFFCORE_REQUESTS_OUTSTANDING.ALL_DATA_RD
    narrowed: true
  offcore_16_cycles:
    spec: cpu/event=0x60,umask=0x08,cmask=16/
    vendor: OFFCORE_REQUESTS_OUTSTANDING.ALL_DATA_RD
    narrowed: true

metrics:
  offcore_read_rate:
    title: Reads/s
    formula: offcore_reads / seconds
    unit: per_second
    about: Data reads that left the core each second.
  offcore_read_bandwidth:
    title: Read BW
    formula: line_bytes * offcore_reads / seconds
    unit: bytes_per_second
    about: Data that the core read from the L3 and beyond.
  offcore_reads_pending:
    title: Pending
    formula: offcore_read_occupancy / cycles
    range: [0, 64]
    about: The mean number of data reads in flight beyond the L2.
  offcore_read_latency:
    title: Latency
    formula: offcore_read_occupancy / offcore_reads
    unit: cycles
    about: Core cycles from an L2 data miss to its answer.
  offcore_queue_full:
    title: Queue full
    formula: offcore_queue_full_cycles / cycles
    unit: fraction
    about: The share of cycles in which the core's queue to the L3 could take no more.
  offcore_pending_1:
    title: 1+ reads
    formula: offcore_1_cycles / cycles
    unit: fraction
    about: The share of cycles with 1 or more data reads in flight beyond the L2.
  offcore_pending_4:
    title: 4+ reads
    formula: offcore_4_cycles / cycles
    unit: fraction
    about: The share of cycles with 4 or more data reads in flight beyond the L2.
  offcore_pending_8:
    title: 8+ reads
    formula: offcore_8_cycles / cycles
    unit: fraction
    about: The share of cycles with 8 or more data reads in flight beyond the L2.
  offcore_pending_12:
    title: 12+ reads
    formula: offcore_12_cycles / cycles
    unit: fraction
    about: The share of cycles with 12 or more data reads in flight beyond the L2.
  offcore_pending_16:
    title: 16+ reads
    formula: offcore_16_cycles / cycles
    unit: fraction
    about: The share of cycles with 16 or more data reads in flight beyond the L2.

views:
  offcore:
    title: Reads beyond the L2
    about: How much the cores read from the L3 and memory, and how long it takes.
    needs: [offcore_read_latency]
    metrics: [ipc, offcore_read_rate, offcore_read_bandwidth, offcore_reads_pending,
              offcore_read_latency, offcore_queue_full]
  offcore-bursts:
    title: Bursts beyond the L2
    about: Cycles by how many reads were in flight at once.
    needs: [offcore_pending_4]
    metrics: [ipc, offcore_pending_1, offcore_pending_4, offcore_pending_8, offcore_pending_12,
              offcore_pending_16, offcore_pending_33]

demo:
  offcore_reads: 0.7 * l2_misses
  offcore_read_occupancy: 0.7 * (30 * l3_hits + 220 * l3_misses)
  offcore_1_cycles: cycles * offcore_read_occupancy / (offcore_read_occupancy + 1.2 * cycles)
  offcore_4_cycles: offcore_1_cycles * 0.4 * scene_memory
  offcore_8_cycles: 0.4 * offcore_4_cycles
  offcore_12_cycles: 0.3 * offcore_8_cycles
  offcore_16_cycles: 0.2 * offcore_12_cycles
  offcore_queue_full_cycles: 0.5 * offcore_16_cycles
