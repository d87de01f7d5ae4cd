# Intel splits an Atom's back end into allocation limits and full resources, not core and memory.
metrics:
  resource_bound:
    title: Resources
    formula: (backend_slots - allocation_slots) / topdown_slots
    unit: fraction
    per_type: true
    parent: backend_bound
    threshold: resource_bound > 0.2
    about: Back-end slots that an E-core lost to a full queue or buffer, mostly while waiting for memory.

views:
  topdown2:
    title: Top-down, level 2
    about: Each top-down class, split in two.
    needs: [fetch_latency]
    metrics: [fetch_latency, fetch_bandwidth, branch_mispredicts, machine_clears, memory_bound,
              resource_bound, core_bound, heavy_operations, light_operations, retiring]
