# `issue_N_cycles` are the cycles in which N or more micro-operations were renamed and issued.
metrics:
  issued_per_cycle:
    title: Issued/cyc
    higher_is_better: true
    formula: ops_issued / cycles
    range: [0, 16]
    about: Micro-operations renamed and sent to the back end in each running cycle, those later thrown away
      too. AMD calls this dispatch.
  issued_any_ops:
    title: Issuing
    formula: issue_1_cycles / cycles
    unit: fraction
    about: The share of cycles in which anything was issued.
  issued_1_op:
    title: 1 op
    formula: (issue_1_cycles - issue_2_cycles) / cycles
    unit: fraction
    about: The share of cycles in which the thread issued exactly one operation.
  issued_2_ops:
    title: 2 ops
    formula: (issue_2_cycles - issue_3_cycles) / cycles
    unit: fraction
    about: The share of cycles in which the thread issued exactly two operations.
  issued_3_ops:
    title: 3 ops
    formula: (issue_3_cycles - issue_4_cycles) / cycles
    unit: fraction
    about: The share of cycles in which the thread issued exactly three operations.
  issued_4_ops:
    title: 4+ ops
    formula: issue_4_cycles / cycles
    unit: fraction
    about: The share of cycles in which the thread issued four or more operations.

views:
  issue:
    title: Issue widths
    about: Cycles by how many operations were renamed and issued.
    needs: [issued_1_op]
    metrics: [ipc, issued_per_cycle, issued_any_ops, issued_1_op, issued_2_ops, issued_3_ops,
              issued_4_ops]
