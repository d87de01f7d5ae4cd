# The `os` unit is the scheduler's own accounting, in seconds. It needs no privilege.
events:
  busy_time: os/busy/
  user_time: os/user/
  kernel_time: os/kernel/
  system_time: kernel_time
  iowait_time: os/iowait/
  steal_time: os/steal/
  total_time: os/total/
  run_queue_time: runqueue/wait/
  cpu_stall_time: pressure/cpu_some/
  memory_stall_time: pressure/memory_some/
  io_stall_time: pressure/io_some/
  throttled_time: quota/throttled/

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
  major_fault_rate:
    title: Major/s
    formula: major_faults / seconds
    unit: per_second
    about: Page faults that had to wait for a disk or for swap, each second.
  run_queue_wait:
    title: Run queue
    formula: if(task, run_queue_time / seconds, run_queue_time / time(run_queue_time))
    unit: fraction
    range: [0, 1.0e+6]
    about: The time that threads were ready to run and waited for a CPU. 100% is one thread that waits all
      the time, on each CPU or in a process. A wait is counted when it ends.
  cpu_pressure:
    title: CPU stall
    formula: cpu_stall_time / time(cpu_stall_time)
    unit: fraction
    range: &nearly-a-share [0, 1.1]
    about: The share of the time in which some task of the machine or cgroup waited for a CPU.
  memory_pressure:
    title: Mem stall
    formula: memory_stall_time / time(memory_stall_time)
    unit: fraction
    range: *nearly-a-share
    about: The share of the time in which some task of the machine or cgroup waited for memory to be
      reclaimed, swapped in or read again.
  io_pressure:
    title: I/O stall
    formula: io_stall_time / time(io_stall_time)
    unit: fraction
    range: *nearly-a-share
    about: The share of the time in which some task of the machine or cgroup waited for a disk.
  cpu_throttled:
    title: Throttled
    formula: throttled_time / seconds
    unit: fraction
    range: [0, 65536]
    about: The time that a CPU quota kept a cgroup from running. 100% is one CPU.

views:
  system:
    title: System
    about: What the operating system counts. It needs no hardware counters.
    needs: [busy]
    metrics: [busy, user_share, kernel_share, iowait_share, steal_share, context_switch_rate,
              migration_rate, page_fault_rate, major_fault_rate, run_queue_wait, cpu_throttled, cpu_pressure,
              memory_pressure, io_pressure]

# The first that passes is the verdict, so causes come before what follows from them.
verdicts:
  throttled:
    metric: cpu_throttled
    waiting: true
    above: 0.05
    says: "Throttled: a CPU quota holds {row} back {cpu_throttled} of the time"
  short_of_memory:
    metric: memory_pressure
    waiting: true
    above: 0.05
    says: "Waiting for memory: {row} stalls {memory_pressure} of the time"
  paging:
    metric: major_fault_rate
    waiting: true
    above: 100
    says: "Waiting for pages: {row} has {major_fault_rate} major faults a second"
  slow_disk:
    metric: io_pressure
    waiting: true
    above: 0.1
    says: "Waiting for I/O: {row} stalls {io_pressure} of the time"
  queued:
    metric: run_queue_wait
    waiting: true
    above: 0.25
    says: "Waiting for a CPU: {row} has a run-queue wait of {run_queue_wait}"
  short_of_cpus:
    metric: cpu_pressure
    waiting: true
    above: 0.25
    says: "Waiting for a CPU: {row} stalls {cpu_pressure} of the time"
