# The `os` unit is the scheduler's own accounting, in seconds. It needs no privilege.
events:
  busy_time: os/busy/
  user_time: os/user/
  kernel_time: os/kernel/
  system_time: kernel_time
  iowait_time: os/iowait/
  steal_time: os/steal/
  total_time: os/total/

metrics:
  busy:
    title: Busy
    formula: if(task, task_clock / 1e9 / seconds, busy_time / total_time)
    unit: fraction
    range: [0, 65536]
    about: The share of the time spent running code. For a process or cgroup, 100% is one CPU.
  user_share:
    title: User
    formula: user_time / total_time
    unit: fraction
    about: The share of the time spent in programs' own code.
  kernel_share:
    title: Kernel
    formula: kernel_time / total_time
    unit: fraction
    about: The share of the time spent in the kernel, interrupts included.
  iowait_share:
    title: I/O wait
    formula: iowait_time / total_time
    unit: fraction
    about: The share of the time spent idle while a task of this CPU waited for I/O.
  steal_share:
    title: Steal
    formula: steal_time / total_time
    unit: fraction
    about: The share of the time that the hypervisor gave to someone else.
  context_switch_rate:
    title: Switches/s
    formula: context_switches / seconds
    unit: per_second
    about: Context switches each second.
  migration_rate:
    title: Migr/s
    formula: cpu_migrations / seconds
    unit: per_second
    about: Tasks that moved to another CPU, each second.
  page_fault_rate:
    title: Faults/s
    formula: page_faults / seconds
    unit: per_second
    about: Page faults each second, minor and major.

views:
  system:
    title: System
    about: What the operating system counts. It needs no hardware counters.
    needs: [busy]
    metrics: [busy, user_share, kernel_share, iowait_share, steal_share, context_switch_rate,
              migration_rate, page_fault_rate]
