# Intel's table for Haswell has no count of the operations that one thread executes.
events:
  ops_executed:
    spec: cpu/event=0xb1,umask=0x01/
    vendor: UOPS_EXECUTED.THREAD
    renamed: {UOPS_DISPATCHED.THREAD: [sandybridge, sandybridge-ep]}
  execute_1_cycles:
    spec: cpu/event=0xb1,umask=0x01,cmask=1/
    vendor: UOPS_EXECUTED.THREAD
    renamed: {UOPS_DISPATCHED.THREAD: [sandybridge, sandybridge-ep]}
    narrowed: true
  execute_2_cycles:
    spec: cpu/event=0xb1,umask=0x01,cmask=2/
    vendor: UOPS_EXECUTED.THREAD
    renamed: {UOPS_DISPATCHED.THREAD: [sandybridge, sandybridge-ep]}
    narrowed: true
  execute_3_cycles:
    spec: cpu/event=0xb1,umask=0x01,cmask=3/
    vendor: UOPS_EXECUTED.THREAD
    renamed: {UOPS_DISPATCHED.THREAD: [sandybridge, sandybridge-ep]}
    narrowed: true
  execute_4_cycles:
    spec: cpu/event=0xb1,umask=0x01,cmask=4/
    vendor: UOPS_EXECUTED.THREAD
    renamed: {UOPS_DISPATCHED.THREAD: [sandybridge, sandybridge-ep]}
    narrowed: true
