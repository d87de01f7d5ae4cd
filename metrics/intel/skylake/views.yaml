# What Skylake adds: the cost of op cache misses, a wider decoder and two page walkers.
events:
  critical_op_cache_misses:
    spec: cpu/event=0xc6,umask=0x01,frontend=0x11/
    vendor: FRONTEND_RETIRED.DSB_MISS
  decoder_switches: {spec: "cpu/event=0xab,umask=0x01/", vendor: DSB2MITE_SWITCHES.COUNT}
  decoder_switch_cycles: {spec: "cpu/event=0xab,umask=0x02/", vendor: DSB2MITE_SWITCHES.PENALTY_CYCLES}
  decoder_5_cycles: {spec: "cpu/event=0x79,umask=0x04,cmask=5/", vendor: IDQ.MITE_UOPS, narrowed: true}
  offcore_33_cycles:
    spec: cpu/event=0x60,umask=0x08,cmask=33/
    vendor: OFFCORE_REQUESTS_OUTSTANDING.ALL_DATA_RD
    narrowed: true
  load_walk_1_cycles:
    spec: cpu/event=0x08,umask=0x10,cmask=1/
    vendor: DTLB_LOAD_MISSES.WALK_PENDING
    narrowed: true
  load_walk_2_cycles:
    spec: cpu/event=0x08,umask=0x10,cmask=2/
    vendor: DTLB_LOAD_MISSES.WALK_PENDING
    narrowed: true
  load_walk_3_cycles:
    spec: cpu/event=0x08,umask=0x10,cmask=3/
    vendor: DTLB_LOAD_MISSES.WALK_PENDING
    narrowed: true
  load_walk_4_cycles:
    spec: cpu/event=0x08,umask=0x10,cmask=4/
    vendor: DTLB_LOAD_MISSES.WALK_PENDING
    narrowed: true

metrics:
  critical_op_cache_mpki:
    title: Critical/ki
    formula: 1000 * critical_op_cache_misses / instructions
    unit: per_ki
    about: Instructions whose op cache miss left the back end waiting, in 1,000 instructions.
  decoder_switches_pki:
    title: Switches/ki
    formula: 1000 * decoder_switches / instructions
    unit: per_ki
    about: Switches from the op cache to the decoders in 1,000 instructions.
  decoder_switch_cost:
    title: Switch cost
    formula: decoder_switch_cycles / decoder_switches
    unit: cycles
    about: Cycles lost to each switch from the op cache to the decoders.
  decoder_switching:
    title: Switching
    formula: decoder_switch_cycles / cycles
    unit: fraction
    about: The share of cycles lost to switches from the op cache to the decoders.
  decoder_gave_5:
    title: Dec 5 ops
    formula: decoder_5_cycles / decoder_cycles
    unit: fraction
    about: Of the cycles in which the decoders gave micro-operations, the share with five.
  offcore_pending_33:
    title: 33+ reads
    formula: offcore_33_cycles / cycles
    unit: fraction
    about: The share of cycles with 33 or more data reads in flight beyond the L2.
  load_walks_pending_1:
    title: 1 walk
    formula: (load_walk_1_cycles - load_walk_2_cycles) / cycles
    unit: fraction
    about: The share of cycles in which loads had exactly one walk pending.
  load_walks_pending_2:
    title: 2 walks
    formula: (load_walk_2_cycles - load_walk_3_cycles) / cycles
    unit: fraction
    about: The share of cycles in which loads had exactly two walks pending.
  load_walks_pending_3:
    title: 3 walks
    formula: (load_walk_3_cycles - load_walk_4_cycles) / cycles
    unit: fraction
    about: The share of cycles in which loads had exactly three walks pending.
  load_walks_pending_4:
    title: 4+ walks
    formula: load_walk_4_cycles / cycles
    unit: fraction
    about: The share of cycles in which loads had four or more walks pending.

views:
  op-cache-misses:
    title: Op cache misses
    about: What it costs to fall back on the decoders.
    needs: [decoder_switch_cost]
    metrics: [ipc, op_cache_hitrate, critical_op_cache_mpki, decoder_switches_pki,
              decoder_switch_cost, decoder_switching]
  walk-overlap:
    title: Overlapping page walks
    about: Cycles by how many page walks for loads were pending.
    needs: [load_walks_pending_1]
    metrics: [ipc, load_walks_pki, load_walks_pending_1, load_walks_pending_2, load_walks_pending_3,
              load_walks_pending_4]

demo:
  decoder_switches: decoder_ops / 40
  decoder_switch_cycles: 1.8 * decoder_switches
  critical_op_cache_misses: 0.6 * decoder_switches
  decoder_5_cycles: 0.1 * decoder_4_cycles
  offcore_33_cycles: 0.01 * offcore_16_cycles
  load_walk_1_cycles: 0.8 * load_walk_occupancy
  load_walk_2_cycles: 0.2 * load_walk_occupancy
  load_walk_3_cycles: 0
  load_walk_4_cycles: 0
