# The memory channels' event at four other instances of the fabric. Nobody says what those are.
events:
  fabric4_lines: {spec: "amd_df/event=0x107,umask=0x38/", uncertain: true}
  fabric5_lines: {spec: "amd_df/event=0x147,umask=0x38/", uncertain: true}
  fabric16_lines: {spec: "amd_df/event=0x407,umask=0x38/", uncertain: true}
  fabric17_lines: {spec: "amd_df/event=0x447,umask=0x38/", uncertain: true}

metrics:
  fabric4_bandwidth:
    title: Instance 4
    formula: line_bytes * fabric4_lines / seconds
    unit: bytes_per_second
    about: Data at instance 4 of the fabric, which is not a memory channel.
  fabric5_bandwidth:
    title: Instance 5
    formula: line_bytes * fabric5_lines / seconds
    unit: bytes_per_second
    about: Data at instance 5 of the fabric, which is not a memory channel.
  fabric16_bandwidth:
    title: Instance 16
    formula: line_bytes * fabric16_lines / seconds
    unit: bytes_per_second
    about: Data at instance 16 of the fabric, which is not a memory channel.
  fabric17_bandwidth:
    title: Instance 17
    formula: line_bytes * fabric17_lines / seconds
    unit: bytes_per_second
    about: Data at instance 17 of the fabric, which is not a memory channel.

views:
  fabric:
    title: Other fabric instances
    about: Data at four places in the fabric that are not memory channels. AMD does not document them.
    metrics: [fabric4_bandwidth, fabric5_bandwidth, fabric16_bandwidth, fabric17_bandwidth]

demo:
  fabric4_lines: 0.02 * channel0_lines
  fabric5_lines: 0.01 * channel0_lines
  fabric16_lines: 0.3 * channel0_lines
  fabric17_lines: 0.3 * channel0_lines
