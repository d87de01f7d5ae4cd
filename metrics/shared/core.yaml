events:
  tsc: msr/tsc/
  aperf: msr/aperf/
  mperf: msr/mperf/

metrics:
  ipc:
    title: IPC
    higher_is_better: true
    formula: instructions / cycles
    range: [0, 16]
    about: Instructions retired in each cycle that the CPU was running. Below 1, it mostly waits. With SMT
      it is a thread's figure, in rows that sum threads too.
  frequency:
    title: Clock
    higher_is_better: true
    formula: if(task, cycles / time(cycles), aperf / mperf * tsc / time(tsc))
    unit: hertz
    range: [0, 1.0e+10]
    about: The mean clock while the CPU was running. Idle time does not lower it.
  instruction_rate:
    title: Instr/s
    higher_is_better: true
    formula: instructions / seconds
    unit: per_second
    about: Instructions retired each second.
  cycle_rate:
    title: Cycles/s
    formula: cycles / seconds
    unit: per_second
    about: Cycles each second in which the CPU was not halted.
  ops_per_cycle:
    title: Ops/cyc
    higher_is_better: true
    formula: ops_retired / cycles
    range: [0, 16]
    about: Micro-operations retired in each running cycle.
  ops_per_instruction:
    title: Ops/instr
    formula: ops_retired / instructions
    range: [0, 1.0e+9]
    about: Micro-operations for each instruction. Microcode raises it, and fusion lowers it.

views:
  overview:
    title: Overview
    about: Core, L3 and power side by side, and where the issue slots go.
    needs: [ipc]
    metrics: [busy, frequency, ipc, branch_mpki, l3_hitrate, l3_mpki, package_power,
              frontend_bound, bad_speculation, backend_bound, retiring, smt_contention]
  micro-ops:
    title: Instructions and micro-operations
    about: How much retires, and how many micro-operations each instruction takes.
    needs: [ops_per_cycle]
    metrics: [cycle_rate, instruction_rate, ipc, ops_per_cycle, ops_per_instruction]
