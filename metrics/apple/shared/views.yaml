metrics:
  frequency:
    formula: all_cycles / if(task, time(all_cycles), busy_time)
  ipc:
    formula: instructions / cycles
    about: Instructions retired in each cycle that the CPU was running, both in user mode.
  all_ipc:
    title: IPC, all
    higher_is_better: true
    formula: all_instructions / all_cycles
    range: [0, 16]
    about: Instructions retired in each cycle that the CPU was running, in programs and the kernel.
  map_stalled:
    title: Map stall
    formula: map_stall_cycles / cycles
    unit: fraction
    about: The share of cycles in which the stage that renames registers was stalled, for any reason.
  map_dispatch_stalled:
    title: By dispatch
    formula: map_dispatch_stall_cycles / cycles
    unit: fraction
    about: The share of cycles in which renaming was stalled because dispatch could take no more.
  map_rewinding:
    title: Rewinding
    formula: map_rewind_cycles / cycles
    unit: fraction
    about: The share of cycles in which renaming was undoing the work of a flushed path.

views:
  overview:
    title: Overview
    about: The core and its first-level caches.
    needs: [ipc]
    metrics: [busy, frequency, all_ipc, ipc, branch_mpki, l1d_mpki, l1i_mpki]
  stalls:
    title: Stalls
    about: Cycles in which no operation was renamed, and why.
    needs: [map_stalled]
    metrics: [ipc, map_stalled, map_dispatch_stalled, map_rewinding]
