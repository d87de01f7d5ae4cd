events:
  fp_ops_of_any_width: {spec: "cpu/event=0x08,umask=0x3f/", vendor: fp_ops_retired_by_width.all}
  scalar_fp_ops: {spec: "cpu/event=0x08,umask=0x04/", vendor: fp_ops_retired_by_width.scalar_uops_retired}
  packed_128_ops: {spec: "cpu/event=0x08,umask=0x08/", vendor: fp_ops_retired_by_width.pack_128_uops_retired}
  packed_256_ops: {spec: "cpu/event=0x08,umask=0x10/", vendor: fp_ops_retired_by_width.pack_256_uops_retired}
  packed_512_ops: {spec: "cpu/event=0x08,umask=0x20/", vendor: fp_ops_retired_by_width.pack_512_uops_retired}

metrics:
  fp_op_rate:
    title: FP ops/s
    formula: fp_ops_of_any_width / seconds
    unit: per_second
    about: Micro-operations of the floating-point and vector unit retired each second.
  scalar_op_share:
    title: Scalar
    formula: scalar_fp_ops / fp_ops_of_any_width
    unit: fraction
    about: The share of the vector unit's micro-operations that work on one value.
  packed_128_op_share:
    title: 128-bit
    formula: packed_128_ops / fp_ops_of_any_width
    unit: fraction
    about: The share of the vector unit's micro-operations that are 128 bits wide.
  packed_256_op_share:
    title: 256-bit
    formula: packed_256_ops / fp_ops_of_any_width
    unit: fraction
    about: The share of the vector unit's micro-operations that are 256 bits wide.
  packed_512_op_share:
    title: 512-bit
    formula: packed_512_ops / fp_ops_of_any_width
    unit: fraction
    about: The share of the vector unit's micro-operations that are 512 bits wide.

views:
  vector-widths:
    title: Vector widths
    about: How wide the floating-point and vector work is.
    needs: [fp_op_rate]
    metrics: [fp_op_rate, scalar_op_share, packed_128_op_share, packed_256_op_share, packed_512_op_share,
              x87_flops]

demo:
  fp_ops_of_any_width: fp_instructions
  scalar_fp_ops: fp_instructions * (0.6 - 0.5 * scene_fp)
  packed_128_ops: 0.2 * fp_instructions
  packed_256_ops: fp_instructions * (0.19 + 0.2 * scene_fp)
  packed_512_ops: 0.3 * fp_instructions * scene_fp
