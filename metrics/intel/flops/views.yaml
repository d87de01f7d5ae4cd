# Floating-point work by vector width. Haswell has no events for it.
metrics:
  fp32_scalar_flops:
    title: Scalar/s
    higher_is_better: true
    formula: fp32_scalar / seconds
    unit: per_second
    about: Single-precision operations each second in scalar instructions.
  fp32_128_flops:
    title: "128-bit/s"
    higher_is_better: true
    formula: 4 * fp32_128 / seconds
    unit: per_second
    about: Single-precision operations each second in 128-bit vectors.
  fp32_256_flops:
    title: "256-bit/s"
    higher_is_better: true
    formula: 8 * fp32_256 / seconds
    unit: per_second
    about: Single-precision operations each second in 256-bit vectors.
  fp32_per_cycle:
    title: FP32/cyc
    higher_is_better: true
    formula: fp32_operations / cycles
    range: [0, 128]
    about: Single-precision operations in each running cycle.
  fp32_share:
    title: FP32 instr
    formula: fp32_instructions / instructions
    unit: fraction
    range: [0, 2]
    about: Single-precision arithmetic as a share of instructions. A fused multiply-add counts twice.
  fp64_scalar_flops:
    title: Scalar/s
    higher_is_better: true
    formula: fp64_scalar / seconds
    unit: per_second
    about: Double-precision operations each second in scalar instructions.
  fp64_128_flops:
    title: "128-bit/s"
    higher_is_better: true
    formula: 2 * fp64_128 / seconds
    unit: per_second
    about: Double-precision operations each second in 128-bit vectors.
  fp64_256_flops:
    title: "256-bit/s"
    higher_is_better: true
    formula: 4 * fp64_256 / seconds
    unit: per_second
    about: Double-precision operations each second in 256-bit vectors.
  fp64_per_cycle:
    title: FP64/cyc
    higher_is_better: true
    formula: fp64_operations / cycles
    range: [0, 128]
    about: Double-precision operations in each running cycle.
  fp64_share:
    title: FP64 instr
    formula: fp64_instructions / instructions
    unit: fraction
    range: [0, 2]
    about: Double-precision arithmetic as a share of instructions. A fused multiply-add counts twice.
  x87_rate:
    title: x87 ops/s
    formula: x87_ops / seconds
    unit: per_second
    about: x87 operations executed each second. They are in no FLOP count. Before Haswell, integer
      multiplies and divides count too.

views:
  fp32:
    title: Single precision
    about: Single-precision work by vector width, beside the power that it takes.
    needs: [fp32_flops]
    metrics: [ipc, fp32_flops, fp32_per_cycle, fp32_scalar_flops, fp32_128_flops, fp32_256_flops,
              fp32_512_flops, fp32_share, x87_rate, package_power, core_power]
  fp64:
    title: Double precision
    about: Double-precision work by vector width.
    needs: [fp64_flops]
    metrics: [ipc, fp64_flops, fp64_per_cycle, fp64_scalar_flops, fp64_128_flops, fp64_256_flops,
              fp64_512_flops, fp64_share, divider_active]

demo:
  fp32_scalar: 0.08 * fp_instructions
  fp32_128: 0.1 * fp_instructions
  fp32_256: 0.3 * fp_instructions
  fp64_scalar: 0.15 * fp_instructions
  fp64_128: 0.07 * fp_instructions
  fp64_256: 0.3 * fp_instructions
  x87_ops: 0.002 * fp_instructions
  divider_active_cycles: cycles * (0.003 + 0.08 * scene_fp)
