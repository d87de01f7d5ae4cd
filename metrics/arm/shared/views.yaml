# Top-down needs a model's width and corrections for its errata, so only the Neoverse families have it.
# Only a task has a clock: whether cycles count while a core idles differs from model to model.
metrics:
  branch_accuracy:
    formula: 1 - retired_branch_misses / retired_branches
  branch_mpki:
    formula: 1000 * retired_branch_misses / instructions
  branch_share:
    formula: retired_branches / instructions
  speculative_accuracy:
    title: Spec acc
    higher_is_better: true
    formula: 1 - wrong_predictions / predicted_branches
    unit: fraction
    about: The share of executed branches that were predicted correctly, those on a wrong path too.
  frontend_stalled:
    title: Front stall
    formula: frontend_stall_cycles / cycles
    unit: fraction
    threshold: frontend_stalled > 0.15
    sample_with: [frontend_stall_cycles]
    about: The share of cycles that issued nothing because the front end had nothing to give.
  backend_stalled:
    title: Back stall
    formula: backend_stall_cycles / cycles
    unit: fraction
    threshold: backend_stalled > 0.2
    sample_with: [backend_stall_cycles]
    about: The share of cycles that issued nothing because the back end could take nothing.
  backend_memory_stalled:
    title: Memory stall
    formula: memory_stall_cycles / cycles
    unit: fraction
    parent: backend_stalled
    threshold: backend_memory_stalled > 0.2
    sample_with: [memory_stall_cycles]
    about: The share of cycles in which the back end stalled while a miss in the core's last cache was pending.

views:
  overview:
    title: Overview
    about: The core and its caches.
    needs: [ipc]
    metrics: [busy, frequency, cycle_rate, ipc, branch_mpki, l1d_mpki, l2_hitrate, l3_hitrate, l3_mpki]
  branches:
    title: Branch prediction
    about: How often branches are mispredicted.
    needs: [branch_mpki, speculative_accuracy]
    metrics: [ipc, branch_accuracy, branch_mpki, branch_share, speculative_accuracy]
  stalls:
    title: Stalls
    about: Cycles that issue nothing, by the end of the pipeline that is at fault.
    needs: [backend_stalled]
    metrics: [ipc, ops_per_cycle, frontend_stalled, backend_stalled, backend_memory_stalled]

# For cores that count stalled cycles, and no slots. The thresholds are the tree's.
verdicts:
  frontend-stalls:
    metric: frontend_stalled
    above: 0.15
    says: Front-end stalls in {frontend_stalled} of the cycles
    next: [l1, tlb]
  backend-stalls:
    metric: backend_stalled
    above: 0.2
    says: Back-end stalls in {backend_stalled} of the cycles
    next: [l2, l1]
