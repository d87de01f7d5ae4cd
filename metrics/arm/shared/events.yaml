# A core lists the architected events that it has, and the rest are not served. Linux's generic
# `branches` and `branch-misses` stay as they are, but can be speculative or partial counts, so
# the metrics use the retired ones.
events:
  retired_branches: cpu/br_retired/
  retired_branch_misses: cpu/br_mis_pred_retired/
  predicted_branches: cpu/br_pred/
  wrong_predictions: cpu/br_mis_pred/
  ops_retired: cpu/op_retired/
  l1d_accesses: cpu/l1d_cache/
  l1d_misses: cpu/l1d_cache_refill/
  l1i_accesses: cpu/l1i_cache/
  l1i_misses: cpu/l1i_cache_refill/
  l2_accesses: cpu/l2d_cache/
  l2_misses: cpu/l2d_cache_refill/
  l2_fills: l2_misses
  l2_writebacks: cpu/l2d_cache_wb/
  l3_accesses: cpu/l3d_cache/
  l3_misses: cpu/l3d_cache_refill/
  dtlb_misses: cpu/l1d_tlb_refill/
  dtlb_walks: cpu/dtlb_walk/
  itlb_misses: cpu/l1i_tlb_refill/
  itlb_walks: cpu/itlb_walk/
  frontend_stall_cycles: cpu/stall_frontend/
  backend_stall_cycles: cpu/stall_backend/
  memory_stall_cycles: cpu/stall_backend_mem/

terms:
  line_bytes: cache_line    # from 32 to 256, by model

demo:
  retired_branches: branches
  retired_branch_misses: branch_misses
  predicted_branches: 1.2 * branches
  wrong_predictions: 1.15 * branch_misses
  stall_cycles: cycles - instructions / 3
  frontend_stall_cycles: lost_to_frontend * stall_cycles
  backend_stall_cycles: lost_to_backend * stall_cycles
  memory_stall_cycles: backend_on_memory * backend_stall_cycles
