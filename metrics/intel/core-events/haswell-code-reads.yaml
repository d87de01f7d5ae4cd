# What the `offcore` views count, with the demand reads of code added.
events:
  offcore_any_reads:
    spec: cpu/event=0xb0,umask=0x0a/
    vendor: OFFCORE_REQUESTS.ALL_DATA_RD + OFFCORE_REQUESTS.DEMAND_CODE_RD
  offcore_any_occupancy:
    spec: cpu/event=0x60,umask=0x0a/
    vendor: &outstanding OFFCORE_REQUESTS_OUTSTANDING.ALL_DATA_RD + OFFCORE_REQUESTS_OUTSTANDING.DEMAND_CODE_RD
  offcore_any_4_cycles:
    spec: cpu/event=0x60,umask=0x0a,cmask=4/
    vendor: *outstanding
    narrowed: true
  offcore_any_8_cycles:
    spec: cpu/event=0x60,umask=0x0a,cmask=8/
    vendor: *outstanding
    narrowed: true
  offcore_any_12_cycles:
    spec: cpu/event=0x60,umask=0x0a,cmask=12/
    vendor: *outstanding
    narrowed: true
  offcore_any_16_cycles:
    spec: cpu/event=0x60,umask=0x0a,cmask=16/
    vendor: *outstanding
    narrowed: true

metrics:
  offcore_any_bandwidth:
    title: Read BW
    formula: line_bytes * offcore_any_reads / seconds
    unit: bytes_per_second
    about: Code and data that the core read from the L3 and beyond.
  offcore_any_latency:
    title: Latency
    formula: offcore_any_occupancy / offcore_any_reads
    unit: cycles
    about: Core cycles from an L2 miss of code or data to its answer.
  offcore_any_pending_4:
    title: 4+ reads
    formula: offcore_any_4_cycles / cycles
    unit: fraction
    about: The share of cycles with at least 4 reads of code or data in flight beyond the L2.
  offcore_any_pending_8:
    title: 8+ reads
    formula: offcore_any_8_cycles / cycles
    unit: fraction
    about: The share of cycles with at least 8 reads of code or data in flight beyond the L2.
  offcore_any_pending_12:
    title: 12+ reads
    formula: offcore_any_12_cycles / cycles
    unit: fraction
    about: The share of cycles with at least 12 reads of code or data in flight beyond the L2.
  offcore_any_pending_16:
    title: 16+ reads
    formula: offcore_any_16_cycles / cycles
    unit: fraction
    about: The share of cycles with at least 16 reads of code or data in flight beyond the L2.

views:
  offcore-all:
    title: Code and data beyond the L2
    about: How much code and data the cores read from the L3 and memory, and how long it takes.
    needs: [offcore_any_latency]
    metrics: [ipc, offcore_any_bandwidth, offcore_any_latency, offcore_queue_full]
  offcore-all-bursts:
    title: Bursts of code and data
    about: Cycles by how many reads of code or data were in flight at once.
    needs: [offcore_any_pending_4]
    metrics: [ipc, offcore_any_pending_4, offcore_any_pending_8, offcore_any_pending_12, offcore_any_pending_16]

demo:
  offcore_any_reads: 1.1 * offcore_reads
  offcore_any_occupancy: 1.1 * offcore_read_occupancy
  offcore_any_4_cycles: 1.05 * offcore_4_cycles
  offcore_any_8_cycles: 1.05 * offcore_8_cycles
  offcore_any_12_cycles: 1.05 * offcore_12_cycles
  offcore_any_16_cycles: 1.05 * offcore_16_cycles
