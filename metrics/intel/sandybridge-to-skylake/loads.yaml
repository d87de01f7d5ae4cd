# Retired loads, and the buffers that wait for L1D misses.
events:
  load_l2_hits:
    spec: cpu/event=0xd1,umask=0x02/
    vendor: MEM_LOAD_UOPS_RETIRED.L2_HIT
    renamed: {MEM_LOAD_RETIRED.L2_HIT: [skylake, skylake-sp]}
  l1d_miss_occupancy: {spec: "cpu/event=0x48,umask=0x01/", vendor: L1D_PEND_MISS.PENDING}
  fill_buffers_full_cycles:
    spec: cpu/event=0x48,umask=0x02,cmask=1/
    vendor: L1D_PEND_MISS.FB_FULL
    narrowed: true

metrics:
  l1d_fill_bandwidth:
    title: L1D fill BW
    formula: line_bytes * l1d_misses / seconds
    unit: bytes_per_second
    about: Lines that entered the L1 data cache, prefetched ones too.
  l1d_writeback_bandwidth:
    title: L1D WB BW
    formula: line_bytes * l1d_writebacks / seconds
    unit: bytes_per_second
    about: Modified data that the L1 wrote to the L2.
  l1d_misses_pending:
    title: Pending
    formula: l1d_miss_occupancy / cycles
    range: [0, 32]
    about: The mean number of L1 data cache misses that loads were waiting for.
  fill_buffers_full:
    title: Buffers full
    formula: fill_buffers_full_cycles / cycles
    unit: fraction
    about: The share of cycles in which an L1 data cache miss found no free fill buffer.
  l1d_fill_latency:
    title: Wait/fill
    formula: l1d_miss_occupancy / l1d_misses
    unit: cycles
    about: Cycles that loads waited, for each line brought into the L1. Lines that stores and timely
      prefetches bring in lower it.

views:
  l1d-fills:
    title: L1D fills
    about: Traffic between the L1 data cache and the L2, and how long loads wait for it.
    needs: [l1d_misses_pending]
    metrics: [ipc, l1d_fill_bandwidth, l1d_writeback_bandwidth, l1d_misses_pending,
              fill_buffers_full, l1d_fill_latency]

demo:
  l1d_miss_occupancy: 12 * load_l2_hits + 40 * load_l3_hits + 230 * load_l3_misses
  fill_buffers_full_cycles: cycles * (0.002 + 0.3 * scene_memory * scene_memory)
  l1d_writebacks: 0.3 * l1d_misses
