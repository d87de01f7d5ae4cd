# Eight memory channels a package. Those that a part lacks count nothing.
events:
  channel0_lines: {spec: "amd_df/event=0x07,umask=0x38/", vendor: dram_channel_data_controller_0}
  channel1_lines: {spec: "amd_df/event=0x47,umask=0x38/", vendor: dram_channel_data_controller_1}
  channel2_lines: {spec: "amd_df/event=0x87,umask=0x38/", vendor: dram_channel_data_controller_2}
  channel3_lines: {spec: "amd_df/event=0xc7,umask=0x38/", vendor: dram_channel_data_controller_3}
  channel4_lines: {spec: "amd_df/event=0x107,umask=0x38/", vendor: dram_channel_data_controller_4}
  channel5_lines: {spec: "amd_df/event=0x147,umask=0x38/", vendor: dram_channel_data_controller_5}
  channel6_lines: {spec: "amd_df/event=0x187,umask=0x38/", vendor: dram_channel_data_controller_6}
  channel7_lines: {spec: "amd_df/event=0x1c7,umask=0x38/", vendor: dram_channel_data_controller_7}

terms:
  dram_bytes: line_bytes * (channel0_lines + channel1_lines + channel2_lines + channel3_lines
              + channel4_lines + channel5_lines + channel6_lines + channel7_lines)

demo:
  channel0_lines: (dram_read_lines + dram_write_lines) / 8
  channel1_lines: channel0_lines
  channel2_lines: channel0_lines
  channel3_lines: channel0_lines
  channel4_lines: channel0_lines
  channel5_lines: channel0_lines
  channel6_lines: channel0_lines
  channel7_lines: channel0_lines
