# The names that NetBSD's pmc(1) gives these events, with Intel's encodings where the two differ.
events:
  unhalted-cycles: {spec: "cpu/event=0x79/", vendor: CPU_CLK_UNHALTED}
  ins-retired: {spec: "cpu/event=0xc0/", vendor: INST_RETIRED}
  uops-retired: {spec: "cpu/event=0xc2/", vendor: UOPS_RETIRED}
  ins-decoded: {spec: "cpu/event=0xd0/", vendor: INST_DECODED}
  stall-resource: {spec: "cpu/event=0xa2/", vendor: RESOURCE_STALLS}
  stall-partial: {spec: "cpu/event=0xd2/", vendor: PARTIAL_RAT_STALLS}
  seg-loads: {spec: "cpu/event=0x06/", vendor: SEGMENT_REG_LOADS}
  int-hw: {spec: "cpu/event=0xc8/", vendor: HW_INT_RX}
  int-cycles-masked: {spec: "cpu/event=0xc6/", vendor: CYCLES_INT_MASKED}
  int-cycles-masked-pending: {spec: "cpu/event=0xc7/", vendor: CYCLES_INT_PENDING_AND_MASKED}

  branch-retired: {spec: "cpu/event=0xc4/", vendor: BR_INST_RETIRED}
  branch-miss-retired: {spec: "cpu/event=0xc5/", vendor: BR_MISS_PRED_RETIRED}
  branch-taken-retired: {spec: "cpu/event=0xc9/", vendor: BR_TAKEN_RETIRED}
  branch-taken-mispred-retired: {spec: "cpu/event=0xca/", vendor: BR_MISS_PRED_TAKEN_RET}
  branch-decoded: {spec: "cpu/event=0xe0/", vendor: BR_INST_DECODED}
  branch-btb-miss: {spec: "cpu/event=0xe2/", vendor: BTB_MISSES}
  branch-bogus: {spec: "cpu/event=0xe4/", vendor: BR_BOGUS}
  branch-baclear: {spec: "cpu/event=0xe6/", vendor: BACLEARS}

  ins-fetch: {spec: "cpu/event=0x80/", vendor: IFU_IFETCH}
  ins-fetch-misses: {spec: "cpu/event=0x81/", vendor: IFU_IFETCH_MISS}
  itlb-misses: {spec: "cpu/event=0x85/", vendor: ITLB_MISS}
  insfetch-mem-stall: {spec: "cpu/event=0x86/", vendor: IFU_MEM_STALL}
  insfetch-decode-stall: {spec: "cpu/event=0x87/", vendor: ILD_STALL}

  mem-refs: {spec: "cpu/event=0x43/", vendor: DATA_MEM_REFS}
  mem-sb-blocks: {spec: "cpu/event=0x03/", vendor: LD_BLOCKS}
  mem-sb-drains: {spec: "cpu/event=0x04/", vendor: SB_DRAINS}
  mem-misalign-ref: {spec: "cpu/event=0x05/", vendor: MISALIGN_MEM_REF}
  l1cache-lines: {spec: "cpu/event=0x45/", vendor: DCU_LINES_IN}
  l1cache-mlines: {spec: "cpu/event=0x46/", vendor: DCU_M_LINES_IN}
  l1cache-mlines-evict: {spec: "cpu/event=0x47/", vendor: DCU_M_LINES_OUT}
  l1cache-miss-wait: {spec: "cpu/event=0x48/", vendor: DCU_MISS_OUTSTANDING}

  # A umask of 0x0f takes lines in all four states; without one these count nothing.
  l2cache-reqs: {spec: "cpu/event=0x2e,umask=0x0f/", vendor: L2_RQSTS}
  l2cache-insfetch: {spec: "cpu/event=0x28,umask=0x0f/", vendor: L2_IFETCH}
  l2cache-data-loads: {spec: "cpu/event=0x29,umask=0x0f/", vendor: L2_LD}
  l2cache-data-stores: {spec: "cpu/event=0x2a,umask=0x0f/", vendor: L2_ST}
  l2cache-lines: {spec: "cpu/event=0x24/", vendor: L2_LINES_IN}
  l2cache-lines-evict: {spec: "cpu/event=0x26/", vendor: L2_LINES_OUT}
  l2cache-mlines: {spec: "cpu/event=0x25/", vendor: L2_M_LINES_INM}
  l2cache-mlines-evict: {spec: "cpu/event=0x27/", vendor: L2_M_LINES_OUTM}
  l2cache-addr-strobes: {spec: "cpu/event=0x21/", vendor: L2_ADS}
  l2cache-data-busy: {spec: "cpu/event=0x22/", vendor: L2_DBUS_BUSY}
  l2cache-data-busy-read: {spec: "cpu/event=0x23/", vendor: L2_DBUS_BUSY_RD}

  fpu-flops: {spec: "cpu/event=0xc1/", vendor: FLOPS}
  fpu-comp-ops: {spec: "cpu/event=0x10/", vendor: FP_COMP_OPS_EXE}
  fpu-except-assist: {spec: "cpu/event=0x11/", vendor: FP_ASSIST}
  fpu-mul: {spec: "cpu/event=0x12/", vendor: MUL}
  fpu-div: {spec: "cpu/event=0x13/", vendor: DIV}
  fpu-div-busy: {spec: "cpu/event=0x14/", vendor: CYCLES_DIV_BUSY}

  # `self` is this processor, and `any` every agent on the bus.
  bus-drdy-clocks-self: {spec: "cpu/event=0x62/", vendor: "BUS_DRDY_CLOCKS:SELF"}
  bus-drdy-clocks-any: {spec: "cpu/event=0x62,umask=0x20/", vendor: "BUS_DRDY_CLOCKS:ANY"}
  bus-lock-clocks-self: {spec: "cpu/event=0x63/", vendor: "BUS_LOCK_CLOCKS:SELF"}
  bus-lock-clocks-any: {spec: "cpu/event=0x63,umask=0x20/", vendor: "BUS_LOCK_CLOCKS:ANY"}
  bus-burst-reads-self: {spec: "cpu/event=0x65/", vendor: "BUS_TRANS_BRD:SELF"}
  bus-burst-reads-any: {spec: "cpu/event=0x65,umask=0x20/", vendor: "BUS_TRANS_BRD:ANY"}
  bus-read-for-ownership-self: {spec: "cpu/event=0x66/", vendor: "BUS_TRANS_RFO:SELF"}
  bus-read-for-ownership-any: {spec: "cpu/event=0x66,umask=0x20/", vendor: "BUS_TRANS_RFO:ANY"}
  bus-write-back-self: {spec: "cpu/event=0x67/", vendor: "BUS_TRANS_WB:SELF"}
  bus-write-back-any: {spec: "cpu/event=0x67,umask=0x20/", vendor: "BUS_TRANS_WB:ANY"}
  bus-ins-fetches-self: {spec: "cpu/event=0x68/", vendor: "BUS_TRAN_IFETCH:SELF"}
  bus-ins-fetches-any: {spec: "cpu/event=0x68,umask=0x20/", vendor: "BUS_TRAN_IFETCH:ANY"}
  bus-invalidates-self: {spec: "cpu/event=0x69/", vendor: "BUS_TRAN_INVAL:SELF"}
  bus-invalidates-any: {spec: "cpu/event=0x69,umask=0x20/", vendor: "BUS_TRAN_INVAL:ANY"}
  bus-partial-writes-self: {spec: "cpu/event=0x6a/", vendor: "BUS_TRAN_PWR:SELF"}
  bus-partial-writes-any: {spec: "cpu/event=0x6a,umask=0x20/", vendor: "BUS_TRAN_PWR:ANY"}
  bus-partial-trans-self: {spec: "cpu/event=0x6b/", vendor: "BUS_TRANS_P:SELF"}
  bus-partial-trans-any: {spec: "cpu/event=0x6b,umask=0x20/", vendor: "BUS_TRANS_P:ANY"}
  bus-io-trans-self: {spec: "cpu/event=0x6c/", vendor: "BUS_TRANS_IO:SELF"}
  bus-io-trans-any: {spec: "cpu/event=0x6c,umask=0x20/", vendor: "BUS_TRANS_IO:ANY"}
  bus-deferred-trans-self: {spec: "cpu/event=0x6d/", vendor: "BUS_TRAN_DEF:SELF"}
  bus-deferred-trans-any: {spec: "cpu/event=0x6d,umask=0x20/", vendor: "BUS_TRAN_DEF:ANY"}
  bus-burst-trans-self: {spec: "cpu/event=0x6e/", vendor: "BUS_TRAN_BURST:SELF"}
  bus-burst-trans-any: {spec: "cpu/event=0x6e,umask=0x20/", vendor: "BUS_TRAN_BURST:ANY"}
  bus-total-trans-self: {spec: "cpu/event=0x70/", vendor: "BUS_TRAN_ANY:SELF"}
  bus-total-trans-any: {spec: "cpu/event=0x70,umask=0x20/", vendor: "BUS_TRAN_ANY:ANY"}
  bus-mem-trans-self: {spec: "cpu/event=0x6f/", vendor: "BUS_TRAN_MEM:SELF"}
  bus-mem-trans-any: {spec: "cpu/event=0x6f,umask=0x20/", vendor: "BUS_TRAN_MEM:ANY"}
  bus-recv-cycles: {spec: "cpu/event=0x64/", vendor: BUS_DATA_RECV}
  bus-bnr-cycles: {spec: "cpu/event=0x61/", vendor: BUS_BNR_DRV}
  bus-hit-cycles: {spec: "cpu/event=0x7a/", vendor: BUS_HIT_DRV}
  bus-hitm-cycles: {spec: "cpu/event=0x7b/", vendor: BUS_HITM_DRV}
  bus-snoop-stall: {spec: "cpu/event=0x7e/", vendor: BUS_SNOOP_STALL}
  bus-req-outstanding-self: {spec: "cpu/event=0x60/", vendor: BUS_REQ_OUTSTANDING}
  bus-req-outstanding-any: {spec: "cpu/event=0x60,umask=0x20/", uncertain: true}
