# Two memory channels a fabric.
events:
  channel0_lines: {spec: "amd_df/event=0x07,umask=0x38/", vendor: dram_channel_data_controller_0}
  channel1_lines: {spec: "amd_df/event=0x47,umask=0x38/", vendor: dram_channel_data_controller_1}

terms:
  dram_bytes: line_bytes * (channel0_lines + channel1_lines)

demo:
  channel0_lines: 0.5 * (dram_read_lines + dram_write_lines)
  channel1_lines: channel0_lines
