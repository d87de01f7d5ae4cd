events:
  # Intel lists these two for the Pentium II alone.
  mmx-exec: {spec: cpu/event=0xb0/, uncertain: true}
  mmx-retire: {spec: cpu/event=0xce/, uncertain: true}
terms:
  sse_packed: ins_stream_comp_retired_packed_scalar - ins_stream_comp_retired_scalar
  fp_operations: fpu_flops + ins_stream_comp_retired_scalar + 4 * sse_packed
demo:
  ins_stream_comp_retired_packed_scalar: 0.5 * fp_instructions
  ins_stream_comp_retired_scalar: 0.1 * fp_instructions
