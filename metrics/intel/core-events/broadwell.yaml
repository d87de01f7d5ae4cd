events:
  divider_active_cycles: {spec: "cpu/event=0x14,umask=0x01/", vendor: ARITH.FPU_DIV_ACTIVE}
