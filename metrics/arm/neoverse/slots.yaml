# Arm's top-down method, from V1 and N2 on. The stall events also count the recovery from a mispredict,
# so each core's file says how many cycles of those to move to bad speculation.
events:
  stalled_slots: cpu/stall_slot/
  frontend_stalled_slots: cpu/stall_slot_frontend/
  backend_stalled_slots: cpu/stall_slot_backend/
  speculated_ops: cpu/op_spec/
  scalable_fp_ops: {spec: cpu/config=0x80c0/, vendor: FP_SCALE_OPS_SPEC}
  fixed_fp_ops: {spec: cpu/config=0x80c1/, vendor: FP_FIXED_OPS_SPEC}

terms:
  overcounted_slots: 0
  topdown_slots: issue_width * cycles
  used_slots: topdown_slots - (stalled_slots - overcounted_slots)
  retiring_slots: used_slots * ops_retired / speculated_ops
  frontend_slots: frontend_stalled_slots - overcounted_slots - issue_width * frontend_recovery_cycles
  backend_slots: backend_stalled_slots - issue_width * backend_recovery_cycles
  bad_speculation_slots: used_slots - retiring_slots +
    issue_width * (frontend_recovery_cycles + backend_recovery_cycles)
  # SVE's operations are counted as if its vectors had 128 bits.
  fp_operations: fixed_fp_ops + sve_bits / 128 * scalable_fp_ops

metrics:
  flops:
    formula: fp_operations / seconds
    about: Floating-point operations of any precision each second, at one a vector lane and two a fused
      multiply-add. Those on a wrong path count too.

demo:
  overcounted_slots: 0
  lost_slots: issue_width * cycles - ops_retired
  recovery_slots: issue_width * (frontend_recovery_cycles + backend_recovery_cycles)
  unused_slots: lost_slots - recovery_slots
  speculated_ops: ops_retired + unused_slots * lost_to_speculation
  frontend_stalled_slots: unused_slots * lost_to_frontend + issue_width * frontend_recovery_cycles + overcounted_slots
  backend_stalled_slots: unused_slots * lost_to_backend + issue_width * backend_recovery_cycles
  stalled_slots: frontend_stalled_slots + backend_stalled_slots
  fixed_fp_ops: 2 * fp_instructions
  scalable_fp_ops: fp_instructions
