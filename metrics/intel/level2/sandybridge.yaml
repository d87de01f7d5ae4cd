terms:
  load_wait_cycles: l1d_miss_stall_cycles
  few_ops_cycles: execute_1_cycles - if(ipc > 1.8, execute_3_cycles, execute_2_cycles)
