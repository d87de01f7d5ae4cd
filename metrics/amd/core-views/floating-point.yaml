metrics:
  fma_flops:
    title: FMA FLOP/s
    higher_is_better: true
    formula: fma_operations / seconds
    unit: per_second
    about: Floating-point operations from fused multiply-adds each second, at two a lane.
  fma_flops_per_cycle:
    title: FMA FLOP/cyc
    higher_is_better: true
    formula: fma_operations / cycles
    range: [0, 128]
    about: Floating-point operations from fused multiply-adds in each running cycle.
  non_fma_flops:
    title: Other FLOP/s
    higher_is_better: true
    formula: (add_multiply_operations + fp_divide_operations) / seconds
    unit: per_second
    about: Floating-point operations each second that were not fused multiply-adds.
  non_fma_flops_per_cycle:
    title: Other/cyc
    higher_is_better: true
    formula: (add_multiply_operations + fp_divide_operations) / cycles
    range: [0, 128]
    about: Floating-point operations in each running cycle that were not fused multiply-adds.
  add_multiply_flops:
    title: Add,mul/s
    higher_is_better: true
    formula: add_multiply_operations / seconds
    unit: per_second
    about: Plain floating-point additions, subtractions and multiplications each second, counting every lane.
  divide_flops:
    title: Div,sqrt/s
    higher_is_better: true
    formula: fp_divide_operations / seconds
    unit: per_second
    about: Floating-point divisions and square roots each second, counting every lane.
  bfloat_flops:
    title: BF16 FLOP/s
    higher_is_better: true
    formula: bfloat_operations / seconds
    unit: per_second
    about: Operations on 16-bit brain floats each second.
  fp_instruction_rate:
    title: FP instr/s
    higher_is_better: true
    formula: fp_instructions / seconds
    unit: per_second
    about: Retired x87, MMX, SSE and AVX instructions each second, moves and integer vectors too.
  sse_avx_instruction_rate:
    title: SSE,AVX/s
    higher_is_better: true
    formula: sse_avx_instructions / seconds
    unit: per_second
    about: Retired SSE and AVX instructions each second.
  mmx_x87_instruction_rate:
    title: MMX,x87/s
    higher_is_better: true
    formula: mmx_x87_instructions / seconds
    unit: per_second
    about: Retired MMX and x87 instructions each second.
  x87_flops:
    title: x87 FLOP/s
    higher_is_better: true
    formula: x87_operations / seconds
    unit: per_second
    about: Arithmetic done by x87 instructions each second. The other FLOP counts leave it out.
  eliminated_move_rate:
    title: Moves elim/s
    formula: eliminated_sse_moves / seconds
    unit: per_second
    about: SSE moves each second that renaming carried out with no pipe.
  fp_scheduler_empty:
    title: FP idle
    formula: fp_scheduler_empty_cycles / cycles
    unit: fraction
    about: The share of cycles in which the floating-point scheduler held nothing.
  fp_load_buffer_full:
    title: FP load buf
    formula: fp_load_buffer_full_cycles / cycles
    unit: fraction
    about: The share of cycles stalled on the buffer that holds loads for the floating-point unit.
  fp_pipe0_use:
    title: FP pipe 0
    formula: fp_pipe0_ops / cycles
    unit: fraction
    about: The share of a thread's cycles in which it sent floating-point pipe 0 an operation. Two busy
      threads fill a pipe at 50%.
  fp_pipe1_use:
    title: FP pipe 1
    formula: fp_pipe1_ops / cycles
    unit: fraction
    about: The share of a thread's cycles in which it sent floating-point pipe 1 an operation. Two busy
      threads fill a pipe at 50%.
  fp_pipe2_use:
    title: FP pipe 2
    formula: fp_pipe2_ops / cycles
    unit: fraction
    about: The share of a thread's cycles in which it sent floating-point pipe 2 an operation. Two busy
      threads fill a pipe at 50%.
  fp_pipe3_use:
    title: FP pipe 3
    formula: fp_pipe3_ops / cycles
    unit: fraction
    about: The share of a thread's cycles in which it sent floating-point pipe 3 an operation. Two busy
      threads fill a pipe at 50%.
  fp_exception_rate:
    title: FP except/s
    formula: fp_exceptions / seconds
    unit: per_second
    about: Floating-point faults and traps that microcode handled, each second.
  ymm_spill_rate:
    title: YMM spill/s
    formula: ymm_spill_faults / seconds
    unit: per_second
    about: Faults each second that put away the upper halves of the YMM registers. Mixing SSE and AVX code causes them.
  ymm_fill_rate:
    title: YMM fill/s
    formula: ymm_fill_faults / seconds
    unit: per_second
    about: Faults each second that brought back the upper halves of the YMM registers.
  xmm_fill_rate:
    title: XMM fill/s
    formula: xmm_fill_faults / seconds
    unit: per_second
    about: Faults each second that brought back the XMM registers.
  x87_fill_rate:
    title: x87 fill/s
    formula: x87_fill_faults / seconds
    unit: per_second
    about: Faults each second that brought back the x87 registers.
  sse_serializing_rate:
    title: SSE serial/s
    formula: sse_serializing_ops / seconds
    unit: per_second
    about: SSE operations each second that waited for all before them, or changed the control word.
  x87_serializing_rate:
    title: x87 serial/s
    formula: x87_serializing_ops / seconds
    unit: per_second
    about: x87 operations each second that waited for all before them, or changed the control word.

