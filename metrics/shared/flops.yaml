# A fused multiply-add is two operations, and each lane of a vector is one.
terms:
  fp_operations: fp32_operations + fp64_operations

metrics:
  flops:
    title: FLOP/s
    higher_is_better: true
    formula: fp_operations / seconds
    unit: per_second
    about: Floating-point operations each second, at one a vector lane and two a fused multiply-add. Most
      CPUs leave out x87, half-precision and matrix instructions.
  flops_per_cycle:
    title: FLOP/cyc
    higher_is_better: true
    formula: fp_operations / cycles
    range: [0, 256]
    about: Floating-point operations in each running cycle.
  fp32_flops:
    title: FP32/s
    higher_is_better: true
    formula: fp32_operations / seconds
    unit: per_second
    about: Single-precision operations each second.
  fp64_flops:
    title: FP64/s
    higher_is_better: true
    formula: fp64_operations / seconds
    unit: per_second
    about: Double-precision operations each second.

views:
  flops:
    title: Floating point
    about: Floating-point work done.
    needs: [flops]
    metrics: [ipc, flops, flops_per_cycle, fp32_flops, fp64_flops]
