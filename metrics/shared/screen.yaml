default_view: {usual: overview, without_counters: system}

screen:
  # The views that most CPUs have.
  tabs: [overview, topdown, branches, l2, l3, memory, tlb, flops, power, system, tree, neighbours]
  headlines: [ipc, l3_hitrate]
  bar:
    - {metric: retiring, label: retiring}
    - {metric: frontend_bound, label: front end}
    - {metric: bad_speculation, label: bad spec}
    - {metric: backend_bound, label: back end}
    - {metric: smt_contention, label: SMT, optional: true}
  bar_view: topdown
