# Linux scales these two counters from lines to bytes.
events:
  dram_read_bytes: uncore_imc_free_running/data_read/
  dram_write_bytes: uncore_imc_free_running/data_write/

demo:
  dram_read_bytes: 64 * dram_read_lines
  dram_write_bytes: 64 * dram_write_lines
