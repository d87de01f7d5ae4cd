events:
  arb_read_occupancy:
    spec: uncore_arb/event=0x80,umask=0x02/
    vendor: UNC_ARB_TRK_OCCUPANCY.DATA_READ
  arb_read_requests: {spec: "uncore_arb/event=0x81,umask=0x02/", vendor: UNC_ARB_TRK_REQUESTS.DATA_READ}
  arb_write_occupancy: {spec: "uncore_arb/event=0x80,umask=0x20/", uncertain: true}
  arb_write_requests: {spec: "uncore_arb/event=0x81,umask=0x20/", vendor: UNC_ARB_TRK_REQUESTS.WRITES}
