views:
  overview:
    title: Overview
    about: What the kernel's generic events can tell.
    needs: [ipc]
    metrics: [busy, frequency, ipc, branch_mpki, llc_hitrate, llc_mpki, package_power]
events:
  package_energy: power/energy-pkg/
