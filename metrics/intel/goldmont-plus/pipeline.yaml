events:
  decoder_overrides: {spec: "cpu/event=0xe6,umask=0x01/", vendor: BACLEARS.ALL}
  conditional_resteers: {spec: "cpu/event=0xe6,umask=0x10/", vendor: BACLEARS.COND}
  return_resteers: {spec: "cpu/event=0xe6,umask=0x08/", vendor: BACLEARS.RETURN}
  l1i_miss_stall_cycles: {spec: "cpu/event=0x86,umask=0x02/", vendor: FETCH_STALL.ICACHE_FILL_PENDING_CYCLES}
  fetch_stall_cycles: {spec: "cpu/event=0x86/", vendor: FETCH_STALL.ALL}
  wrong_predecodes: {spec: "cpu/event=0xe9,umask=0x01/", vendor: DECODE_RESTRICTION.PREDECODE_WRONG}
  microcode_entries: {spec: "cpu/event=0xe7,umask=0x01/", vendor: MS_DECODED.MS_ENTRY}
  resource_slots: {spec: "cpu/event=0xca,umask=0x01/", vendor: ISSUE_SLOTS_NOT_CONSUMED.RESOURCE_FULL}
  clears: {spec: "cpu/event=0xc3/", vendor: MACHINE_CLEARS.ALL}
  disambiguation_clears: {spec: "cpu/event=0xc3,umask=0x08/", vendor: MACHINE_CLEARS.DISAMBIGUATION}
  ordering_clears: {spec: "cpu/event=0xc3,umask=0x02/", vendor: MACHINE_CLEARS.MEMORY_ORDERING}
  page_fault_clears: {spec: "cpu/event=0xc3,umask=0x20/", vendor: MACHINE_CLEARS.PAGE_FAULT}
  fp_assist_clears: {spec: "cpu/event=0xc3,umask=0x04/", vendor: MACHINE_CLEARS.FP_ASSIST}
  code_write_clears: {spec: "cpu/event=0xc3,umask=0x01/", vendor: MACHINE_CLEARS.SMC}

metrics:
  conditional_resteers_pki:
    title: Cond/ki
    formula: 1000 * conditional_resteers / instructions
    unit: per_ki
    about: Times that decode redirected fetch for a conditional branch, in 1,000 instructions.
  return_resteers_pki:
    title: Return/ki
    formula: 1000 * return_resteers / instructions
    unit: per_ki
    about: Times that decode redirected fetch for a return, in 1,000 instructions.
  wrong_predecodes_pki:
    title: Predecode/ki
    formula: 1000 * wrong_predecodes / instructions
    unit: per_ki
    about: Instruction lengths that were predicted wrongly and slowed decode, in 1,000 instructions.
  microcode_entries_pki:
    title: Microcode/ki
    formula: 1000 * microcode_entries / instructions
    unit: per_ki
    about: Starts of a microcode flow in 1,000 instructions.
  resource_stalled:
    title: Full
    formula: resource_slots / topdown_slots
    unit: fraction
    about: Issue slots lost because a queue or buffer of the back end was full.
  recovery_stalled:
    title: Recovery
    formula: recovery_slots / topdown_slots
    unit: fraction
    about: Issue slots lost while recovering from a mispredict or a similar event.
  clears_pki:
    title: Clears/ki
    formula: 1000 * clears / instructions
    unit: per_ki
    about: Pipeline flushes other than mispredicts, in 1,000 instructions.
  disambiguation_clears_pki:
    title: Disambig/ki
    formula: 1000 * disambiguation_clears / instructions
    unit: per_ki
    about: Flushes because a load ran ahead of a store to the same place, in 1,000 instructions.
  ordering_clears_pki:
    title: Ordering/ki
    formula: 1000 * ordering_clears / instructions
    unit: per_ki
    about: Flushes because another core may have changed what a load had read, in 1,000 instructions.
  page_fault_clears_pki:
    title: Fault/ki
    formula: 1000 * page_fault_clears / instructions
    unit: per_ki
    about: Flushes for page faults in 1,000 instructions.
  fp_assist_clears_pki:
    title: FP assist/ki
    formula: 1000 * fp_assist_clears / instructions
    unit: per_ki
    about: Flushes for floating-point cases that need microcode, such as denormals, in 1,000 instructions.
  code_write_clears_pki:
    title: SMC/ki
    formula: 1000 * code_write_clears / instructions
    unit: per_ki
    about: Flushes because a store went to a page of running code, in 1,000 instructions.

views:
  branch-targets:
    title: Branch targets
    about: Branches that decode caught after the predictor had missed them.
    needs: [decoder_overrides_pki]
    metrics: [ipc, branch_mpki, decoder_overrides_pki, conditional_resteers_pki, return_resteers_pki]
  fetch:
    title: Instruction fetch
    about: The L1 instruction cache and its TLB.
    needs: [l1i_hitrate]
    metrics: [ipc, l1i_hitrate, l1i_mpki, l1i_hit_bandwidth, l1i_miss_stall, fetch_stall, itlb_mpki]
  decode:
    title: Decode
    about: What slows the decoders, and how much of their work is thrown away.
    needs: [wrong_predecodes_pki]
    metrics: [ipc, wrong_predecodes_pki, microcode_entries_pki, ops_per_instruction, discarded_ops]
  issue-stalls:
    title: Issue stalls
    about: Why issue slots go unused.
    needs: [resource_stalled]
    metrics: [ipc, frontend_bound, backend_bound, resource_stalled, recovery_stalled]
  clears:
    title: Machine clears
    about: Pipeline flushes other than mispredicts, by cause.
    needs: [clears_pki]
    metrics: [ipc, clears_pki, disambiguation_clears_pki, ordering_clears_pki, page_fault_clears_pki,
              fp_assist_clears_pki, code_write_clears_pki]

demo:
  conditional_resteers: 0.5 * decoder_overrides
  return_resteers: 0.1 * decoder_overrides
  l1i_miss_stall_cycles: 0.12 * frontend_slots * scene_frontend
  fetch_stall_cycles: 0.2 * frontend_slots
  wrong_predecodes: 0.3 * l1i_misses
  microcode_entries: 0.003 * instructions
  resource_slots: lost_slots * lost_to_backend
  disambiguation_clears: 0.0001 * loads
  ordering_clears: 0.00004 * loads
  page_fault_clears: page_faults
  fp_assist_clears: 0.00001 * fp_instructions
  code_write_clears: 0.000001 * instructions
  clears: disambiguation_clears + ordering_clears + page_fault_clears + fp_assist_clears + code_write_clears
