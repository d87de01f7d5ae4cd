# Before SSE, the x87 unit does all floating-point work.
terms:
  fp_operations: fpu_flops
