# Before SSE, the x87 unit does all floating-point work.
families: [p6/pentium-pro, p6/pentium-ii]
terms:
  fp_operations: fpu_flops
