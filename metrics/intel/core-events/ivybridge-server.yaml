# From Linux's table for Ivy Town: the family's tests use Intel's for the client parts.
# Each has two bits, for reads that snooped a cache and those that did not.
events:
  local_dram_fills: cpu/event=0xd3,umask=0x03/
  remote_dram_fills: cpu/event=0xd3,umask=0x0c/
