events:
  frontend_slots: {spec: "cpu/event=0x9c,umask=0x01/", vendor: TOPDOWN_FE_BOUND.ALL_P}
  backend_slots: {spec: "cpu/event=0xa4,umask=0x02/", vendor: TOPDOWN_BE_BOUND.ALL_P}
  retiring_slots: {spec: "cpu/event=0xc2,umask=0x02/", vendor: TOPDOWN_RETIRING.ALL_P}

terms:
  issue_width: 8

demo:
  issue_width: 8
