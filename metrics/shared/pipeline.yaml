# Hold-ups in fetch and execution that several vendors count.
terms:
  divider_cycles: cycles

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
    about: The share of cycles in which instruction fetch stood still. AMD also counts those in which later
      stages were full.
  divider_active:
    title: Div busy
    formula: divider_active_cycles / divider_cycles
    unit: fraction
    about: The share of cycles in which the divider was working. On Zen it is the integer divider alone.
  l1i_miss_stall:
    title: L1I stall
    formula: l1i_miss_stall_cycles / cycles
    unit: fraction
    about: The share of cycles in which fetch waited for an L1 instruction cache miss. Ivy Bridge counts
      TLB misses too.
