# These count 32 bytes of data, whatever the size of one DRAM command.
events:
  dram_read_chunks: {spec: "uncore_imc/event=0x3a/", vendor: UNC_M_RD_DATA}
  dram_write_chunks: {spec: "uncore_imc/event=0x3b/", vendor: UNC_M_WR_DATA}

terms:
  dram_read_bytes: 32 * dram_read_chunks
  dram_write_bytes: 32 * dram_write_chunks

demo:
  dram_read_chunks: 2 * dram_read_lines
  dram_write_chunks: 2 * dram_write_lines
