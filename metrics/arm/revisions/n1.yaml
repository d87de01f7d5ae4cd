# N1 counts stalled cycles, but no slots and no floating-point operations.
events:
  ops_retired: none
  memory_stall_cycles: none

views:
  overview:
    title: Overview
    about: The core and its caches, and where it stalls.
    needs: [ipc]
    metrics: [busy, frequency, ipc, branch_mpki, l3_hitrate, l3_mpki, frontend_stalled, backend_stalled]
  topdown:
    title: Top-down
    about: Cycles that issue nothing, by the end of the pipeline that is at fault.
    needs: [backend_stalled]
    metrics: [ipc, frontend_stalled, backend_stalled]
