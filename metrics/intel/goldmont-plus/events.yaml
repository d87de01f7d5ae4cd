# The L2 is the last cache.
events:
  loads: {spec: "cpu/event=0xd0,umask=0x81/", vendor: MEM_UOPS_RETIRED.ALL_LOADS}
  stores: {spec: "cpu/event=0xd0,umask=0x82/", vendor: MEM_UOPS_RETIRED.ALL_STORES}
  taken_branches: {spec: "cpu/event=0xc4,umask=0x80/", vendor: BR_INST_RETIRED.ALL_TAKEN_BRANCHES}
  ops_retired: {spec: "cpu/event=0xc2/", vendor: UOPS_RETIRED.ANY}
  ops_issued: {spec: "cpu/event=0x0e/", vendor: UOPS_ISSUED.ANY}
  issue_1_cycles: {spec: "cpu/event=0x0e,cmask=1/", vendor: UOPS_ISSUED.ANY, narrowed: true}
  issue_2_cycles: {spec: "cpu/event=0x0e,cmask=2/", vendor: UOPS_ISSUED.ANY, narrowed: true}
  issue_3_cycles: {spec: "cpu/event=0x0e,cmask=3/", vendor: UOPS_ISSUED.ANY, narrowed: true}
  issue_4_cycles: {spec: "cpu/event=0x0e,cmask=4/", vendor: UOPS_ISSUED.ANY, narrowed: true}
  l1i_accesses: {spec: "cpu/event=0x80,umask=0x03/", vendor: ICACHE.ACCESSES}
  l1i_misses: {spec: "cpu/event=0x80,umask=0x02/", vendor: ICACHE.MISSES}
  load_l1_misses: {spec: "cpu/event=0xd1,umask=0x08/", vendor: MEM_LOAD_UOPS_RETIRED.L1_MISS}
  load_l2_hits: {spec: "cpu/event=0xd1,umask=0x02/", vendor: MEM_LOAD_UOPS_RETIRED.L2_HIT}
  load_l2_misses: {spec: "cpu/event=0xd1,umask=0x10/", vendor: MEM_LOAD_UOPS_RETIRED.L2_MISS}
  l2_accesses: cache_references
  l2_misses: cache_misses
  frontend_slots: {spec: "cpu/event=0x9c/", vendor: UOPS_NOT_DELIVERED.ANY}
  recovery_slots: {spec: "cpu/event=0xca,umask=0x02/", vendor: ISSUE_SLOTS_NOT_CONSUMED.RECOVERY}

terms:
  # No event counts the L1D's fills, so its hitrate is that of loads.
  l1d_accesses: loads
  l1d_misses: load_l1_misses
  fetch_bytes: line_bytes
  topdown_slots: 4 * cycles
  retiring_slots: ops_retired
  bad_speculation_slots: ops_issued - ops_retired + recovery_slots
  backend_slots: topdown_slots - frontend_slots - ops_issued - recovery_slots

views:
  overview:
    title: Overview
    about: Core, L2 and power side by side, and where the issue slots go.
    needs: [ipc]
    metrics: [busy, frequency, ipc, branch_mpki, l2_hitrate, l2_mpki, package_power,
              frontend_bound, bad_speculation, backend_bound, retiring]

demo:
  cache_references: l2_accesses
  cache_misses: l2_misses
  lost_slots: 4 * cycles - ops_retired
  frontend_slots: lost_slots * lost_to_frontend
  recovery_slots: 0.4 * lost_slots * lost_to_speculation
  ops_issued: ops_retired + 0.6 * lost_slots * lost_to_speculation
  issue_1_cycles: ops_issued / 2.9
  issue_2_cycles: 0.8 * issue_1_cycles
  issue_3_cycles: 0.65 * issue_1_cycles
  issue_4_cycles: 0.45 * issue_1_cycles
