terms:
  fp32_operations: fp32_narrow
  fp64_operations: fp64_narrow
