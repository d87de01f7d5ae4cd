# A family gives each class in issue slots, by its vendor's method. The thresholds are Intel's, and the
# same serve the other vendors, who publish none.
metrics:
  frontend_bound:
    title: Front end
    formula: frontend_slots / topdown_slots
    unit: fraction
    per_type: true
    threshold: frontend_bound > 0.15
    sample_with: [l1i_misses]
    about: Issue slots left empty because fetch and decode delivered nothing.
  bad_speculation:
    title: Bad spec
    formula: bad_speculation_slots / topdown_slots
    unit: fraction
    per_type: true
    threshold: bad_speculation > 0.15
    sample_with: [branch_misses]
    about: Issue slots lost to work that was thrown away, and to recovering from it.
  backend_bound:
    title: Back end
    formula: backend_slots / topdown_slots
    unit: fraction
    per_type: true
    threshold: backend_bound > 0.2
    sample_with: [cycles]
    about: Issue slots lost because memory or the execution units could take no more.
  retiring:
    title: Retiring
    higher_is_better: true
    formula: retiring_slots / topdown_slots
    unit: fraction
    per_type: true
    threshold: retiring > 0.7
    sample_with: [instructions]
    about: Issue slots that did work which was kept.
  smt_contention:
    title: SMT
    formula: smt_contention_slots / topdown_slots
    unit: fraction
    per_type: true
    threshold: smt_contention > 0.2
    sample_with: [cycles]
    about: Issue slots that went to the core's other thread.
  fetch_latency:
    title: Fetch lat
    formula: fetch_latency_slots / topdown_slots
    unit: fraction
    per_type: true
    parent: frontend_bound
    threshold: fetch_latency > 0.1 and frontend_bound > 0.15
    about: "Front-end slots lost in cycles when nothing arrived: cache and TLB misses, resteers."
  fetch_bandwidth:
    title: Fetch BW
    formula: (frontend_slots - fetch_latency_slots) / topdown_slots
    unit: fraction
    per_type: true
    parent: frontend_bound
    threshold: fetch_bandwidth > 0.2
    sample_with: [cycles]
    about: Front-end slots lost in cycles when too little arrived.
  branch_mispredicts:
    title: Mispredict
    formula: mispredict_slots / topdown_slots
    unit: fraction
    per_type: true
    parent: bad_speculation
    threshold: branch_mispredicts > 0.1 and bad_speculation > 0.15
    about: Slots lost to mispredicted branches.
  machine_clears:
    title: Clears
    formula: (bad_speculation_slots - mispredict_slots) / topdown_slots
    unit: fraction
    per_type: true
    parent: bad_speculation
    threshold: machine_clears > 0.1 and bad_speculation > 0.15
    sample_with: [pipeline_restarts, clears, cycles]
    about: Slots lost to pipeline flushes other than branches, such as memory ordering.
  memory_bound:
    title: Memory
    formula: memory_bound_slots / topdown_slots
    unit: fraction
    per_type: true
    parent: backend_bound
    threshold: memory_bound > 0.2
    sample_with: [load_l2_misses, l2_misses, cache_misses]
    about: Back-end slots lost waiting for loads and stores.
  core_bound:
    title: Core
    formula: (backend_slots - memory_bound_slots) / topdown_slots
    unit: fraction
    per_type: true
    parent: backend_bound
    threshold: core_bound > 0.1 and backend_bound > 0.2
    about: Back-end slots lost to busy execution units and long dependency chains.
  heavy_operations:
    title: Heavy ops
    formula: heavy_slots / topdown_slots
    unit: fraction
    per_type: true
    parent: retiring
    threshold: heavy_operations > 0.1
    about: Slots that retired microcode or instructions of several operations.
  light_operations:
    title: Light ops
    formula: (retiring_slots - heavy_slots) / topdown_slots
    unit: fraction
    per_type: true
    parent: retiring
    threshold: light_operations > 0.6
    about: Slots that retired simple instructions.

views:
  tree:
    title: Top-down tree
    about: Follows the bottleneck down the top-down tree, as deep as this CPU's tables go.
    roots:
      - [tma_frontend_bound, tma_bad_speculation, tma_backend_bound, tma_retiring]
      - [frontend_bound, bad_speculation, backend_bound, retiring, smt_contention]
      - [frontend_stalled, backend_stalled]
    metrics: [busy, ipc]
    needs: [fetch_latency]
    instead: [topdown, dispatch, stalls]
  topdown:
    title: Top-down
    about: Where the pipeline's issue slots go.
    needs: [backend_bound]
    instead: [dispatch, stalls]
    metrics: [ipc, frontend_bound, bad_speculation, backend_bound, retiring, smt_contention]
  topdown2:
    title: Top-down, level 2
    about: Each top-down class, split in two.
    needs: [memory_bound]
    instead: [topdown, dispatch, stalls]
    metrics: [fetch_latency, fetch_bandwidth, branch_mispredicts, machine_clears, memory_bound,
              core_bound, heavy_operations, light_operations, smt_contention]
