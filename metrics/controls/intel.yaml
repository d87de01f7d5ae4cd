registers:
  # MSR_PREFETCH_CONTROL. The L2 AMP prefetcher is left out: sources disagree on its bit.
  - families: [sandybridge, sandybridge-ep, ivybridge, haswell, haswell-ep, broadwell, skylake, skylake-sp,
               icelake, icelake-sp, tigerlake, sapphirerapids, emeraldrapids, graniterapids,
               alderlake/p, meteorlake/p, arrowlake/p, lunarlake/p]
    register: 0x1a4
    scope: core
    off_bits: {l2-stream: 0, l2-adjacent: 1, l1d-next-line: 2, l1d-ip: 3}

  - families: [alderlake/e, alderlake-n, meteorlake/e, arrowlake/e, arrowlake/lp, lunarlake/e, sierraforest]
    register: 0x1a4
    scope: core
    off_bits: {l2-stream: 0, l1d-next-line: 2, l1d-ip: 3}

  - families: [goldmont-plus]
    register: 0x1a4
    scope: core
    off_bits: {l2-stream: 0, l1d-next-line: 2}

  # IA32_MISC_ENABLE
  - families: [sandybridge, sandybridge-ep, ivybridge, haswell, haswell-ep, broadwell, skylake, skylake-sp,
               icelake, icelake-sp, tigerlake, sapphirerapids, emeraldrapids, graniterapids, goldmont-plus,
               alderlake, alderlake-n, meteorlake, arrowlake, lunarlake, sierraforest]
    register: 0x1a0
    scope: socket
    needs: {leaf: 0x6, word: eax, bit: 1, hidden_while_off: true}
    off_bits: {boost: 38}
    demo_value: 0x850089
