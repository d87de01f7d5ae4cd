verdicts:
  idle: {metric: busy, below: 0.05}

  # The top-down classes. The largest opens the sentence.
  frontend:
    metric: frontend_bound
    work: &work [cycles, busy]
    says: Front-end bound, {frontend_bound}
    next: [topdown2, fetch, l1, tlb]
    clues:
      - &mispredicting-code
        metric: branch_mpki
        above: 5
        at: function
        says: "`{row}` has {share} of the mispredicts"
      - {metric: frontend_bound, above: 0, at: function, says: "`{row}` has {share} of the front-end stalls"}
      - &mispredicts
        metric: branch_mpki
        above: 5
        says: "{row} mispredicts {branch_mpki} branches in 1,000 instructions"
        next: [branches]
  speculation:
    metric: bad_speculation
    work: *work
    says: Bad speculation, {bad_speculation}
    next: [branches]
    clues: [*mispredicting-code, *mispredicts]
  backend:
    metric: backend_bound
    work: *work
    says: Back-end bound, {backend_bound}
    next: [topdown2, l2, memory]
    clues:
      - &l3-missing-code
        metric: l3_mpki
        above: 3
        at: function
        says: "`{row}` has {share} of the L3 misses"
      - {metric: backend_bound, above: 0, at: function, says: "`{row}` has {share} of the back-end stalls"}
      - &l3-misses
        metric: l3_mpki
        above: 3
        at: l3
        says: "{row} misses {rest l3_hitrate} of its accesses"
        next: [memory, l3]
  retiring:
    metric: retiring
    work: *work
    says: Retiring, {retiring}
    next: [flops, topdown]
    clues:
      - {metric: ipc, above: 0, at: machine, says: "the pipeline is doing useful work, at IPC {ipc}"}
  sharing:
    metric: smt_contention
    work: *work
    says: SMT contention, {smt_contention}
    next: [topdown]

  # Where there is no top-down: the one furthest past its threshold.
  memory:
    metric: l3_mpki
    above: 3
    says: Memory heavy, {l3_mpki} L3 misses in 1,000 instructions
    otherwise: Not memory heavy, {l3_mpki} L3 misses in 1,000 instructions
    next: [memory, l3]
    clues: [*l3-missing-code, *l3-misses]
  cache:
    metric: llc_mpki
    above: 5
    says: Cache heavy, {llc_mpki} misses in 1,000 instructions
    next: [l2, l1]
    clues:
      - {metric: llc_mpki, above: 0, at: function, says: "`{row}` has {share} of the cache misses"}
  branchy:
    metric: branch_mpki
    above: 5
    says: Branch heavy, {branch_mpki} mispredicts in 1,000 instructions
    next: [branches]
    clues: [*mispredicting-code]
