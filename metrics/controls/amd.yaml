# Where two registers have one control, the first that the CPU offers is used.
registers:
  # PrefetchControl
  - families: [zen3, zen4, zen5]
    register: 0xc0000108
    scope: core
    needs: {leaf: 0x80000021, word: eax, bit: 13}
    off_bits: {l1d-stream: 0, l1d-stride: 1, l1d-region: 2, l2-stream: 3, l2-up-down: 5}

  - families: [zen1, zen2, zen3, zen4, zen5]
    register: 0xc0011022
    scope: core
    undocumented: true
    off_bits: {l1d-stream: 16}

  - families: [zen1, zen2, zen3, zen4, zen5]
    register: 0xc001102b
    scope: core
    undocumented: true
    on_bits: {l2-stream: 0}
    demo_value: 0x1

  - families: [zen1, zen2, zen3, zen4, zen5]
    register: 0xc0011021
    scope: core
    undocumented: true
    off_bits: {op-cache: 5}

  # HWCR: Core Performance Boost. The threads of a core share one clock.
  - families: [piledriver, zen1, zen2, zen3, zen4, zen5]
    register: 0xc0010015
    scope: core
    needs: {leaf: 0x80000007, word: edx, bit: 9}
    off_bits: {boost: 25}
    demo_value: 0x9000011

  # The processor name string
  - families: [zen1, zen2, zen3, zen4, zen5]
    register: 0xc0010030
    scope: core
    texts: {cpu-name: 6}
