events:
  no_delivery_cycles:
    spec: cpu/event=0x9c,umask=0x01,cmask=4/
    vendor: IDQ_UOPS_NOT_DELIVERED.CYCLES_0_UOPS_DELIV.CORE
  store_bound_cycles: {spec: "cpu/event=0xa6,umask=0x40/", vendor: EXE_ACTIVITY.BOUND_ON_STORES}
  fused_ops: {spec: "cpu/event=0xc2,umask=0x04/", vendor: UOPS_RETIRED.MACRO_FUSED}

terms:
  fetch_latency_slots: 4 * no_delivery_cycles
  heavy_slots: ops_retired + fused_ops - instructions

demo:
  no_delivery_cycles: (0.4 + 0.4 * scene_frontend) * frontend_slots / 4
  fused_ops: 0.02 * instructions
