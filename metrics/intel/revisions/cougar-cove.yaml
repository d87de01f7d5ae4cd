# What differs from Lion Cove.
events:
  taken_branches: {spec: "cpu/event=0xc4,umask=0xfb/", vendor: BR_INST_RETIRED.NEAR_TAKEN}
  fp64_scalar: {spec: "cpu/event=0xc7,umask=0x01/", vendor: FP_ARITH_OPS_RETIRED.SCALAR_DOUBLE}
  fp32_scalar: {spec: "cpu/event=0xc7,umask=0x02/", vendor: FP_ARITH_OPS_RETIRED.SCALAR_SINGLE}
  fp64_128: {spec: "cpu/event=0xc7,umask=0x04/", vendor: FP_ARITH_OPS_RETIRED.128B_PACKED_DOUBLE}
  fp32_128: {spec: "cpu/event=0xc7,umask=0x08/", vendor: FP_ARITH_OPS_RETIRED.128B_PACKED_SINGLE}
  fp64_256: {spec: "cpu/event=0xc7,umask=0x10/", vendor: FP_ARITH_OPS_RETIRED.256B_PACKED_DOUBLE}
  fp32_256: {spec: "cpu/event=0xc7,umask=0x20/", vendor: FP_ARITH_OPS_RETIRED.256B_PACKED_SINGLE}
