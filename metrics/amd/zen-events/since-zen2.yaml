events:
  fma_operations: {spec: "cpu/event=0x03,umask=0x08/", vendor: fp_ret_sse_avx_ops.mac_flops}
  add_multiply_operations: {spec: "cpu/event=0x03,umask=0x03/", vendor: fp_ret_sse_avx_ops.add_sub_flops + fp_ret_sse_avx_ops.mult_flops}
  fp_divide_operations: {spec: "cpu/event=0x03,umask=0x04/", vendor: fp_ret_sse_avx_ops.div_flops}
  ymm_spill_faults: {spec: "cpu/event=0x0e,umask=0x08/", vendor: fp_disp_faults.ymm_spill_fault}
  ymm_fill_faults: {spec: "cpu/event=0x0e,umask=0x04/", vendor: fp_disp_faults.ymm_fill_fault}
  xmm_fill_faults: {spec: "cpu/event=0x0e,umask=0x02/", vendor: fp_disp_faults.xmm_fill_fault}
  x87_fill_faults: {spec: "cpu/event=0x0e,umask=0x01/", vendor: fp_disp_faults.x87_fill_fault}
  software_prefetches: {spec: "cpu/event=0x4b,umask=0x07/", vendor: ls_pref_instr_disp.prefetch + ls_pref_instr_disp.prefetch_w + ls_pref_instr_disp.prefetch_nta}
  coalesced_hits: {spec: "cpu/event=0x45,umask=0x02/", vendor: ls_l1_d_tlb_miss.tlb_reload_coalesced_page_hit}
  coalesced_misses: {spec: "cpu/event=0x45,umask=0x20/", vendor: ls_l1_d_tlb_miss.tlb_reload_coalesced_page_miss}
  forward_conflicts: {spec: "cpu/event=0x24,umask=0x02/", vendor: ls_bad_status2.stli_other}
  interrupts_taken: {spec: "cpu/event=0x2c/", vendor: ls_int_taken}
