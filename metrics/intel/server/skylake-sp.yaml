# A stack has four parts. A home agent has one filter, so it cannot tell local reads from remote ones at once.
events:
  io_read_words:
    spec: uncore_iio/event=0x83,umask=0x04,ch_mask=0x0f,fc_mask=0x07/
    vendor: UNC_IIO_DATA_REQ_OF_CPU.MEM_READ.PART0
      + UNC_IIO_DATA_REQ_OF_CPU.MEM_READ.PART1
      + UNC_IIO_DATA_REQ_OF_CPU.MEM_READ.PART2
      + UNC_IIO_DATA_REQ_OF_CPU.MEM_READ.PART3
  io_write_words:
    spec: uncore_iio/event=0x83,umask=0x01,ch_mask=0x0f,fc_mask=0x07/
    vendor: UNC_IIO_DATA_REQ_OF_CPU.MEM_WRITE.PART0
      + UNC_IIO_DATA_REQ_OF_CPU.MEM_WRITE.PART1
      + UNC_IIO_DATA_REQ_OF_CPU.MEM_WRITE.PART2
      + UNC_IIO_DATA_REQ_OF_CPU.MEM_WRITE.PART3
  read_misses:
    spec: uncore_cha_all/event=0x35,umask=0x21,filter1=0x40433/
    vendor: UNC_CHA_TOR_INSERTS.IA_MISS_DRD
    narrowed: true
  read_miss_wait:
    spec: uncore_cha_all/event=0x36,umask=0x21,filter1=0x40433/
    vendor: UNC_CHA_TOR_OCCUPANCY.IA_MISS_DRD
    narrowed: true
  home_ticks: {spec: "uncore_cha_all/event=0x00/", vendor: UNC_CHA_CLOCKTICKS, narrowed: true}
