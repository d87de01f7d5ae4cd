events:
  local_dram_fills:
    spec: cpu/event=0xb7,umask=0x01,offcore_rsp=0x784000001/
    vendor: OCR.DEMAND_DATA_RD.LOCAL_DRAM
  remote_dram_fills:
    spec: cpu/event=0xb7,umask=0x01,offcore_rsp=0x730000001/
    vendor: OCR.DEMAND_DATA_RD.REMOTE_DRAM
