# Work at rename: merges and slow forms on Sandy Bridge, and moves that later cores eliminate.
metrics:
  flag_merge_active:
    title: Flag merges
    formula: flag_merge_cycles / cycles
    unit: fraction
    about: The share of cycles with an operation in flight that merges partly written flags.
  flag_merges_pending:
    title: In flight
    formula: flag_merge_occupancy / cycles
    range: [0, 168]
    about: The mean number of operations in flight that merge partly written flags.
  slow_lea_active:
    title: Slow LEA
    formula: slow_lea_cycles / cycles
    unit: fraction
    about: The share of cycles in which a slow form of LEA, such as one with three parts, was renamed.
  single_multiplies_pki:
    title: FP32 mul/ki
    formula: 1000 * single_multiplies / instructions
    unit: per_ki
    about: Single-precision multiplies renamed, in 1,000 instructions.
  moves_eliminated:
    title: Eliminated
    formula: (int_moves_removed + simd_moves_removed) / (int_moves + simd_moves)
    unit: fraction
    about: The share of candidate register moves that rename did without an execution unit.
  int_moves_eliminated:
    title: Int elim
    formula: int_moves_removed / int_moves
    unit: fraction
    about: The share of candidate integer moves that were eliminated.
  simd_moves_eliminated:
    title: SIMD elim
    formula: simd_moves_removed / simd_moves
    unit: fraction
    about: The share of candidate vector moves that were eliminated.
  int_moves_pki:
    title: Int mov/ki
    formula: 1000 * int_moves / instructions
    unit: per_ki
    about: Integer moves that rename tried to eliminate, in 1,000 instructions.
  simd_moves_pki:
    title: SIMD mov/ki
    formula: 1000 * simd_moves / instructions
    unit: per_ki
    about: Vector moves that rename tried to eliminate, in 1,000 instructions.

terms:
  int_moves: int_moves_removed + int_moves_kept
  simd_moves: simd_moves_removed + simd_moves_kept

views:
  rename-stalls:
    title: Rename stalls
    about: Instructions that are slow to rename.
    needs: [flag_merge_active]
    metrics: [ipc, flag_merge_active, flag_merges_pending, slow_lea_active, single_multiplies_pki]
  moves:
    title: Move elimination
    about: Register moves that cost no execution.
    needs: [moves_eliminated]
    metrics: [ipc, moves_eliminated, int_moves_eliminated, int_moves_pki, simd_moves_eliminated,
              simd_moves_pki]

demo:
  flag_merge_cycles: 0.004 * instructions
  flag_merge_occupancy: 1.3 * flag_merge_cycles
  slow_lea_cycles: 0.008 * instructions
  single_multiplies: 0.2 * fp_instructions
  int_moves_removed: 0.06 * instructions
  int_moves_kept: 0.012 * instructions
  simd_moves_removed: 0.15 * fp_instructions
  simd_moves_kept: 0.02 * fp_instructions
