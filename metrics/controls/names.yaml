# Every control, in the order shown. `demo` is what --demo leaves of the IPC and the clock while it is off.
controls:
  l2-stream: {title: L2 stream prefetcher, prefetcher: true, demo: {ipc: 0.88}}
  l2-adjacent: {title: L2 adjacent-line prefetcher, prefetcher: true, demo: {ipc: 0.98}}
  l2-up-down: {title: L2 up/down prefetcher, prefetcher: true, demo: {ipc: 0.98}}
  l1d-next-line: {title: L1D next-line prefetcher, prefetcher: true, demo: {ipc: 0.94}}
  l1d-ip: {title: L1D stride prefetcher, prefetcher: true, demo: {ipc: 0.96}}
  l1d-stream: {title: L1D stream prefetcher, prefetcher: true, demo: {ipc: 0.94}}
  l1d-stride: {title: L1D stride prefetcher, prefetcher: true, demo: {ipc: 0.96}}
  l1d-region: {title: L1D region prefetcher, prefetcher: true, demo: {ipc: 0.99}}
  op-cache: {title: Op cache, demo: {ipc: 0.84}}
  boost:
    title: Clocks above base frequency
    overridden_by:
      - {file: sys/devices/system/cpu/intel_pstate/no_turbo, value: 1}
      - {file: sys/devices/system/cpu/cpufreq/boost, value: 0}
    demo: {clock: 0.8}
  cpu-name: {title: The name that CPUID reports}
