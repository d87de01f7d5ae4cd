events:
  fp64_512: {spec: "cpu/event=0xc7,umask=0x40/", vendor: FP_ARITH_INST_RETIRED.512B_PACKED_DOUBLE}
  fp32_512: {spec: "cpu/event=0xc7,umask=0x80/", vendor: FP_ARITH_INST_RETIRED.512B_PACKED_SINGLE}
  local_dram_fills: {spec: "cpu/event=0xd3,umask=0x01/", vendor: MEM_LOAD_L3_MISS_RETIRED.LOCAL_DRAM}
  remote_dram_fills: {spec: "cpu/event=0xd3,umask=0x02/", vendor: MEM_LOAD_L3_MISS_RETIRED.REMOTE_DRAM}

terms:
  fp32_operations: fp32_scalar + 4 * fp32_128 + 8 * fp32_256 + 16 * fp32_512
  fp64_operations: fp64_scalar + 2 * fp64_128 + 4 * fp64_256 + 8 * fp64_512
  fp32_instructions: fp32_scalar + fp32_128 + fp32_256 + fp32_512
  fp64_instructions: fp64_scalar + fp64_128 + fp64_256 + fp64_512

metrics:
  fp32_512_flops:
    title: "512-bit/s"
    higher_is_better: true
    formula: 16 * fp32_512 / seconds
    unit: per_second
    about: Single-precision operations each second in 512-bit vectors.
  fp64_512_flops:
    title: "512-bit/s"
    higher_is_better: true
    formula: 8 * fp64_512 / seconds
    unit: per_second
    about: Double-precision operations each second in 512-bit vectors.

demo:
  fp32_512: 0.1 * fp_instructions
  fp64_512: 0.2 * fp_instructions
