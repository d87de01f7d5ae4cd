metrics:
  link_out_bandwidth:
    title: Link out
    formula: link_out_bytes / seconds
    unit: bytes_per_second
    about: Data sent to other sockets, over UPI or xGMI. Requests, snoops and headers are not in it.
  link_in_bandwidth:
    title: Link in
    formula: link_in_bytes / seconds
    unit: bytes_per_second
    about: Data received from other sockets. In the machine's total it is the same data as was sent.
  io_read_bandwidth:
    title: I/O read
    formula: io_read_bytes / seconds
    unit: bytes_per_second
    about: Data that devices read from memory, as for a write to a disk or a packet that is sent.
  io_write_bandwidth:
    title: I/O write
    formula: io_write_bytes / seconds
    unit: bytes_per_second
    about: Data that devices wrote to memory, as for a read from a disk or a packet that arrives.

views:
  links:
    title: Socket links
    about: Data between sockets. With --by box, each link has a row.
    by: socket
    metrics: [link_out_bandwidth, link_in_bandwidth]
  io:
    title: Device I/O
    about: Devices reading and writing memory. With --by box, each PCIe stack or root has a row.
    by: socket
    metrics: [io_read_bandwidth, io_write_bandwidth]

demo:
  home_ticks: 2.4e9 * share
  read_misses: local_read_misses + remote_read_misses
  local_read_misses: local_dram_fills
  remote_read_misses: remote_dram_fills
  read_miss_wait: local_read_miss_wait + remote_read_miss_wait
  local_read_miss_wait: local_read_misses * (200 + 90 * scene_memory)
  remote_read_miss_wait: remote_read_misses * (350 + 120 * scene_memory)
  link_lines: 1.6 * remote_dram_fills + 0.04 * l3_misses
  io_read_lines: scene_load * (1.0e5 + 1.5e6 * scene_frontend)
  io_write_lines: scene_load * (1.5e5 + 1.2e6 * scene_memory)
