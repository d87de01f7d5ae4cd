# The shared names, as pmc(1)'s. P6 came before the architectural events.
events:
  cycles: unhalted-cycles
  instructions: ins-retired
  ref_cycles: none
  ops_retired: uops-retired
  branches: branch-retired
  branch_misses: branch-miss-retired
  taken_branches: branch-taken-retired
  l1d_accesses: mem-refs
  l1d_misses: l1cache-lines
  l1i_accesses: ins-fetch
  l1i_misses: ins-fetch-misses
  l2_accesses: l2cache-reqs
  l2_misses: {spec: "cpu/event=0x2e,umask=0x01/", vendor: "L2_RQSTS:I"}
  l2_fills: l2cache-lines
  l2_writebacks: l2cache-mlines-evict
  cache_references: l2_accesses
  cache_misses: l2_misses

terms:
  line_bytes: 32

views:
  overview:
    title: Overview
    about: The core and its L2.
    needs: [ipc]
    metrics: [busy, ipc, branch_mpki, l2_hitrate, l2_mpki]

demo:
  tsc: 1e9
  cache_references: l2_accesses
  cache_misses: l2_misses
  fpu_flops: 0.5 * fp_instructions
