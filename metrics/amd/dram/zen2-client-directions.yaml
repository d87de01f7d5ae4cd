# Two bits of the documented umask seem to be reads and writes. The memory view does without them,
# so that its events fit the four counters at once.
events:
  channel0_reads: {spec: "amd_df/event=0x07,umask=0x20/", uncertain: true}
  channel0_writes: {spec: "amd_df/event=0x07,umask=0x08/", uncertain: true}
  channel1_reads: {spec: "amd_df/event=0x47,umask=0x20/", uncertain: true}
  channel1_writes: {spec: "amd_df/event=0x47,umask=0x08/", uncertain: true}
