events:
  home_ticks: {spec: "uncore_cha_all/event=0x00/", vendor: UNC_CHA_CLOCKTICKS, narrowed: true}
