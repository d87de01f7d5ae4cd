# pmc(1)'s names for the events that came with the Pentium III.
events:
  ins-pref-dispatch-nta: {spec: "cpu/event=0x07/", vendor: "EMON_KNI_PREF_DISPATCHED:NTA"}
  ins-pref-dispatch-t1: {spec: "cpu/event=0x07,umask=0x01/", vendor: "EMON_KNI_PREF_DISPATCHED:T1"}
  ins-pref-dispatch-t2: {spec: "cpu/event=0x07,umask=0x02/", vendor: "EMON_KNI_PREF_DISPATCHED:T2"}
  ins-pref-dispatch-weak: {spec: "cpu/event=0x07,umask=0x03/", vendor: "EMON_KNI_PREF_DISPATCHED:WEAK"}
  ins-pref-miss-nta: {spec: "cpu/event=0x4b/", vendor: "EMON_KNI_PREF_MISS:NTA"}
  ins-pref-miss-t1: {spec: "cpu/event=0x4b,umask=0x01/", vendor: "EMON_KNI_PREF_MISS:T1"}
  ins-pref-miss-t2: {spec: "cpu/event=0x4b,umask=0x02/", vendor: "EMON_KNI_PREF_MISS:T2"}
  ins-pref-miss-weak: {spec: "cpu/event=0x4b,umask=0x03/", vendor: "EMON_KNI_PREF_MISS:WEAK"}
  ins-stream-retired-packed-scalar: {spec: "cpu/event=0xd8/", vendor: "EMON_KNI_INST_RETIRED:PACKED_SCALAR"}
  ins-stream-retired-scalar: {spec: "cpu/event=0xd8,umask=0x01/", vendor: "EMON_KNI_INST_RETIRED:SCALAR"}
  ins-stream-comp-retired-packed-scalar: {spec: "cpu/event=0xd9/", vendor: "EMON_KNI_COMP_INST_RET:PACKED_SCALAR"}
  ins-stream-comp-retired-scalar: {spec: "cpu/event=0xd9,umask=0x01/", vendor: "EMON_KNI_COMP_INST_RET:SCALAR"}
  ins-stream-comp-retired--scalar: ins-stream-comp-retired-scalar    # pmc's own spelling
