# Sums for the cores whose widest vector has 256 bits.
terms:
  fp32_operations: fp32_scalar + 4 * fp32_128 + 8 * fp32_256
  fp64_operations: fp64_scalar + 2 * fp64_128 + 4 * fp64_256
  fp32_instructions: fp32_scalar + fp32_128 + fp32_256
  fp64_instructions: fp64_scalar + fp64_128 + fp64_256
