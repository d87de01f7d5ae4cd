families: [zen1]
events:
  ops_retired: {spec: "cpu/event=0xc1/", vendor: ex_ret_cops}
  l1i_accesses: {spec: "cpu/event=0x80/", vendor: ic_fw32}
  l1i_misses: {spec: "cpu/event=0x81/", vendor: ic_fw32_miss}
  itlb_hits: {spec: "cpu/event=0x94/", vendor: bp_l1_tlb_fetch_hit}
  itlb_l2_hits: {spec: "cpu/event=0x84/", vendor: bp_l1_tlb_miss_l2_hit}
  itlb_walks: {spec: "cpu/event=0x85/", vendor: bp_l1_tlb_miss_l2_miss}
  fp32_operations: {spec: "cpu/event=0x03,umask=0x0f/", vendor: fp_ret_sse_avx_ops.sp_add_sub_flops + fp_ret_sse_avx_ops.sp_mult_flops + fp_ret_sse_avx_ops.sp_div_flops + fp_ret_sse_avx_ops.sp_mult_add_flops}
  fp64_operations: {spec: "cpu/event=0x03,umask=0xf0/", vendor: fp_ret_sse_avx_ops.dp_add_sub_flops + fp_ret_sse_avx_ops.dp_mult_flops + fp_ret_sse_avx_ops.dp_div_flops + fp_ret_sse_avx_ops.dp_mult_add_flops}
  stalled_cycles_frontend: {spec: "cpu/event=0x87,umask=0x02/", vendor: ic_fetch_stall.ic_stall_dq_empty}
  stalled_cycles_backend: {spec: "cpu/event=0x87,umask=0x01/", vendor: ic_fetch_stall.ic_stall_back_pressure}
