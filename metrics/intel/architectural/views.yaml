# On a CPU that we do not know, the last-level cache may be an L2.
views:
  overview:
    title: Overview
    about: What the architectural events can tell.
    needs: [ipc]
    metrics: [busy, frequency, ipc, branch_mpki, llc_hitrate, llc_mpki, package_power]
