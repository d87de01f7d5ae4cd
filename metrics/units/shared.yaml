# The time-stamp counter, and the pair that gives the clock while running. Never written.
x86-clocks:
  pmu: msr
  scope: cpu
  readings:
    tsc: {register: 0x10}
    mperf: {register: 0xe7}
    aperf: {register: 0xe8}

# For CPUs that predate APERF and MPERF.
x86-tsc:
  pmu: msr
  scope: cpu
  readings:
    tsc: {register: 0x10}

# A core that only the kernel knows how to program. It is asked how many events fit a group.
kernel-core:
  pmu: cpu
  scope: cpu
