events:
  instruction_queue_full_cycles: {spec: "cpu/event=0x87,umask=0x04/", vendor: ILD_STALL.IQ_FULL}
