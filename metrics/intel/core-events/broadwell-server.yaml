# Encodings from libpfm4: the family's tests use Intel's table for the client parts.
events:
  local_dram_fills: cpu/event=0xd3,umask=0x01/
  remote_dram_fills: cpu/event=0xd3,umask=0x04/
