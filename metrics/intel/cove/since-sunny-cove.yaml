# Events of the big cores from Ice Lake on.
events:
  loads: {spec: "cpu/event=0xd0,umask=0x81/", vendor: MEM_INST_RETIRED.ALL_LOADS}
  stores: {spec: "cpu/event=0xd0,umask=0x82/", vendor: MEM_INST_RETIRED.ALL_STORES}
  taken_branches: {spec: "cpu/event=0xc4,umask=0x20/", vendor: BR_INST_RETIRED.NEAR_TAKEN}
  ops_retired: {spec: "cpu/event=0xc2,umask=0x02/", vendor: UOPS_RETIRED.SLOTS}
  # Every code request to the L2 missed the L1.
  l1i_misses: {spec: "cpu/event=0x24,umask=0xe4/", vendor: L2_RQSTS.ALL_CODE_RD}
  load_l1_misses: {spec: "cpu/event=0xd1,umask=0x08/", vendor: MEM_LOAD_RETIRED.L1_MISS}
  load_l2_hits: {spec: "cpu/event=0xd1,umask=0x02/", vendor: MEM_LOAD_RETIRED.L2_HIT}
  load_l2_misses: {spec: "cpu/event=0xd1,umask=0x10/", vendor: MEM_LOAD_RETIRED.L2_MISS}
  load_l3_hits: {spec: "cpu/event=0xd1,umask=0x04/", vendor: MEM_LOAD_RETIRED.L3_HIT}
  load_l3_misses: {spec: "cpu/event=0xd1,umask=0x20/", vendor: MEM_LOAD_RETIRED.L3_MISS}

  fp64_scalar:
    spec: cpu/event=0xc7,umask=0x01/
    vendor: FP_ARITH_INST_RETIRED.SCALAR_DOUBLE
  fp32_scalar:
    spec: cpu/event=0xc7,umask=0x02/
    vendor: FP_ARITH_INST_RETIRED.SCALAR_SINGLE
  fp64_128:
    spec: cpu/event=0xc7,umask=0x04/
    vendor: FP_ARITH_INST_RETIRED.128B_PACKED_DOUBLE
  fp32_128:
    spec: cpu/event=0xc7,umask=0x08/
    vendor: FP_ARITH_INST_RETIRED.128B_PACKED_SINGLE
  fp64_256:
    spec: cpu/event=0xc7,umask=0x10/
    vendor: FP_ARITH_INST_RETIRED.256B_PACKED_DOUBLE
  fp32_256:
    spec: cpu/event=0xc7,umask=0x20/
    vendor: FP_ARITH_INST_RETIRED.256B_PACKED_SINGLE

terms:
  l1d_accesses: loads + stores
  dtlb_misses: dtlb_walks + load_stlb_hits + store_stlb_hits
  itlb_misses: itlb_walks + code_stlb_hits
  # The FP events count a fused multiply-add twice.
  fp32_narrow: fp32_scalar + 4 * fp32_128 + 8 * fp32_256
  fp64_narrow: fp64_scalar + 2 * fp64_128 + 4 * fp64_256

demo:
  fp32_scalar: 0.1 * fp_instructions
  fp64_scalar: 0.2 * fp_instructions
  fp32_128: 0.1 * fp_instructions
  fp64_128: 0.05 * fp_instructions
  fp32_256: 0.25 * fp_instructions
  fp64_256: 0.15 * fp_instructions
