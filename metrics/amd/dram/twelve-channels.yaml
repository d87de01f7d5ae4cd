# Where the kernel is too old to have the memory controllers' counters, the fabric sees the same lines.
fallbacks:
  dram_read_lines:
    - fabric0_reads + fabric1_reads + fabric2_reads + fabric3_reads + fabric4_reads + fabric5_reads
      + fabric6_reads + fabric7_reads + fabric8_reads + fabric9_reads + fabric10_reads + fabric11_reads
  dram_write_lines:
    - fabric0_writes + fabric1_writes + fabric2_writes + fabric3_writes + fabric4_writes + fabric5_writes
      + fabric6_writes + fabric7_writes + fabric8_writes + fabric9_writes + fabric10_writes + fabric11_writes
