# Hold-ups in fetch and execution that several vendors count.
metrics:
  decoder_overrides_pki:
    title: Dec redir/ki
    formula: 1000 * decoder_overrides / instructions
    unit: per_ki
    about: Branches that only the decoders found or corrected, in 1,000 instructions. Large code raises it.
  fetch_stall:
    title: Fetch stall
    formula: fetch_stall_cycles / cycles
    unit: fraction
    about: The share of cycles in which instruction fetch stood still, for a miss or because later stages were full.
  divider_active:
    title: Div busy
    formula: divider_active_cycles / cycles
    unit: fraction
    about: The share of cycles in which the integer divider was working.