views:
  flop-kinds:
    title: Floating point by kind
    about: Fused multiply-adds beside the other floating-point operations.
    needs: [fma_flops]
    metrics: [fma_flops, fma_flops_per_cycle, non_fma_flops, non_fma_flops_per_cycle, add_multiply_flops,
              divide_flops, bfloat_flops]
  fp-pipes:
    title: Floating-point pipes
    about: How busy each floating-point pipe is.
    needs: [fp_pipe0_use]
    metrics: [ipc, fp_pipe0_use, fp_pipe1_use, fp_pipe2_use, fp_pipe3_use, fp_scheduler_empty]
  fp-instructions:
    title: Floating-point instructions
    about: Floating-point and vector instructions by instruction set.
    needs: [sse_avx_instruction_rate]
    metrics: [ipc, fp_instruction_rate, sse_avx_instruction_rate, mmx_x87_instruction_rate, x87_flops,
              eliminated_move_rate]
  fp-faults:
    title: Floating-point faults
    about: Rare and costly events in the floating-point unit.
    needs: [ymm_spill_rate, sse_serializing_rate, fp_exception_rate]
    metrics: [ymm_spill_rate, ymm_fill_rate, xmm_fill_rate, x87_fill_rate, fp_exception_rate,
              sse_serializing_rate, x87_serializing_rate]

demo:
  fma_operations: 0.6 * fp_operations
  add_multiply_operations: 0.39 * fp_operations
  fp_divide_operations: 0.01 * fp_operations
  bfloat_operations: 0
  sse_avx_instructions: 0.99 * fp_instructions
  mmx_x87_instructions: 0.01 * fp_instructions
  x87_operations: 0.4 * mmx_x87_instructions
  eliminated_sse_moves: 0.08 * fp_instructions
  fp_pipe0_ops: 0.3 * fp_instructions
  fp_pipe1_ops: 0.28 * fp_instructions
  fp_pipe2_ops: 0.2 * fp_instructions
  fp_pipe3_ops: 0.16 * fp_instructions
  fp_scheduler_empty_cycles: cycles * (0.95 - 0.9 * scene_fp)
  fp_load_buffer_full_cycles: 0.05 * memory_stall_cycles * scene_fp
  fp_exceptions: 2e-6 * fp_instructions
  ymm_spill_faults: 300 * scene_load * scene_fp
  ymm_fill_faults: ymm_spill_faults
  xmm_fill_faults: 20 * scene_load
  x87_fill_faults: 5 * scene_load
  sse_serializing_ops: 1e-5 * fp_instructions
  x87_serializing_ops: 1e-4 * mmx_x87_instructions
