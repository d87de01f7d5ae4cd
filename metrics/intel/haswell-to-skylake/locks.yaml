events:
  locked_loads:
    spec: cpu/event=0xd0,umask=0x21/
    vendor: MEM_UOPS_RETIRED.LOCK_LOADS
    renamed: {MEM_INST_RETIRED.LOCK_LOADS: [skylake, skylake-sp]}
  split_locks: {spec: "cpu/event=0xf4,umask=0x10/", vendor: SQ_MISC.SPLIT_LOCK}
  contested_loads:
    spec: cpu/event=0xd2,umask=0x04/
    vendor: MEM_LOAD_UOPS_L3_HIT_RETIRED.XSNP_HITM
    renamed: {MEM_LOAD_L3_HIT_RETIRED.XSNP_HITM: [skylake, skylake-sp]}

metrics:
  locked_loads_pki:
    title: Locks/ki
    formula: 1000 * locked_loads / instructions
    unit: per_ki
    about: Atomic read-modify-write accesses in 1,000 instructions.
  split_lock_rate:
    title: Splits/s
    formula: split_locks / seconds
    unit: per_second
    about: Atomic accesses across two cache lines, each second. Each one stalls every core.
  contested_loads_pki:
    title: Contested/ki
    formula: 1000 * contested_loads / instructions
    unit: per_ki
    about: Loads of a line that another core of the socket had modified, in 1,000 instructions.
      False sharing raises it.

views:
  locks:
    title: Locks and sharing
    about: Atomic accesses, and lines that move between cores.
    needs: [locked_loads_pki]
    metrics: [ipc, load_share, locked_loads_pki, split_lock_rate, contested_loads_pki]

demo:
  locked_loads: instructions * (0.0001 + 0.002 * scene_frontend)
  split_locks: 0
  contested_loads: 0.2 * locked_loads
