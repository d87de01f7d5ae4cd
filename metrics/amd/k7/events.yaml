events:
  l2_data_hits: {spec: "cpu/event=0x42,umask=0x1e/", vendor: "DATA_CACHE_REFILLS:L2_SHARED:L2_EXCLUSIVE:L2_OWNED:L2_MODIFIED"}
  l2_data_misses: {spec: "cpu/event=0x43,umask=0x1f/", vendor: "DATA_CACHE_REFILLS_FROM_SYSTEM:ALL"}
  dtlb_l2_hits: {spec: "cpu/event=0x45/", vendor: L1_DTLB_MISS_AND_L2_DTLB_HIT}
  dtlb_walks: {spec: "cpu/event=0x46/", vendor: L1_DTLB_AND_L2_DTLB_MISS}
  itlb_walks: {spec: "cpu/event=0x85/", vendor: L1_ITLB_MISS_AND_L2_ITLB_MISS}

  # libpfm4 lists these only from K8. Linux uses the first two on K7, and NetBSD the others.
  cache_references: {spec: "cpu/event=0x7d,umask=0x07/", uncertain: true}
  cache_misses: {spec: "cpu/event=0x7e,umask=0x07/", uncertain: true}
  l1i_l2_fills: {spec: "cpu/event=0x82/", uncertain: true}
  l1i_system_fills: {spec: "cpu/event=0x83/", uncertain: true}

terms:
  l2_hits: l2_data_hits + l2_code_hits
  l2_misses: l2_data_misses + l2_code_misses
  l2_accesses: l2_hits + l2_misses

demo:
  cache_references: l2_accesses
  cache_misses: l2_misses
  l1i_system_fills: l1i_misses * (0.05 + 0.2 * scene_memory)
  l1i_l2_fills: l1i_misses - l1i_system_fills
