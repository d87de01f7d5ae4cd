# From Broadwell on, Intel lists only the snoops between cores.
events:
  snoop_hits:
    spec: uncore_cbox/event=0x22,umask=0xec/
    vendor: UNC_CBO_XSNP_RESPONSE.HIT_EXTERNAL + UNC_CBO_XSNP_RESPONSE.HIT_EVICTION +
      UNC_CBO_XSNP_RESPONSE.HITM_XCORE
  snoop_responses: {spec: "uncore_cbox/event=0x22,umask=0xff/", uncertain: true}
  snoop_invalidations: {spec: "uncore_cbox/event=0x22,umask=0xf2/", uncertain: true}
  arb_coherent_occupancy:
    spec: uncore_arb/event=0x83,umask=0x01/
    vendor: UNC_ARB_COH_TRK_OCCUPANCY.ALL
  arb_coherent_requests:
    spec: uncore_arb/event=0x84,umask=0x01/
    vendor: UNC_ARB_COH_TRK_REQUESTS.ALL
