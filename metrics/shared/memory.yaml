terms:
  dram_bytes: dram_read_bytes + dram_write_bytes

metrics:
  dram_bandwidth:
    title: DRAM BW
    formula: dram_bytes / seconds
    unit: bytes_per_second
    about: Reads and writes at the memory controllers, those of devices too.
  dram_read_bandwidth:
    title: DRAM read
    formula: dram_read_bytes / seconds
    unit: bytes_per_second
    about: Data that the memory controllers read.
  dram_write_bandwidth:
    title: DRAM write
    formula: dram_write_bytes / seconds
    unit: bytes_per_second
    about: Data that the memory controllers wrote.
  remote_share:
    title: Remote
    formula: remote_dram_fills / (local_dram_fills + remote_dram_fills)
    unit: fraction
    about: The share of the cores' DRAM accesses that another NUMA node served; on Intel, another socket.
      Intel and Zen leave out prefetches.

views:
  memory:
    title: Memory
    about: What gets past the caches, and the traffic at DRAM.
    needs: [dram_bandwidth, l3_miss_bandwidth, remote_share]
    metrics: [ipc, l3_hitrate, l3_mpki, l3_miss_bandwidth, dram_bandwidth, dram_read_bandwidth,
              dram_write_bandwidth, remote_share]
