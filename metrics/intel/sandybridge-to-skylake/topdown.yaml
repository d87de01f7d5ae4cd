# Intel's top-down method for cores that issue four operations a cycle.
events:
  core_cycles_any: {spec: "cpu/event=0x3c,any=1/", vendor: CPU_CLK_UNHALTED.THREAD_P_ANY}
  crystal_cycles: {spec: "cpu/event=0x3c,umask=0x01/", vendor: CPU_CLK_UNHALTED.REF_XCLK}
  crystal_cycles_alone: {spec: "cpu/event=0x3c,umask=0x02/", vendor: CPU_CLK_UNHALTED.ONE_THREAD_ACTIVE}
  frontend_slots: {spec: "cpu/event=0x9c,umask=0x01/", vendor: IDQ_UOPS_NOT_DELIVERED.CORE}
  ops_issued: {spec: "cpu/event=0x0e,umask=0x01/", vendor: UOPS_ISSUED.ANY}
  ops_retired: {spec: "cpu/event=0xc2,umask=0x02/", vendor: UOPS_RETIRED.RETIRE_SLOTS}

terms:
# With SMT the slots are the core's. A task owns all of them while it runs alone, else half.
  own_share: (1 + crystal_cycles_alone / crystal_cycles) / 2
  core_cycles: if(smt, if(task, cycles * own_share, core_cycles_any), cycles)
  core_recovery_cycles: if(smt, if(task, recovery_cycles * own_share, recovery_cycles_any), recovery_cycles)
  topdown_slots: 4 * core_cycles
  retiring_slots: ops_retired
  bad_speculation_slots: ops_issued - ops_retired + 4 * core_recovery_cycles
  backend_slots: topdown_slots - frontend_slots - ops_issued - 4 * core_recovery_cycles

# A guest may not count for the whole core, so each of its CPUs takes its share as a task does.
fallbacks:
  core_cycles: [cycles * own_share]
  core_recovery_cycles: [recovery_cycles * own_share]

demo:
  core_cycles_any: cycles
  crystal_cycles: ref_cycles / 34
  crystal_cycles_alone: crystal_cycles
  lost_slots: 4 * cycles - ops_retired
  frontend_slots: lost_slots * lost_to_frontend
  ops_issued: ops_retired + 0.6 * lost_slots * lost_to_speculation
  recovery_cycles: 0.1 * lost_slots * lost_to_speculation
  recovery_cycles_any: recovery_cycles
