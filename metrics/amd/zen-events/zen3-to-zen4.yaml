events:
  int_registers_full_cycles: {spec: "cpu/event=0xae,umask=0x01/", vendor: de_dis_dispatch_token_stalls1.int_phy_reg_file_rsrc_stall}
  load_queue_full_cycles: {spec: "cpu/event=0xae,umask=0x02/", vendor: de_dis_dispatch_token_stalls1.load_queue_rsrc_stall}
  store_queue_full_cycles: {spec: "cpu/event=0xae,umask=0x04/", vendor: de_dis_dispatch_token_stalls1.store_queue_rsrc_stall}
  branch_buffer_full_cycles: {spec: "cpu/event=0xae,umask=0x10/", vendor: de_dis_dispatch_token_stalls1.taken_brnch_buffer_rsrc}
  fp_registers_full_cycles: {spec: "cpu/event=0xae,umask=0x20/", vendor: de_dis_dispatch_token_stalls1.fp_reg_file_rsrc_stall}
  fp_scheduler_full_cycles: {spec: "cpu/event=0xae,umask=0x40/", vendor: de_dis_dispatch_token_stalls1.fp_sch_rsrc_stall}
  fp_flush_recovery_cycles: {spec: "cpu/event=0xae,umask=0x80/", vendor: de_dis_dispatch_token_stalls1.fp_flush_recovery_stall}
  rob_full_cycles: {spec: "cpu/event=0xaf,umask=0x20/", vendor: de_dis_dispatch_token_stalls2.retire_token_stall}
  int_queue0_full_cycles: {spec: "cpu/event=0xaf,umask=0x01/", vendor: de_dis_dispatch_token_stalls2.int_sch0_token_stall}
  int_queue1_full_cycles: {spec: "cpu/event=0xaf,umask=0x02/", vendor: de_dis_dispatch_token_stalls2.int_sch1_token_stall}
  int_queue2_full_cycles: {spec: "cpu/event=0xaf,umask=0x04/", vendor: de_dis_dispatch_token_stalls2.int_sch2_token_stall}
  int_queue3_full_cycles: {spec: "cpu/event=0xaf,umask=0x08/", vendor: de_dis_dispatch_token_stalls2.int_sch3_token_stall}
  resource_stall_cycles: {spec: "cpu/event=0xae,umask=0xf7,cmask=1/", vendor: de_dis_dispatch_token_stalls1.int_phy_reg_file_rsrc_stall + de_dis_dispatch_token_stalls1.load_queue_rsrc_stall + de_dis_dispatch_token_stalls1.store_queue_rsrc_stall + de_dis_dispatch_token_stalls1.taken_brnch_buffer_rsrc + de_dis_dispatch_token_stalls1.fp_reg_file_rsrc_stall + de_dis_dispatch_token_stalls1.fp_sch_rsrc_stall + de_dis_dispatch_token_stalls1.fp_flush_recovery_stall}
  token_stall_cycles: {spec: "cpu/event=0xaf,umask=0x2f,cmask=1/", vendor: de_dis_dispatch_token_stalls2.int_sch0_token_stall + de_dis_dispatch_token_stalls2.int_sch1_token_stall + de_dis_dispatch_token_stalls2.int_sch2_token_stall + de_dis_dispatch_token_stalls2.int_sch3_token_stall + de_dis_dispatch_token_stalls2.retire_token_stall}
  sse_serializing_ops: {spec: "cpu/event=0x05,umask=0x0c/", vendor: fp_retired_ser_ops.sse_bot_ret + fp_retired_ser_ops.sse_ctrl_ret}
  x87_serializing_ops: {spec: "cpu/event=0x05,umask=0x03/", vendor: fp_retired_ser_ops.x87_bot_ret + fp_retired_ser_ops.x87_ctrl_ret}
  miss_buffer_allocations: {spec: "cpu/event=0x41,umask=0x7f/", vendor: ls_mab_alloc.all_allocations}

terms:
  dispatch_width: 6
