events:
  mmx-exec: {spec: cpu/event=0xb0/, vendor: MMX_INSTR_EXEC}
  mmx-retire: {spec: cpu/event=0xce/, vendor: MMX_INSTR_RET}
