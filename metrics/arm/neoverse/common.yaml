# Every Neoverse core. Events that the kernel names are asked for by name, so that one which a
# hypervisor hides is refused, and not read as 0.
events:
  # The last level is the mesh's system cache. A core sees only its own reads there.
  l3_accesses: cpu/ll_cache_rd/
  l3_misses: cpu/ll_cache_miss_rd/

terms:
  # The scheduler keeps its times in ticks of 10 ms, so too little work gives no clock.
  sure_busy_time: if(busy_time >= 0.1, busy_time, 0)

metrics:
  frequency:
    formula: if(task, cycles / time(cycles), cycles / sure_busy_time)
    about: The mean clock while the CPU was running. For a CPU it is cycles over the scheduler's busy time,
      which is good to 10 ms, and must be at least 0.1 s.

views:
  overview:
    title: Overview
    about: The core and its caches, and where the issue slots go.
    needs: [ipc]
    metrics: [busy, frequency, ipc, branch_mpki, l3_hitrate, l3_mpki,
              frontend_bound, bad_speculation, backend_bound, retiring]
