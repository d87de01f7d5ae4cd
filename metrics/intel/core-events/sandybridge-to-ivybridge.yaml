# Events of Sandy Bridge and Ivy Bridge.
events:
  l2_accesses:
    spec: cpu/event=0x24,umask=0xff/
    vendor: L2_RQSTS.ALL_DEMAND_DATA_RD + L2_RQSTS.ALL_RFO + L2_RQSTS.ALL_CODE_RD + L2_RQSTS.ALL_PF
  l2_hits:
    spec: cpu/event=0x24,umask=0x55/
    vendor: L2_RQSTS.DEMAND_DATA_RD_HIT + L2_RQSTS.RFO_HIT + L2_RQSTS.CODE_RD_HIT + L2_RQSTS.PF_HIT
  store_stlb_hits: {spec: "cpu/event=0x49,umask=0x10/", vendor: DTLB_STORE_MISSES.STLB_HIT}
  code_stlb_hits: {spec: "cpu/event=0x85,umask=0x10/", vendor: ITLB_MISSES.STLB_HIT}
  instruction_queue_full_cycles: {spec: "cpu/event=0x87,umask=0x04/", vendor: ILD_STALL.IQ_FULL}
  port2_ops: {spec: "cpu/event=0xa1,umask=0x0c/", vendor: UOPS_DISPATCHED_PORT.PORT_2}
  port3_ops: {spec: "cpu/event=0xa1,umask=0x30/", vendor: UOPS_DISPATCHED_PORT.PORT_3}
  port4_ops: {spec: "cpu/event=0xa1,umask=0x40/", vendor: UOPS_DISPATCHED_PORT.PORT_4}
  port5_ops: {spec: "cpu/event=0xa1,umask=0x80/", vendor: UOPS_DISPATCHED_PORT.PORT_5}
  load_l3_snoop_hits:
    spec: cpu/event=0xd2,umask=0x07/
    vendor: MEM_LOAD_UOPS_LLC_HIT_RETIRED.XSNP_MISS + MEM_LOAD_UOPS_LLC_HIT_RETIRED.XSNP_HIT +
      MEM_LOAD_UOPS_LLC_HIT_RETIRED.XSNP_HITM

terms:
  l2_misses: l2_accesses - l2_hits
