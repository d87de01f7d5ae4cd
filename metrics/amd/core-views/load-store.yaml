metrics:
  load_rate:
    title: Loads/s
    formula: loads_dispatched / seconds
    unit: per_second
    about: Operations that load, dispatched each second. Speculative ones count.
  memory_op_rate:
    title: Mem ops/s
    formula: l1d_accesses / seconds
    unit: per_second
    about: Loads and stores sent to the L1 data cache each second. Speculative ones count.
  forwarded_store_rate:
    title: Forwarded/s
    formula: forwarded_stores / seconds
    unit: per_second
    about: Loads each second that took their data straight from an earlier store.
  forward_conflict_rate:
    title: Conflict/s
    formula: forward_conflicts / seconds
    unit: per_second
    about: Loads each second that waited for an earlier store which could not forward to them, as when the two partly overlap.
  forward_no_line_rate:
    title: No line/s
    formula: forwards_without_line / seconds
    unit: per_second
    about: Loads each second that could not take a store's data because the line was not in the L1.
  forward_no_data_rate:
    title: No data/s
    formula: forwards_without_data / seconds
    unit: per_second
    about: Loads each second that matched a store whose data was not ready.
  misaligned_pki:
    title: Misalign/ki
    formula: 1000 * misaligned_accesses / instructions
    unit: per_ki
    about: Accesses that were split because of their alignment, in 1,000 instructions. Zen counts only loads.
  misaligned_stores_pki:
    title: Mis st/ki
    formula: 1000 * misaligned_stores / instructions
    unit: per_ki
    about: Stores that were split because of their alignment, in 1,000 instructions.
  l1d_lookup_rate:
    title: Lookups/s
    formula: l1d_lookups / seconds
    unit: per_second
    about: Look-ups in the L1 data cache each second. A wide or replayed access takes several.
  l1d_lookups_per_op:
    title: Lookups/op
    formula: l1d_lookups / l1d_accesses
    range: [0, 64]
    about: L1 data cache look-ups for each load or store dispatched.
  l1d_active:
    title: L1D active
    formula: l1d_active_cycles / cycles
    unit: fraction
    about: The share of cycles with at least one L1 data cache look-up.
  l1d_two_accesses:
    title: 2+ accesses
    formula: l1d_double_cycles / cycles
    unit: fraction
    about: The share of cycles with at least two L1 data cache look-ups.
  l1d_three_accesses:
    title: 3 accesses
    formula: l1d_triple_cycles / cycles
    unit: fraction
    about: The share of cycles with three L1 data cache look-ups.
  dtlb_hitrate:
    title: DTLB hit
    higher_is_better: true
    formula: 1 - dtlb_misses / l1d_accesses
    unit: fraction
    about: The share of loads and stores that the first-level TLB translated.

views:
  load-store:
    title: Loads and stores
    about: Store forwarding, its failures, and misaligned accesses.
    needs: [misaligned_pki]
    metrics: [ipc, load_rate, forwarded_store_rate, forward_conflict_rate, forward_no_line_rate,
              forward_no_data_rate, misaligned_pki, misaligned_stores_pki]
  l1d-activity:
    title: L1D activity
    about: How many of the L1 data cache's ports are in use.
    needs: [l1d_active]
    metrics: [ipc, memory_op_rate, l1d_lookup_rate, l1d_lookups_per_op, l1d_active, l1d_two_accesses,
              l1d_three_accesses]
  dtlb:
    title: Data TLB
    about: Both levels of the data TLB.
    needs: [dtlb_hitrate]
    metrics: [ipc, dtlb_hitrate, dtlb_mpki, l2_dtlb_hitrate, dtlb_walks_pki, coalesced_hit_rate,
              coalesced_miss_rate, tlb_flush_rate]

demo:
  loads_dispatched: 0.7 * l1d_accesses
  forwarded_stores: 0.08 * loads_dispatched
  forward_conflicts: 0.002 * loads_dispatched
  forwards_without_line: 0.01 * l1d_misses
  forwards_without_data: 0.005 * loads_dispatched
  misaligned_accesses: 0.004 * l1d_accesses
  misaligned_stores: 0.001 * l1d_accesses
  l1d_lookups: 1.1 * l1d_accesses
  l1d_active_cycles: 0.7 * l1d_accesses
  l1d_double_cycles: 0.3 * l1d_accesses
  l1d_triple_cycles: 0.1 * l1d_accesses
