events:
  int_moves_removed: {spec: "cpu/event=0x58,umask=0x01/", vendor: MOVE_ELIMINATION.INT_ELIMINATED}
  simd_moves_removed: {spec: "cpu/event=0x58,umask=0x02/", vendor: MOVE_ELIMINATION.SIMD_ELIMINATED}
  int_moves_kept: {spec: "cpu/event=0x58,umask=0x04/", vendor: MOVE_ELIMINATION.INT_NOT_ELIMINATED}
  simd_moves_kept: {spec: "cpu/event=0x58,umask=0x08/", vendor: MOVE_ELIMINATION.SIMD_NOT_ELIMINATED}
