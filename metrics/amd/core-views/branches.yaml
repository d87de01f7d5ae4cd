metrics:
  return_accuracy:
    title: Ret acc
    higher_is_better: true
    formula: 1 - return_misses / returns
    unit: fraction
    about: The share of retired near returns that were predicted correctly.
  return_mpki:
    title: Ret MPKI
    formula: 1000 * return_misses / instructions
    unit: per_ki
    range: [0, 1000]
    about: Mispredicted near returns in 1,000 instructions. Deep or unbalanced calls cause them.
  return_stack_hits_pki:
    title: RS hits/ki
    formula: 1000 * return_stack_hits / instructions
    unit: per_ki
    about: Returns whose target came from the return stack, in 1,000 instructions. Speculative ones count.
  return_stack_overflows_pki:
    title: RS over/ki
    formula: 1000 * return_stack_overflows / instructions
    unit: per_ki
    about: Calls that found the return stack full, in 1,000 instructions. Speculative ones count.
  indirect_accuracy:
    title: Ind acc
    higher_is_better: true
    formula: 1 - indirect_misses / indirect_branches
    unit: fraction
    about: The share of indirect branches that were predicted correctly. Before Zen 3 it is a share of the indirect predictor's guesses, speculative ones too.
  indirect_mpki:
    title: Ind MPKI
    formula: 1000 * indirect_misses / instructions
    unit: per_ki
    range: [0, 1000]
    about: Mispredicted indirect branches in 1,000 instructions.
  indirect_predictions_pki:
    title: Ind pred/ki
    formula: 1000 * indirect_predictions / instructions
    unit: per_ki
    about: Times that a branch with several targets needed the indirect predictor, in 1,000 instructions.
  indirect_overhead:
    title: Ind cost
    formula: slow_target_bubbles * indirect_predictions / cycles
    unit: fraction
    about: The share of cycles that the branch predictor spent waiting for the indirect predictor. Queues may hide them.
  l1_btb_overrides_pki:
    title: L1 BTB/ki
    formula: 1000 * l1_btb_overrides / instructions
    unit: per_ki
    about: Times that the first-level target buffer corrected a quicker guess, in 1,000 instructions.
  l2_btb_overrides_pki:
    title: L2 BTB/ki
    formula: 1000 * l2_btb_overrides / instructions
    unit: per_ki
    about: Times that the second-level target buffer corrected a quicker guess, in 1,000 instructions.
  l1_btb_overhead:
    title: L1 BTB cost
    formula: quick_target_bubbles * l1_btb_overrides / cycles
    unit: fraction
    about: The share of cycles that the branch predictor spent waiting for the first-level target buffer.
  l2_btb_overhead:
    title: L2 BTB cost
    formula: slow_target_bubbles * l2_btb_overrides / cycles
    unit: fraction
    about: The share of cycles that the branch predictor spent waiting for the second-level target buffer.
  fused_branch_share:
    title: Fused
    formula: fused_branches / branches
    unit: fraction
    about: The share of retired branches that were fused with the instruction before them.

views:
  branch-kinds:
    title: Branch kinds
    about: Indirect branches and returns, and how well each is predicted.
    needs: [return_mpki]
    metrics: [ipc, branch_share, taken_share, indirect_accuracy, indirect_mpki, return_accuracy, return_mpki,
              return_stack_hits_pki, return_stack_overflows_pki]
  branch-targets:
    title: Branch targets
    about: How often the slower predictors have to supply a branch's target.
    needs: [l2_btb_overrides_pki]
    metrics: [ipc, l1_btb_overrides_pki, l1_btb_overhead, l2_btb_overrides_pki, l2_btb_overhead,
              indirect_predictions_pki, indirect_overhead, decoder_overrides_pki, fused_branch_share]

demo:
  returns: 0.08 * branches
  return_misses: 0.03 * branch_misses
  return_stack_hits: 1.1 * returns
  return_stack_overflows: 0.002 * returns
  indirect_branches: 0.05 * branches
  indirect_predictions: 0.04 * branches
  indirect_misses: 0.12 * branch_misses
  l1_btb_overrides: 0.3 * taken_branches
  l2_btb_overrides: taken_branches * (0.01 + 0.2 * scene_frontend)
  decoder_overrides: taken_branches * (0.001 + 0.03 * scene_frontend)
  fused_branches: 0.55 * branches
