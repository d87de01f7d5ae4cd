# Where Tremont differs from Gracemont, which followed it.
events:
  cycles: {spec: "cpu/event=0x3c/", vendor: CPU_CLK_UNHALTED.CORE_P}
  machine_clear_slots: {spec: "cpu/event=0x73,umask=0x02/", vendor: TOPDOWN_BAD_SPECULATION.MACHINE_CLEARS}
  taken_branches: none
  load_l3_misses: none
  fetch_latency_slots: none

terms:
  issue_width: 4

demo:
  issue_width: 4
