events:
  fp64_512: {spec: "cpu/event=0xc7,umask=0x40/", vendor: FP_ARITH_INST_RETIRED.512B_PACKED_DOUBLE}
  fp32_512: {spec: "cpu/event=0xc7,umask=0x80/", vendor: FP_ARITH_INST_RETIRED.512B_PACKED_SINGLE}

terms:
  fp32_operations: fp32_narrow + 16 * fp32_512
  fp64_operations: fp64_narrow + 8 * fp64_512

demo:
  fp32_512: 0.1 * fp_instructions
  fp64_512: 0.05 * fp_instructions
