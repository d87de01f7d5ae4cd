events:
  retire_1_instruction_cycles: {spec: "cpu/event=0xc0,cmask=1/", vendor: INST_RETIRED.ANY_P, narrowed: true}
  retire_2_instruction_cycles: {spec: "cpu/event=0xc0,cmask=2/", vendor: INST_RETIRED.ANY_P, narrowed: true}
  retire_3_instruction_cycles: {spec: "cpu/event=0xc0,cmask=3/", vendor: INST_RETIRED.ANY_P, narrowed: true}
  retire_4_instruction_cycles: {spec: "cpu/event=0xc0,cmask=4/", vendor: INST_RETIRED.ANY_P, narrowed: true}
