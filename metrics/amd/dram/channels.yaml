metrics:
  dram_volume:
    title: DRAM data
    formula: dram_bytes
    unit: bytes
    about: Data read and written at the memory controllers in the interval, or in a command's whole run.
  channel0_bandwidth:
    title: Channel 0
    formula: line_bytes * channel0_lines / seconds
    unit: bytes_per_second
    about: Reads and writes at memory channel 0.
  channel1_bandwidth:
    title: Channel 1
    formula: line_bytes * channel1_lines / seconds
    unit: bytes_per_second
    about: Reads and writes at memory channel 1.
  channel2_bandwidth:
    title: Channel 2
    formula: line_bytes * channel2_lines / seconds
    unit: bytes_per_second
    about: Reads and writes at memory channel 2.
  channel3_bandwidth:
    title: Channel 3
    formula: line_bytes * channel3_lines / seconds
    unit: bytes_per_second
    about: Reads and writes at memory channel 3.
  channel4_bandwidth:
    title: Channel 4
    formula: line_bytes * channel4_lines / seconds
    unit: bytes_per_second
    about: Reads and writes at memory channel 4.
  channel5_bandwidth:
    title: Channel 5
    formula: line_bytes * channel5_lines / seconds
    unit: bytes_per_second
    about: Reads and writes at memory channel 5.
  channel6_bandwidth:
    title: Channel 6
    formula: line_bytes * channel6_lines / seconds
    unit: bytes_per_second
    about: Reads and writes at memory channel 6.
  channel7_bandwidth:
    title: Channel 7
    formula: line_bytes * channel7_lines / seconds
    unit: bytes_per_second
    about: Reads and writes at memory channel 7.
  channel0_read_bandwidth:
    title: Ch 0 read
    formula: line_bytes * channel0_reads / seconds
    unit: bytes_per_second
    about: Data that memory channel 0 read.
  channel0_write_bandwidth:
    title: Ch 0 write
    formula: line_bytes * channel0_writes / seconds
    unit: bytes_per_second
    about: Data that memory channel 0 wrote.
  channel1_read_bandwidth:
    title: Ch 1 read
    formula: line_bytes * channel1_reads / seconds
    unit: bytes_per_second
    about: Data that memory channel 1 read.
  channel1_write_bandwidth:
    title: Ch 1 write
    formula: line_bytes * channel1_writes / seconds
    unit: bytes_per_second
    about: Data that memory channel 1 wrote.

views:
  dram-channels:
    title: Memory channels
    about: Traffic at each memory channel.
    needs: [channel0_bandwidth]
    metrics: [dram_bandwidth, dram_volume,
              channel0_bandwidth, channel1_bandwidth, channel2_bandwidth, channel3_bandwidth,
              channel4_bandwidth, channel5_bandwidth, channel6_bandwidth, channel7_bandwidth, package_power]
  dram-directions:
    title: Memory reads and writes
    about: Reads and writes at each memory channel.
    needs: [channel0_read_bandwidth]
    metrics: [channel0_read_bandwidth, channel0_write_bandwidth, channel1_read_bandwidth,
              channel1_write_bandwidth, package_power]

demo:
  channel0_reads: 0.5 * dram_read_lines
  channel1_reads: channel0_reads
  channel0_writes: 0.5 * dram_write_lines
  channel1_writes: channel0_writes
