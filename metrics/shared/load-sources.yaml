# Retired loads by where their data came from. A miss is counted once a line: a load that finds
# its line already on the way is not one.
metrics:
  load_share:
    title: Loads
    formula: loads / instructions
    unit: fraction
    range: [0, 2]
    about: Retired loads as a share of instructions. One instruction can make several.
  loads_from_l1:
    title: From L1
    higher_is_better: true
    formula: 1 - load_l1_misses / loads
    unit: fraction
    about: The share of loads served by the L1, or by a line already on its way there.
  loads_from_l2:
    title: From L2
    formula: load_l2_hits / loads
    unit: fraction
    about: The share of loads that the L2 served.
  loads_from_l3:
    title: From L3
    formula: load_l3_hits / loads
    unit: fraction
    about: The share of loads that the L3 served.
  loads_from_memory:
    title: From memory
    formula: load_l3_misses / loads
    unit: fraction
    about: The share of loads that missed the L3, and went to DRAM or another socket.
  load_l1_mpki:
    title: Ld L1 MPKI
    formula: 1000 * load_l1_misses / instructions
    unit: per_ki
    about: Retired loads that missed the L1, in 1,000 instructions.
  load_l2_mpki:
    title: Ld L2 MPKI
    formula: 1000 * load_l2_misses / instructions
    unit: per_ki
    about: Retired loads that missed the L2, in 1,000 instructions.
  load_l3_mpki:
    title: Ld L3 MPKI
    formula: 1000 * load_l3_misses / instructions
    unit: per_ki
    about: Retired loads that missed the L3, in 1,000 instructions.
  load_l2_bandwidth:
    title: Ld L2 BW
    formula: line_bytes * load_l2_hits / seconds
    unit: bytes_per_second
    about: Lines that retired loads took from the L2. Prefetches are not in it.
  load_l3_bandwidth:
    title: Ld L3 BW
    formula: line_bytes * load_l3_hits / seconds
    unit: bytes_per_second
    about: Lines that retired loads took from the L3. Prefetches are not in it.
  load_memory_bandwidth:
    title: Ld memory BW
    formula: line_bytes * load_l3_misses / seconds
    unit: bytes_per_second
    about: Lines that retired loads took from beyond the L3. Prefetches are not in it.

views:
  load-sources:
    title: Load sources
    about: Which level served the loads that retired.
    needs: [loads_from_l2]
    metrics: [ipc, load_share, loads_from_l1, loads_from_l2, loads_from_l3, loads_from_memory]
  load-misses:
    title: Load misses
    about: Retired loads that missed each level, and the data that they moved.
    needs: [load_l1_mpki]
    metrics: [ipc, load_l1_mpki, load_l2_mpki, load_l3_mpki, load_l2_bandwidth, load_l3_bandwidth,
              load_memory_bandwidth]
