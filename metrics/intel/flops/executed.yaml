# These count at execution, and again whenever an operation is replayed after a cache miss.
# Code that waits on memory reads too high, so they are marked.
events:
  fp32_scalar:
    spec: cpu/event=0x10,umask=0x20/
    vendor: FP_COMP_OPS_EXE.SSE_SCALAR_SINGLE
    uncertain: true
  fp32_128:
    spec: cpu/event=0x10,umask=0x40/
    vendor: FP_COMP_OPS_EXE.SSE_PACKED_SINGLE
    uncertain: true
  fp32_256: {spec: "cpu/event=0x11,umask=0x01/", vendor: SIMD_FP_256.PACKED_SINGLE, uncertain: true}
  fp64_scalar:
    spec: cpu/event=0x10,umask=0x80/
    vendor: FP_COMP_OPS_EXE.SSE_SCALAR_DOUBLE
    uncertain: true
  fp64_128:
    spec: cpu/event=0x10,umask=0x10/
    vendor: FP_COMP_OPS_EXE.SSE_PACKED_DOUBLE
    uncertain: true
  fp64_256: {spec: "cpu/event=0x11,umask=0x02/", vendor: SIMD_FP_256.PACKED_DOUBLE, uncertain: true}
  # Integer multiplies and divides count here too.
  x87_ops: {spec: "cpu/event=0x10,umask=0x01/", vendor: FP_COMP_OPS_EXE.X87, uncertain: true}
  divider_active_cycles: {spec: "cpu/event=0x14,umask=0x01/", vendor: ARITH.FPU_DIV_ACTIVE}

views:
  flops:
    title: Floating point
    about: Floating-point work executed. Cache misses make this CPU count some of it more than once.
    needs: [flops]
    metrics: [ipc, flops, flops_per_cycle, fp32_flops, fp64_flops]
