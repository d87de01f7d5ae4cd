events:
  cache_references: {spec: "cpu/event=0x60,umask=0xff/", vendor: l2_request_g1.all}
  l1d_misses: {spec: "cpu/event=0x60,umask=0xe8/", vendor: l2_request_g1.all_dc}
  l2_prefetch_hits: {spec: "cpu/event=0x70,umask=0xff/", vendor: l2_pf_hit_l2.all}
  l2_prefetch_l3_hits: {spec: "cpu/event=0x71,umask=0xff/", vendor: l2_pf_miss_l2_hit_l3.all}
  l2_prefetch_l3_misses: {spec: "cpu/event=0x72,umask=0xff/", vendor: l2_pf_miss_l2_l3.all}
  fp_operations: {spec: "cpu/event=0x03,umask=0x1f/", vendor: fp_ret_sse_avx_ops.all}
  bfloat_operations: {spec: "cpu/event=0x03,umask=0x10/", vendor: fp_ret_sse_avx_ops.bfloat_mac_flops}
  pipeline_restarts: {spec: "cpu/event=0x96/", vendor: resyncs_or_nc_redirects}
  empty_dispatch_cycles:
    spec: cpu/event=0x1a0,umask=0x01,cmask=6/
    vendor: de_no_dispatch_per_slot.no_ops_from_frontend
    narrowed: true

  loop_buffer_ops: {spec: "cpu/event=0xaa,umask=0x04/", vendor: de_src_op_disp.loop_buffer}
  decoder_ops: {spec: "cpu/event=0xaa,umask=0x01/", vendor: de_src_op_disp.decoder}
  op_cache_ops: {spec: "cpu/event=0xaa,umask=0x02/", vendor: de_src_op_disp.op_cache}
  ops_dispatched: {spec: "cpu/event=0xaa,umask=0x07/", vendor: de_src_op_disp.all}
  dispatch_cycles: {spec: "cpu/event=0xaa,umask=0x07,cmask=1/", vendor: de_src_op_disp.all, narrowed: true}
  op_cache_cycles:
    spec: cpu/event=0xaa,umask=0x02,cmask=1/
    vendor: de_src_op_disp.op_cache
    narrowed: true
  decoder_cycles: {spec: "cpu/event=0xaa,umask=0x01,cmask=1/", vendor: de_src_op_disp.decoder, narrowed: true}
  decoder_2_cycles:
    spec: cpu/event=0xaa,umask=0x01,cmask=2/
    vendor: de_src_op_disp.decoder
    narrowed: true
  decoder_3_cycles:
    spec: cpu/event=0xaa,umask=0x01,cmask=3/
    vendor: de_src_op_disp.decoder
    narrowed: true
  decoder_4_cycles:
    spec: cpu/event=0xaa,umask=0x01,cmask=4/
    vendor: de_src_op_disp.decoder
    narrowed: true

terms:
  l2_fills: l2_misses

demo:
  dispatch_slots: 6 * cycles
  empty_dispatch_cycles: 0.6 * frontend_slots / 6
  loop_buffer_ops: 0.1 * ops_retired * (1 - scene_frontend)
