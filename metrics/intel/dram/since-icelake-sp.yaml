terms:
  dram_read_bytes: line_bytes * dram_read_lines
  dram_write_bytes: line_bytes * dram_write_lines
