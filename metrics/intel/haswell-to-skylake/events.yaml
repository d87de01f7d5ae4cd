# Events from Haswell to Skylake.
events:
  l2_accesses: {spec: "cpu/event=0x24,umask=0xff/", vendor: L2_RQSTS.REFERENCES}
  l2_misses: {spec: "cpu/event=0x24,umask=0x3f/", vendor: L2_RQSTS.MISS}
  port2_ops: {spec: "cpu/event=0xa1,umask=0x04/", vendor: UOPS_DISPATCHED_PORT.PORT_2}
  port3_ops: {spec: "cpu/event=0xa1,umask=0x08/", vendor: UOPS_DISPATCHED_PORT.PORT_3}
  port4_ops: {spec: "cpu/event=0xa1,umask=0x10/", vendor: UOPS_DISPATCHED_PORT.PORT_4}
  port5_ops: {spec: "cpu/event=0xa1,umask=0x20/", vendor: UOPS_DISPATCHED_PORT.PORT_5}
  port6_ops: {spec: "cpu/event=0xa1,umask=0x40/", vendor: UOPS_DISPATCHED_PORT.PORT_6}
  port7_ops: {spec: "cpu/event=0xa1,umask=0x80/", vendor: UOPS_DISPATCHED_PORT.PORT_7}
  load_queue_full_cycles: {spec: "cpu/event=0xa2,umask=0x02/", uncertain: true}
  memory_scheduler_full_cycles: {spec: "cpu/event=0xa2,umask=0x40/", uncertain: true}
  int_registers_full_cycles: {spec: "cpu/event=0x5b,umask=0x04/", uncertain: true}
  fp_registers_full_cycles: {spec: "cpu/event=0x5b,umask=0x08/", uncertain: true}
  load_walks: {spec: "cpu/event=0x08,umask=0x01/", vendor: DTLB_LOAD_MISSES.MISS_CAUSES_A_WALK}
