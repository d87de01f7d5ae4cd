events:
  dram_read_lines: {spec: "uncore_imc/event=0x04,umask=0x03/", vendor: UNC_M_CAS_COUNT.RD}
  dram_write_lines: {spec: "uncore_imc/event=0x04,umask=0x0c/", vendor: UNC_M_CAS_COUNT.WR}

terms:
  dram_read_bytes: line_bytes * dram_read_lines
  dram_write_bytes: line_bytes * dram_write_lines
