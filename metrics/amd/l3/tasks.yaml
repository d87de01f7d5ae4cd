# The L3's counters cannot tell tasks apart, but a core knows where each of its lines came from.
# A machine keeps the L3's own events, under a second name that has no fallback.
events:
  l3_unit_misses: l3_misses
  l3_unit_accesses: l3_accesses

fallbacks:
  l3_misses: ["if(task, lines_from_beyond_l3, l3_unit_misses)"]
  l3_hits: ["if(task, lines_from_l3, l3_unit_accesses - l3_unit_misses)"]
