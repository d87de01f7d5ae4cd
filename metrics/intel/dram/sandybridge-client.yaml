# Linux scales these two counters from lines to bytes.
events:
  dram_read_bytes: uncore_imc/data_reads/
  dram_write_bytes: uncore_imc/data_writes/

demo:
  dram_read_bytes: 64 * dram_read_lines
  dram_write_bytes: 64 * dram_write_lines
