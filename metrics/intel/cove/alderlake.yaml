events:
  int_vectors_128: {spec: "cpu/event=0xe7,umask=0x13/", vendor: INT_VEC_RETIRED.128BIT}
  int_vectors_256: {spec: "cpu/event=0xe7,umask=0xac/", vendor: INT_VEC_RETIRED.256BIT}
  license_1_cycles: {spec: "cpu/event=0x28,umask=0x02/", vendor: CORE_POWER.LICENSE_1}
  license_2_cycles: {spec: "cpu/event=0x28,umask=0x04/", vendor: CORE_POWER.LICENSE_2}
  license_3_cycles: {spec: "cpu/event=0x28,umask=0x08/", vendor: CORE_POWER.LICENSE_3}
  c01_cycles: {spec: "cpu/event=0xec,umask=0x10/", vendor: CPU_CLK_UNHALTED.C01}
  c02_cycles: {spec: "cpu/event=0xec,umask=0x20/", vendor: CPU_CLK_UNHALTED.C02}
  pause_cycles: {spec: "cpu/event=0xec,umask=0x40/", vendor: CPU_CLK_UNHALTED.PAUSE}
  # These two tick with the crystal. The second is split between the threads that are running.
  alone_ticks: {spec: "cpu/event=0x3c,umask=0x02/", vendor: CPU_CLK_UNHALTED.ONE_THREAD_ACTIVE}
  distributed_ticks: {spec: "cpu/event=0x3c,umask=0x08/", vendor: CPU_CLK_UNHALTED.REF_DISTRIBUTED}

metrics:
  int_128_share:
    title: Int 128
    formula: int_vectors_128 / instructions
    unit: fraction
    about: The share of instructions that are integer additions or dot products on 128-bit vectors.
  int_256_share:
    title: Int 256
    formula: int_vectors_256 / instructions
    unit: fraction
    about: The share of instructions that are integer additions, multiplies or dot products on 256-bit
      vectors.
  fp32_scalar_share:
    title: FP32 scalar
    formula: fp32_scalar / instructions
    unit: fraction
    range: [0, 2]
    about: Scalar single-precision arithmetic as a share of instructions. A fused multiply-add counts twice.
  fp32_128_share:
    title: FP32 128
    formula: fp32_128 / instructions
    unit: fraction
    range: [0, 2]
    about: 128-bit single-precision arithmetic as a share of instructions. A fused multiply-add counts
      twice.
  fp32_256_share:
    title: FP32 256
    formula: fp32_256 / instructions
    unit: fraction
    range: [0, 2]
    about: 256-bit single-precision arithmetic as a share of instructions. A fused multiply-add counts
      twice.
  fp64_scalar_share:
    title: FP64 scalar
    formula: fp64_scalar / instructions
    unit: fraction
    range: [0, 2]
    about: Scalar double-precision arithmetic as a share of instructions. A fused multiply-add counts twice.
  fp64_128_share:
    title: FP64 128
    formula: fp64_128 / instructions
    unit: fraction
    range: [0, 2]
    about: 128-bit double-precision arithmetic as a share of instructions. A fused multiply-add counts
      twice.
  fp64_256_share:
    title: FP64 256
    formula: fp64_256 / instructions
    unit: fraction
    range: [0, 2]
    about: 256-bit double-precision arithmetic as a share of instructions. A fused multiply-add counts
      twice.
  license_1:
    title: License 1
    formula: license_1_cycles / cycles
    unit: fraction
    about: The share of cycles at the first of three power licenses. Intel does not say what each allows.
  license_2:
    title: License 2
    formula: license_2_cycles / cycles
    unit: fraction
    about: The share of cycles at the second of three power licenses.
  license_3:
    title: License 3
    formula: license_3_cycles / cycles
    unit: fraction
    about: The share of cycles at the third of three power licenses.
  c01_share:
    title: C0.1
    formula: c01_cycles / cycles
    unit: fraction
    about: The share of cycles spent in the lighter wait state of TPAUSE and UMWAIT.
  c02_share:
    title: C0.2
    formula: c02_cycles / cycles
    unit: fraction
    about: The share of cycles spent in the deeper wait state of TPAUSE and UMWAIT.
  pause_share:
    title: Pause
    formula: pause_cycles / cycles
    unit: fraction
    about: The share of cycles spent in PAUSE, as spin locks do.
  one_thread_share:
    title: One thread
    formula: alone_ticks / distributed_ticks
    unit: fraction
    about: The share of the core's running time in which only one of its threads ran. Read it by core or
      above; a CPU's row sees only that thread's part.

views:
  p-vectors:
    title: P-core vector mix
    about: Arithmetic instructions by type and width.
    needs: [int_128_share]
    metrics: [ipc, int_128_share, int_256_share, fp32_scalar_share, fp32_128_share, fp32_256_share,
              fp64_scalar_share, fp64_128_share, fp64_256_share]
  p-states:
    title: P-core power states
    about: Power licenses, light waits and time with the core to one thread.
    needs: [pause_share]
    metrics: [ipc, license_1, license_2, license_3, c01_share, c02_share, pause_share, one_thread_share,
              package_power]

demo:
  int_vectors_128: 0.02 * instructions
  int_vectors_256: instructions * (0.005 + 0.04 * scene_fp)
  license_2_cycles: 0.6 * scene_fp * cycles
  license_3_cycles: 0.1 * scene_fp * cycles
  license_1_cycles: cycles - license_2_cycles - license_3_cycles
  c01_cycles: 0.001 * cycles
  c02_cycles: 0.002 * cycles
  pause_cycles: cycles * (0.002 + 0.03 * scene_frontend)
  alone_ticks: 38.4e6 * scene_load * (1 - scene_load)
  distributed_ticks: 38.4e6 * scene_load * (1 - scene_load / 2)
