families: [icelake-sp, sapphirerapids, emeraldrapids, graniterapids, sierraforest]
terms:
  dram_read_bytes: line_bytes * dram_read_lines
  dram_write_bytes: line_bytes * dram_write_lines

metrics:
  remote_share:
    formula: remote_dram_fills / (local_dram_fills + remote_dram_fills)
    about: The share of the cores' loads from DRAM that another socket served.
