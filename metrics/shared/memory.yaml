terms:
  dram_bytes: dram_read_bytes + dram_write_bytes
  home_clock: home_ticks / time(home_ticks)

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
  local_share:
    title: Local
    higher_is_better: true
    formula: local_dram_fills / (local_dram_fills + remote_dram_fills)
    unit: fraction
    about: The share of the cores' DRAM accesses that their own NUMA node served; on Intel, their own socket.
      Intel and Zen leave out prefetches.
  remote_share:
    title: Remote
    formula: remote_dram_fills / (local_dram_fills + remote_dram_fills)
    unit: fraction
    about: The share of the cores' DRAM accesses that another NUMA node served; on Intel, another socket.
      Intel and Zen leave out prefetches.
  memory_latency:
    title: Latency
    formula: read_miss_wait / read_misses / home_clock
    unit: seconds
    about: The mean time from when a load misses the L3 until its line is there. The way from the core to the
      L3 and back is not in it.
  local_memory_latency:
    title: Local latency
    formula: local_read_miss_wait / local_read_misses / home_clock
    unit: seconds
    about: The mean time that a load which misses the L3 waits for an address of its own socket.
  remote_memory_latency:
    title: Remote latency
    formula: remote_read_miss_wait / remote_read_misses / home_clock
    unit: seconds
    about: The mean time that a load which misses the L3 waits for an address of another socket.

views:
  memory:
    title: Memory
    about: What gets past the caches, and the traffic at DRAM.
    needs: [dram_bandwidth, l3_miss_bandwidth, remote_share]
    metrics: [ipc, l3_hitrate, l3_mpki, l3_miss_bandwidth, dram_bandwidth, dram_read_bandwidth,
              dram_write_bandwidth, local_share, remote_share, memory_latency]
