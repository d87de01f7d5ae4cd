events:
  # Intel's table names only the sum of these two.
  invalidate_ring_even_cycles: {spec: "uncore_cbox/event=0x1e,umask=0x05/", uncertain: true}
  invalidate_ring_odd_cycles: {spec: "uncore_cbox/event=0x1e,umask=0x0a/", uncertain: true}
  ring_bounces:
    spec: uncore_cbox/event=0x05,umask=0x0e/
    vendor: UNC_C_RING_BOUNCES.AK_CORE + UNC_C_RING_BOUNCES.BL_CORE + UNC_C_RING_BOUNCES.IV_CORE

metrics:
  invalidate_ring_even:
    title: Inval even
    formula: invalidate_ring_even_cycles / slice_ticks
    unit: fraction
    about: The share of cycles in which the invalidate ring was in use at a stop, with even polarity.
  invalidate_ring_odd:
    title: Inval odd
    formula: invalidate_ring_odd_cycles / slice_ticks
    unit: fraction
    about: The share of cycles in which the invalidate ring was in use at a stop, with odd polarity.
  ring_bounce_rate:
    title: Bounces/s
    formula: ring_bounces / seconds
    unit: per_second
    about: Answers that a core could not take and that went round the ring again, each second.

views:
  invalidate-ring:
    title: Invalidate ring
    about: How full the ring that carries snoops to the cores is, beside the L3's writebacks.
    needs: [invalidate_ring_even]
    metrics: [slice_frequency, slice_writeback_bandwidth, invalidate_ring_even, invalidate_ring_odd]

demo:
  invalidate_ring_even_cycles: 0.06 * ring_cycles
  invalidate_ring_odd_cycles: 0.05 * ring_cycles
  ring_bounces: 0.001 * l3_accesses
