# pmc(1)'s names for the events that came with the Pentium II.
events:
  mmx-sat-exec: {spec: "cpu/event=0xb1/", vendor: MMX_SAT_INSTR_EXEC}
  mmx-exec-packed-mul: {spec: "cpu/event=0xb3,umask=0x01/", vendor: "MMX_INSTR_TYPE_EXEC:MUL"}
  mmx-exec-packed-shift: {spec: "cpu/event=0xb3,umask=0x02/", vendor: "MMX_INSTR_TYPE_EXEC:SHIFT"}
  mmx-exec-pack-ops: {spec: "cpu/event=0xb3,umask=0x04/", vendor: "MMX_INSTR_TYPE_EXEC:PACK"}
  mmx-exec-unpack-ops: {spec: "cpu/event=0xb3,umask=0x08/", vendor: "MMX_INSTR_TYPE_EXEC:UNPACK"}
  mmx-exec-packed-logical: {spec: "cpu/event=0xb3,umask=0x10/", vendor: "MMX_INSTR_TYPE_EXEC:LOGICAL"}
  mmx-exec-packed-arith: {spec: "cpu/event=0xb3,umask=0x20/", vendor: "MMX_INSTR_TYPE_EXEC:ARITH"}
  mmx-trans-mmx-float: {spec: "cpu/event=0xcc/", vendor: "FP_MMX_TRANS:TO_FP"}
  mmx-trans-float-mmx: {spec: "cpu/event=0xcc,umask=0x01/", vendor: "FP_MMX_TRANS:TO_MMX"}
  mmx-assist: {spec: "cpu/event=0xcd/", vendor: MMX_ASSIST}
  mmx-uops-exec: {spec: "cpu/event=0xb2,umask=0x0f/", vendor: MMX_UOPS_EXEC}

  seg-rename-stalls-es: {spec: "cpu/event=0xd4,umask=0x01/", vendor: "SEG_RENAME_STALLS:ES"}
  seg-rename-stalls-ds: {spec: "cpu/event=0xd4,umask=0x02/", vendor: "SEG_RENAME_STALLS:DS"}
  seg-rename-stalls-fs: {spec: "cpu/event=0xd4,umask=0x04/", vendor: "SEG_RENAME_STALLS:FS"}
  seg-rename-stalls-gs: {spec: "cpu/event=0xd4,umask=0x08/", vendor: "SEG_RENAME_STALLS:GS"}
  seg-rename-stalls-all: {spec: "cpu/event=0xd4,umask=0x0f/", vendor: SEG_RENAME_STALLS}
  seg-rename-es: {spec: "cpu/event=0xd5,umask=0x01/", vendor: "SEG_REG_RENAMES:ES"}
  seg-rename-ds: {spec: "cpu/event=0xd5,umask=0x02/", vendor: "SEG_REG_RENAMES:DS"}
  seg-rename-fs: {spec: "cpu/event=0xd5,umask=0x04/", vendor: "SEG_REG_RENAMES:FS"}
  seg-rename-gs: {spec: "cpu/event=0xd5,umask=0x08/", vendor: "SEG_REG_RENAMES:GS"}
  seg-rename-all: {spec: "cpu/event=0xd5,umask=0x0f/", vendor: SEG_REG_RENAMES}
  seg-rename-retire: {spec: "cpu/event=0xd6/", vendor: RET_SEG_RENAMES}
