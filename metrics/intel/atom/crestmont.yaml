events:
  frontend_slots: {spec: "cpu/event=0x71/", vendor: TOPDOWN_FE_BOUND.ALL_P}
  backend_slots: {spec: "cpu/event=0x74/", vendor: TOPDOWN_BE_BOUND.ALL_P}
  retiring_slots: {spec: "cpu/event=0x72/", vendor: TOPDOWN_RETIRING.ALL_P}

terms:
  issue_width: 6

demo:
  issue_width: 6
