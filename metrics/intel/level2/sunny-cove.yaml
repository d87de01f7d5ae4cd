events:
  no_delivery_cycles:
    spec: cpu/event=0x9c,umask=0x01,cmask=5/
    vendor: IDQ_UOPS_NOT_DELIVERED.CYCLES_0_UOPS_DELIV.CORE
  execution_stall_cycles: {spec: "cpu/event=0xa3,umask=0x04,cmask=4/", vendor: CYCLE_ACTIVITY.STALLS_TOTAL}
  load_stall_cycles: {spec: "cpu/event=0xa3,umask=0x14,cmask=20/", vendor: CYCLE_ACTIVITY.STALLS_MEM_ANY}
  store_bound_cycles: {spec: "cpu/event=0xa6,umask=0x40,cmask=2/", vendor: EXE_ACTIVITY.BOUND_ON_STORES}
  ops_issued: {spec: "cpu/event=0x0e,umask=0x01/", vendor: UOPS_ISSUED.ANY}
  microcode_ops: {spec: "cpu/event=0x79,umask=0x30/", vendor: IDQ.MS_UOPS}
  decoder_ops: {spec: "cpu/event=0x79,umask=0x04/", vendor: IDQ.MITE_UOPS}
  first_decoder_ops: {spec: "cpu/event=0x56,umask=0x01/", vendor: UOPS_DECODED.DEC0}
  first_decoder_cycles: {spec: "cpu/event=0x56,umask=0x01,cmask=1/", vendor: UOPS_DECODED.DEC0, narrowed: true}

terms:
  fetch_latency_slots: 5 * no_delivery_cycles - dropped_slots
  # Only the first decoder takes an instruction of several operations.
  heavy_slots: microcode_ops * ops_retired / ops_issued +
    retiring_slots * (first_decoder_ops - first_decoder_cycles) / decoder_ops

demo:
  no_delivery_cycles: (0.4 + 0.4 * scene_frontend) * raw_frontend / 5
  execution_stall_cycles: 0.8 * raw_backend / 5
  load_stall_cycles: backend_on_memory * execution_stall_cycles
  ops_issued: ops_retired + 0.6 * raw_bad_speculation
  microcode_ops: 0.02 * ops_issued
  decoder_ops: 0.3 * ops_issued
  first_decoder_ops: 0.3 * decoder_ops
  first_decoder_cycles: 0.9 * first_decoder_ops
