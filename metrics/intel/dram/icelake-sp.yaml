events:
  dram_read_lines: {spec: "uncore_imc/event=0x04,umask=0x0f/", vendor: UNC_M_CAS_COUNT.RD}
  dram_write_lines: {spec: "uncore_imc/event=0x04,umask=0x30/", vendor: UNC_M_CAS_COUNT.WR}
