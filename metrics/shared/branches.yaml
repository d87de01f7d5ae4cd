metrics:
  branch_accuracy:
    title: Br acc
    higher_is_better: true
    formula: 1 - branch_misses / branches
    unit: fraction
    about: The share of retired branches that were predicted correctly.
  branch_mpki:
    title: Br MPKI
    formula: 1000 * branch_misses / instructions
    unit: per_ki
    range: [0, 1000]
    about: Mispredicted branches in 1,000 instructions. Each one costs some 10 to 20 cycles.
  branch_share:
    title: Branches
    formula: branches / instructions
    unit: fraction
    about: The share of retired instructions that are branches.
  taken_share:
    title: Taken
    formula: taken_branches / branches
    unit: fraction
    about: The share of retired branches that were taken.

views:
  branches:
    title: Branch prediction
    about: How often branches are mispredicted.
    needs: [branch_mpki]
    metrics: [ipc, branch_accuracy, branch_mpki, branch_share, taken_share]
