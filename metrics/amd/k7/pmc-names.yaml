# The names that NetBSD's pmc has for K7 alone.
events:
  l1cache-refill-invalid: {spec: "cpu/event=0x42,umask=0x01/", vendor: "DATA_CACHE_REFILLS:L2_INVALID"}
  l1cache-load: l2_data_misses
  l1DTLB-miss: dtlb_l2_hits
  l2DTLB-miss: dtlb_walks
  l2ITLB-miss: itlb_walks
  branch-taked-miss-retired: branch-taken-miss-retired    # pmc's own spelling
