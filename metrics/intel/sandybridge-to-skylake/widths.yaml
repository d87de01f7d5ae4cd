# How many operations pass issue, execution and retirement in a cycle, for each thread.
events:
  issue_1_cycles: {spec: "cpu/event=0x0e,umask=0x01,cmask=1/", vendor: UOPS_ISSUED.ANY, narrowed: true}
  issue_2_cycles: {spec: "cpu/event=0x0e,umask=0x01,cmask=2/", vendor: UOPS_ISSUED.ANY, narrowed: true}
  issue_3_cycles: {spec: "cpu/event=0x0e,umask=0x01,cmask=3/", vendor: UOPS_ISSUED.ANY, narrowed: true}
  issue_4_cycles: {spec: "cpu/event=0x0e,umask=0x01,cmask=4/", vendor: UOPS_ISSUED.ANY, narrowed: true}
  retire_1_cycles:
    spec: cpu/event=0xc2,umask=0x02,cmask=1/
    vendor: UOPS_RETIRED.RETIRE_SLOTS
    narrowed: true
  retire_2_cycles:
    spec: cpu/event=0xc2,umask=0x02,cmask=2/
    vendor: UOPS_RETIRED.RETIRE_SLOTS
    narrowed: true
  retire_3_cycles:
    spec: cpu/event=0xc2,umask=0x02,cmask=3/
    vendor: UOPS_RETIRED.RETIRE_SLOTS
    narrowed: true
  retire_4_cycles:
    spec: cpu/event=0xc2,umask=0x02,cmask=4/
    vendor: UOPS_RETIRED.RETIRE_SLOTS
    narrowed: true
  retire_1_instruction_cycles: {spec: "cpu/event=0xc0,cmask=1/", vendor: INST_RETIRED.ANY_P, narrowed: true}
  retire_2_instruction_cycles: {spec: "cpu/event=0xc0,cmask=2/", vendor: INST_RETIRED.ANY_P, narrowed: true}
  retire_3_instruction_cycles: {spec: "cpu/event=0xc0,cmask=3/", vendor: INST_RETIRED.ANY_P, narrowed: true}
  retire_4_instruction_cycles: {spec: "cpu/event=0xc0,cmask=4/", vendor: INST_RETIRED.ANY_P, narrowed: true}

terms:
  retire_5_cycles: 0      # a thread has four slots

metrics:
  executed_per_cycle:
    title: Exec/cyc
    higher_is_better: true
    formula: ops_executed / cycles
    range: [0, 16]
    about: Operations sent to the execution ports in each running cycle.
  executed_0_ops:
    title: None
    formula: 1 - execute_1_cycles / cycles
    unit: fraction
    about: The share of cycles in which the thread began no operation.
  executed_1_op:
    title: 1 op
    formula: (execute_1_cycles - execute_2_cycles) / cycles
    unit: fraction
    about: The share of cycles in which the thread began exactly one operation.
  executed_2_ops:
    title: 2 ops
    formula: (execute_2_cycles - execute_3_cycles) / cycles
    unit: fraction
    about: The share of cycles in which the thread began exactly two operations.
  executed_3_ops:
    title: 3 ops
    formula: (execute_3_cycles - execute_4_cycles) / cycles
    unit: fraction
    about: The share of cycles in which the thread began exactly three operations.
  executed_4_ops:
    title: 4+ ops
    formula: execute_4_cycles / cycles
    unit: fraction
    about: The share of cycles in which the thread began four or more operations.

views:
  execution:
    title: Execution widths
    about: Cycles by how many operations began to execute.
    needs: [executed_1_op]
    metrics: [ipc, executed_per_cycle, executed_0_ops, executed_1_op, executed_2_ops,
              executed_3_ops, executed_4_ops]
  retire-slots:
    title: Retirement slots
    about: Cycles by how many operations retired.
    needs: [retired_1_op]
    metrics: [ipc, ops_per_cycle, ops_per_instruction, retired_any_ops, retired_1_op, retired_2_ops,
              retired_3_ops, retired_4_ops]

demo:
  ops_executed: 1.05 * ops_issued
  issue_1_cycles: ops_issued / 2.9
  issue_2_cycles: 0.85 * issue_1_cycles
  issue_3_cycles: 0.6 * issue_1_cycles
  issue_4_cycles: 0.45 * issue_1_cycles
  execute_1_cycles: ops_executed / 2.9
  execute_2_cycles: 0.85 * execute_1_cycles
  execute_3_cycles: 0.6 * execute_1_cycles
  execute_4_cycles: 0.45 * execute_1_cycles
  retire_1_cycles: ops_retired / 2.9
  retire_2_cycles: 0.85 * retire_1_cycles
  retire_3_cycles: 0.6 * retire_1_cycles
  retire_4_cycles: 0.45 * retire_1_cycles
