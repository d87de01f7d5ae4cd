metrics:
  load_l2_hitrate:
    title: Ld L2 hit
    higher_is_better: true
    formula: load_l2_hits / (load_l2_hits + load_l2_misses)
    unit: fraction
    about: The share of the retired loads that reached the L2 which found their line there.
  load_l3_hitrate:
    title: Ld L3 hit
    higher_is_better: true
    formula: load_l3_hits / (load_l3_hits + load_l3_misses)
    unit: fraction
    about: The share of the retired loads that reached the L3 which found their line there.

views:
  load-hitrates:
    title: Load hitrates
    about: How often each cache serves the retired loads that reach it.
    needs: [load_l2_hitrate]
    metrics: [ipc, loads_from_l1, load_l1_mpki, load_l2_hitrate, load_l2_mpki, load_l3_hitrate,
              load_l3_mpki]
