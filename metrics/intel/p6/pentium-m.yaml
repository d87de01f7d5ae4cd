events:
  # Here the L2's line events need their states too.
  l2cache-lines: {spec: "cpu/event=0x24,umask=0x0f/", vendor: L2_LINES_IN}
  l2cache-lines-evict: {spec: "cpu/event=0x26,umask=0x0f/", vendor: L2_LINES_OUT}
  l2cache-mlines-evict: {spec: "cpu/event=0x27,umask=0x0f/", vendor: L2_M_LINES_OUT}
  mmx-exec: {spec: cpu/event=0xb0/, uncertain: true}
  mmx-retire: {spec: cpu/event=0xce/, vendor: EMON_SIMD_INSTR_RETIRED}
terms:
  line_bytes: 64
