# Intel lists no events for these slices. The numbers are Skylake's, which PmcReader also uses here.
events:
  slice_lookups: {spec: "uncore_cbox/event=0x34,umask=0x8f/", uncertain: true}
  slice_misses: {spec: "uncore_cbox/event=0x34,umask=0x88/", uncertain: true}

terms:
  slice_hits: slice_lookups - slice_misses

demo:
  slice_lookups: slice_hits + slice_misses
