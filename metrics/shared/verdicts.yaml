verdicts:
  idle: {metric: busy, below: 0.05}

  # The top-down classes. The largest opens the sentence. The way on is from a class to the tree, from
  # there to the view of a part, and from the L2 through the L3 to memory for as long as each misses much.
  frontend:
    metric: frontend_bound
    work: &work [cycles, busy]
    says: Front-end bound, {frontend_bound}
    next: [tree, fetch, l1, tlb]
    parts:
      - metric: fetch_latency
        says: Front-end bound, most of all by fetch latency, {fetch_latency}
        next: [fetch, l1, tlb]
        parts:
          - {metric: itlb_misses, next: [tlb]}
          - {metric: branch_resteers, next: [branches]}
      - metric: fetch_bandwidth
        says: Front-end bound, most of all by fetch bandwidth, {fetch_bandwidth}
        next: [op-cache, e-frontend, fetch]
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
        says: "{row} has {branch_mpki} mispredicts in 1,000 instructions"
        next: [branches]
  speculation:
    metric: bad_speculation
    work: *work
    says: Bad speculation, {bad_speculation}
    next: [branches]
    parts:
      - metric: branch_mispredicts
        says: Bad speculation, most of all by mispredicts, {branch_mispredicts}
        next: [branches]
      - metric: machine_clears
        says: Bad speculation, most of all by machine clears, {machine_clears}
        next: [e-speculation, locks]
    clues: [*mispredicting-code, *mispredicts]
  backend:
    metric: backend_bound
    work: *work
    says: Back-end bound, {backend_bound}
    next: [tree, l2, memory]
    parts:
      - metric: memory_bound
        says: Back-end bound, most of all by memory, {memory_bound}
        next: [l2, l1]
        # These are nodes of Intel's tables, without their `tma_`.
        parts:
          - {metric: l1_bound, next: [l1], parts: [{metric: dtlb_load, next: [tlb]}]}
          - {metric: l3_bound, next: [l3]}
          - {metric: dram_bound, next: [l3]}
          - {metric: l3_miss_bound, next: [l3]}
      - metric: resource_bound
        says: Back-end bound, most of all by full queues, {resource_bound}
        next: [e-backend, l2]
      - metric: core_bound
        says: Back-end bound, most of all by the core, {core_bound}
        next: [alu-ports, queue-stalls, flops, micro-ops]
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
        says: "{row} has an L3 miss rate of {rest l3_hitrate}"
        next: [memory, l3]
  retiring:
    metric: retiring
    work: *work
    says: Retiring, {retiring}
    next: [flops, micro-ops]
    parts:
      - metric: light_operations
        says: Retiring, most of all simple instructions, {light_operations}
        next: [flops, micro-ops]
      - metric: heavy_operations
        says: Retiring, most of all heavy operations, {heavy_operations}
        next: [micro-ops]
    clues:
      # Retiring can be the largest class while the tree names another, which is past its threshold.
      - {metric: frontend_bound, above: 0.3, at: machine, says: &front "the front end still loses {frontend_bound}", next: &fetching [tree, fetch, l1]}
      - {metric: bad_speculation, above: 0.3, at: machine, says: &wasted "bad speculation still loses {bad_speculation}", next: [branches]}
      - {metric: backend_bound, above: 0.2, at: machine, says: "the back end still loses {backend_bound}", next: [tree, l2]}
      - {metric: frontend_bound, above: 0.15, at: machine, says: *front, next: *fetching}
      - {metric: bad_speculation, above: 0.15, at: machine, says: *wasted, next: [branches]}
      - {metric: ipc, above: 0, at: machine, says: "the pipeline is doing useful work, at IPC {ipc}"}
  sharing:
    metric: smt_contention
    work: *work
    says: SMT contention, {smt_contention}

  # Where there is no top-down: the one furthest past its threshold.
  memory:
    metric: l3_mpki
    above: 3
    says: Memory heavy, {l3_mpki} L3 misses in 1,000 instructions
    otherwise: Not memory heavy, {l3_mpki} L3 misses in 1,000 instructions
    next: [memory, l3]
    then: [memory-stalls]
    clues: [*l3-missing-code, *l3-misses]
  l2:
    metric: l2_mpki
    above: 10
    says: L2 heavy, {l2_mpki} L2 misses in 1,000 instructions
    next: [l3, memory]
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
