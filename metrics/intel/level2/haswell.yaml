# Haswell counts executed operations only for the whole core, so each thread is given half.
events:
  core_execute_1_cycles: {spec: "cpu/event=0xb1,umask=0x02,cmask=1/", vendor: UOPS_EXECUTED.CORE, narrowed: true}
  core_execute_2_cycles: {spec: "cpu/event=0xb1,umask=0x02,cmask=2/", vendor: UOPS_EXECUTED.CORE, narrowed: true}
  core_execute_3_cycles: {spec: "cpu/event=0xb1,umask=0x02,cmask=3/", vendor: UOPS_EXECUTED.CORE, narrowed: true}

terms:
  load_wait_cycles: load_stall_cycles
  core_few_ops_cycles: core_execute_1_cycles - if(ipc > 1.8, core_execute_3_cycles, core_execute_2_cycles)
  few_ops_cycles: core_few_ops_cycles / if(smt, 2, 1)

demo:
  core_execute_1_cycles: cycles - execution_stall_cycles
  core_execute_2_cycles: 0.8 * core_execute_1_cycles
  core_execute_3_cycles: 0.6 * core_execute_1_cycles
