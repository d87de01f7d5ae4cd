events:
  dram_read_lines: {spec: "uncore_imc/event=0x05,umask=0xcf/", vendor: UNC_M_CAS_COUNT.RD}
  dram_write_lines: {spec: "uncore_imc/event=0x05,umask=0xf0/", vendor: UNC_M_CAS_COUNT.WR}
