# `retire_N_cycles` are the cycles in which N or more micro-operations retired, and
# `retire_N_instruction_cycles` the same for instructions.
metrics:
  retired_any_ops:
    title: Ret active
    formula: retire_1_cycles / cycles
    unit: fraction
    about: The share of cycles in which anything retired.
  retired_0_ops:
    title: Ret 0 ops
    formula: 1 - retire_1_cycles / cycles
    unit: fraction
    about: The share of cycles in which nothing retired.
  retired_1_op:
    title: Ret 1 op
    formula: (retire_1_cycles - retire_2_cycles) / cycles
    unit: fraction
    about: The share of cycles in which one micro-operation retired.
  retired_2_ops:
    title: Ret 2 ops
    formula: (retire_2_cycles - retire_3_cycles) / cycles
    unit: fraction
    about: The share of cycles in which two micro-operations retired.
  retired_3_ops:
    title: Ret 3 ops
    formula: (retire_3_cycles - retire_4_cycles) / cycles
    unit: fraction
    about: The share of cycles in which three micro-operations retired.
  retired_4_ops:
    title: Ret 4 ops
    formula: (retire_4_cycles - retire_5_cycles) / cycles
    unit: fraction
    about: The share of cycles in which four micro-operations retired.
  discarded_ops:
    title: Discarded
    formula: 1 - ops_retired / ops_issued
    unit: fraction
    about: The share of dispatched micro-operations that never retired, mostly after a mispredicted branch.
  retired_any_instructions:
    title: Active
    formula: retire_1_instruction_cycles / cycles
    unit: fraction
    about: The share of cycles in which any instruction retired.
  retired_1_instruction:
    title: 1 instr
    formula: (retire_1_instruction_cycles - retire_2_instruction_cycles) / cycles
    unit: fraction
    about: The share of cycles in which the thread retired exactly one instruction.
  retired_2_instructions:
    title: 2 instrs
    formula: (retire_2_instruction_cycles - retire_3_instruction_cycles) / cycles
    unit: fraction
    about: The share of cycles in which the thread retired exactly two instructions.
  retired_3_instructions:
    title: 3 instrs
    formula: (retire_3_instruction_cycles - retire_4_instruction_cycles) / cycles
    unit: fraction
    about: The share of cycles in which the thread retired exactly three instructions.
  retired_4_instructions:
    title: 4+ instrs
    formula: retire_4_instruction_cycles / cycles
    unit: fraction
    about: The share of cycles in which the thread retired four or more instructions.

views:
  retired-instructions:
    title: Retired instructions
    about: Cycles by how many instructions retired.
    needs: [retired_1_instruction]
    metrics: [ipc, retired_any_instructions, retired_1_instruction, retired_2_instructions,
              retired_3_instructions, retired_4_instructions]
