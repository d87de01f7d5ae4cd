# Linux's resctrl counts these for groups of threads. Occupancy is a level, so its count is bytes times seconds.
events:
  l3_byte_seconds: resctrl_l3/llc_occupancy/
  memory_bytes: resctrl_mbm/mbm_total_bytes/
  local_memory_bytes: resctrl_mbm/mbm_local_bytes/

metrics:
  memory_traffic:
    title: Mem traffic
    formula: memory_bytes / seconds
    unit: bytes_per_second
    about: The data that moves between the L3 and memory for a cgroup or process, prefetches included.
  local_memory_traffic:
    title: Local traffic
    formula: local_memory_bytes / seconds
    unit: bytes_per_second
    about: The part of a cgroup's or process's memory traffic that stays in its own NUMA node.
  l3_occupancy:
    title: L3 held
    formula: l3_byte_seconds / seconds
    unit: bytes
    about: The lines that a cgroup or process holds in all L3s together. It has only those filled since pmctop
      began to follow it, so it starts low.

views:
  neighbours:
    title: Neighbours
    about: Which container fills the L3 and takes the memory's bandwidth, and how the others fare.
    by: cgroup
    metrics: [memory_traffic, l3_occupancy, l3_miss_bandwidth, busy, ipc, l3_mpki]

# The first of these that has something to say is the verdict.
verdicts:
  noisy_traffic: &traffic
    view: neighbours
    metric: memory_traffic
    above: 5.0e+8
    lead: 2
    says: "Noisy neighbour: {row} has {share} of the memory traffic, {memory_traffic}"
  noisy_occupancy:
    view: neighbours
    metric: l3_occupancy
    above: 8.0e+6
    lead: 2
    says: "Noisy neighbour: {row} holds {l3_occupancy} of the L3, {share} of what all rows hold"
  no_noisy_traffic:
    <<: *traffic
    otherwise: "No neighbour stands out: {row} leads with {share} of the memory traffic, {memory_traffic}"
  # Without resctrl.
  noisy_misses:
    view: neighbours
    metric: l3_miss_bandwidth
    above: 5.0e+8
    lead: 2
    says: "Noisy neighbour: {row} has {share} of the L3 misses, {l3_miss_bandwidth}"
    otherwise: "No neighbour stands out: {row} leads with {share} of the L3 misses, {l3_miss_bandwidth}"
