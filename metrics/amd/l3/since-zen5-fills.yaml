# The L2 counts all of its fills by their source.
events:
  lines_from_l3: {spec: "cpu/event=0x165,umask=0x02/", vendor: l2_fill_rsp_src.local_ccx}
  lines_from_beyond_l3:
    spec: cpu/event=0x165,umask=0xdc/
    vendor: l2_fill_rsp_src.near_cache
      + l2_fill_rsp_src.dram_io_near
      + l2_fill_rsp_src.far_cache
      + l2_fill_rsp_src.dram_io_far
      + l2_fill_rsp_src.alternate_memories

demo:
  lines_from_l3: l3_hits
  lines_from_beyond_l3: l3_misses
