# Demand requests to the L2. Prefetches and stores are in neither kind.
events:
  l2_code_reads: {spec: "cpu/event=0x24,umask=0xe4/", vendor: L2_RQSTS.ALL_CODE_RD}
  l2_code_misses: {spec: "cpu/event=0x24,umask=0x24/", vendor: L2_RQSTS.CODE_RD_MISS}
  l2_data_reads: {spec: "cpu/event=0x24,umask=0xe1/", vendor: L2_RQSTS.ALL_DEMAND_DATA_RD}
  l2_data_misses: {spec: "cpu/event=0x24,umask=0x21/", vendor: L2_RQSTS.DEMAND_DATA_RD_MISS}

terms:
  l2_code_hits: l2_code_reads - l2_code_misses
  l2_data_hits: l2_data_reads - l2_data_misses

demo:
  l2_code_reads: l1i_misses
  l2_code_misses: l2_code_reads * (0.05 + 0.2 * scene_frontend)
  l2_data_reads: 0.6 * l1d_misses
  l2_data_misses: l2_data_reads * l2_misses / l2_accesses
