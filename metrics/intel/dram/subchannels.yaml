# A controller counts each half of its DDR5 channel apart.
events:
  subchannel0_reads: {spec: "uncore_imc/event=0x05,umask=0xcf/", vendor: UNC_M_CAS_COUNT_SCH0.RD}
  subchannel1_reads: {spec: "uncore_imc/event=0x06,umask=0xcf/", vendor: UNC_M_CAS_COUNT_SCH1.RD}
  subchannel0_writes: {spec: "uncore_imc/event=0x05,umask=0xf0/", vendor: UNC_M_CAS_COUNT_SCH0.WR}
  subchannel1_writes: {spec: "uncore_imc/event=0x06,umask=0xf0/", vendor: UNC_M_CAS_COUNT_SCH1.WR}

terms:
  dram_read_lines: subchannel0_reads + subchannel1_reads
  dram_write_lines: subchannel0_writes + subchannel1_writes

demo:
  subchannel0_reads: 0.51 * dram_read_lines
  subchannel1_reads: 0.49 * dram_read_lines
  subchannel0_writes: 0.51 * dram_write_lines
  subchannel1_writes: 0.49 * dram_write_lines
