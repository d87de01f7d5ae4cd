# The fabric's view of the two channels. AMD documents these events for servers only.
events:
  channel0_reads: {spec: "amd_df/event=0x1f,umask=0x7fe/", vendor: local_processor_read_data_beats_cs0, uncertain: true}
  channel1_reads: {spec: "amd_df/event=0x5f,umask=0x7fe/", vendor: local_processor_read_data_beats_cs1, uncertain: true}
  channel0_writes: {spec: "amd_df/event=0x1f,umask=0x7ff/", vendor: local_processor_write_data_beats_cs0, uncertain: true}
  channel1_writes: {spec: "amd_df/event=0x5f,umask=0x7ff/", vendor: local_processor_write_data_beats_cs1, uncertain: true}

terms:
  channel0_lines: channel0_reads + channel0_writes
  channel1_lines: channel1_reads + channel1_writes

# For a kernel that is too old to have the memory controllers' counters.
fallbacks:
  dram_read_bytes: [line_bytes * (channel0_reads + channel1_reads)]
  dram_write_bytes: [line_bytes * (channel0_writes + channel1_writes)]
