# The event is architectural, but Intel's tables for these two leave it out.
events:
  cache_references: cpu/event=0x2e,umask=0x4f/
