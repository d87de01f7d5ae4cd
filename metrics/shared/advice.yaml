# What to try for each node of the tree. A node that is not here takes the advice of the nearest above it.
# The names that start with `tma_` are those of Intel's tables.
advice:
  frontend_bound: &frontend
    The core waits for instructions. Try profile-guided and link-time optimization, which make the hot
    code smaller and put it together.
  fetch_latency: &fetch-latency
    Fetch stops for cache misses, TLB misses or redirects. Put the hot functions together, with
    profile-guided optimization or BOLT, and inline less cold code.
  fetch_bandwidth: &fetch-bandwidth
    Instructions arrive too slowly. Keep hot loops small enough for the op cache, align them, and lay
    them out with fewer taken branches.
  bad_speculation: &speculation
    Work is thrown away. Find the branches that mispredict, and make them predictable or remove them.
  branch_mispredicts: &mispredicts
    Branches are hard to predict. Sort or group the data, or replace the branch by a conditional move
    or a table.
  machine_clears: &clears
    The pipeline is flushed. Look for threads that write to one cache line, and for code that is
    written while it runs.
  backend_bound: &backend
    The core waits for data or for its execution units. Many misses in the `l2` view point to the data.
  memory_bound: &memory
    The core waits for data. Make the data smaller, walk it in order, and reuse it while it is in the cache.
  core_bound: &core
    The execution units are the limit. Break long chains of dependent operations, avoid divisions, and
    use vector instructions.
  retiring: &retiring
    The pipeline does useful work, so only fewer instructions make it faster. Try a better algorithm,
    or vector instructions.
  heavy_operations: &heavy
    Many instructions take several operations each. Look for denormal numbers, gathers, and string
    instructions on short data.
  smt_contention:
    The core's other thread takes the slots. Give the work cores of its own, or run fewer threads.
  resource_bound: *memory
  frontend_stalled: *frontend
  backend_stalled: *backend
  backend_memory_stalled: *memory

  tma_frontend_bound: *frontend
  tma_fetch_latency: *fetch-latency
  tma_ifetch_latency: *fetch-latency
  tma_icache_misses: &icache
    The hot code does not fit the instruction cache. Put it together, with profile-guided optimization
    or BOLT, and unroll and inline less.
  tma_itlb_misses: &itlb The hot code is spread over too many pages. Put it together, or map it with huge pages.
  tma_branch_resteers: &resteers
    Fetch restarts after branches that were mispredicted or not seen before. Make them predictable, and fewer.
  tma_mispredicts_resteers: *mispredicts
  tma_clears_resteers: *clears
  tma_unknown_branches: &unknown-branches
    The hot code has more branches than the predictor remembers. Lay it out so that fewer are taken,
    with profile-guided optimization or BOLT.
  tma_ms_switches: &microcode Fetch often switches to microcode. Replace the complex instructions in hot loops.
  tma_lcp: Instructions with 16-bit immediates slow the decoders. Use 32-bit operands.
  tma_dsb_switches: &op-cache
    The hot code falls out of the op cache. Unroll less, and keep jumps off 32-byte boundaries.
  tma_fetch_bandwidth: *fetch-bandwidth
  tma_ifetch_bandwidth: *fetch-bandwidth
  tma_mite: *op-cache
  tma_dsb: The code is in the op cache, but leaves it in small pieces. Align hot loops, and take fewer branches in them.
  tma_ms: *microcode
  tma_bad_speculation: *speculation
  tma_branch_mispredicts: *mispredicts
  tma_machine_clears: *clears
  tma_backend_bound: *backend
  tma_resource_bound: *memory
  tma_memory_bound: *memory
  tma_l1_bound:
    Loads wait although their data is near. Look for chains of pointers, and for loads of what was just stored.
  tma_dtlb_load: &tlb The data is spread over too many pages. Use huge pages, or keep related data together.
  tma_store_fwd_blk:
    Loads wait for earlier stores of another size. Read data with the size and alignment that it was written with.
  tma_lock_latency: Atomic operations are the cost. Use fewer, for example with a counter for each thread.
  tma_split_loads: &split Accesses cross cache lines. Align the data.
  tma_4k_aliasing: Loads wait for stores that lie a multiple of 4 KB away. Shift one of the arrays by a few cache lines.
  tma_fb_full: &bandwidth
    More data is asked for than can be delivered. Move fewer bytes, with smaller types or by working in
    blocks that fit the cache. More prefetching will not help.
  tma_l2_bound: &l1-misses The data misses the L1 cache. Work in smaller blocks, or pack the data more tightly.
  tma_l3_bound: &l2-misses The data misses the L2 cache. Work in blocks that fit it, or prefetch.
  tma_contested_accesses: &sharing
    Threads write to the same cache lines. Give each its own lines, by padding or by copies.
  tma_data_sharing: Threads read lines that other cores hold. Let one thread work on each part of the data.
  tma_sq_full: *bandwidth
  tma_dram_bound: &dram
    Loads wait for DRAM. Make the data smaller, and walk it in order so that the prefetchers can follow.
  tma_l3_miss_bound: *dram
  tma_mem_bandwidth: *bandwidth
  tma_mba_stalls: The memory's bandwidth is rationed for this work. Look at the MB line of its resctrl group's schemata.
  tma_mem_latency:
    Loads wait for DRAM, a few at a time. Prefetch, look up several items at once, or replace linked
    structures by arrays.
  tma_remote_mem: The data is in another socket's memory. Bind threads and their memory to one node, as with numactl.
  tma_remote_cache: The data is in another socket's cache. Keep the threads that share data on one socket.
  tma_store_bound: &stores Stores wait. Write in order, and use non-temporal stores for data that is not read again soon.
  tma_streaming_stores: Non-temporal stores wait. Write whole cache lines with them, and few streams at a time.
  tma_false_sharing: *sharing
  tma_split_stores: *split
  tma_dtlb_store: *tlb
  tma_core_bound: *core
  tma_divider: Divisions and square roots are the limit. Multiply by a reciprocal, or divide by constants.
  tma_serializing_operation: &serializing The core waits at fences or in spin loops. Look for contended locks.
  tma_amx_busy: The matrix unit is the limit. Only fewer tile operations, or narrower number types, make it faster.
  tma_ports_utilized_3m: The execution ports are full. Run fewer operations, as with wider vectors.
  tma_mixing_vectors: &mixing SSE and AVX code are mixed. Build all of it for AVX, or run VZEROUPPER between the two.
  tma_retiring: *retiring
  tma_fp_scalar: The arithmetic is scalar. Let the compiler vectorize it, as with -O3 and -march=native.
  tma_x87_use: The arithmetic uses the old x87 unit. Avoid `long double`, and build for SSE or AVX.
  tma_fp_vector: &vectors The arithmetic is in vectors already. Try wider ones, or narrower number types.
  tma_int_operations: *vectors
  tma_memory_operations: Much of the work is loads and stores. Keep values in registers, and copy less.
  tma_nop_instructions: Many instructions are padding. Align fewer loops and jumps in the hot code.
  tma_heavy_operations: *heavy
  tma_few_uops_instructions:
    Many instructions take a few operations each, as those that change a value in memory do. Prefer
    simpler ones in hot loops.
  tma_microcode_sequencer:
    Much time goes to microcode. Look for denormal numbers, gathers, and string instructions on short data.
  tma_assists: The core needs microcode for special cases. Flush denormal numbers to zero, and avoid page faults.
  tma_page_faults: Pages are touched for the first time. Reuse memory, map it ahead of time, or use huge pages.
  tma_fp_assists: Denormal numbers need microcode. Flush them to zero.
  tma_avx_assists: *mixing

  # Intel's E-cores have these too.
  tma_branch_detect: *unknown-branches
  tma_branch_resteer: *resteers
  tma_non_mem_scheduler: *core
  tma_serialization: *serializing

  # Arm's tables.
  frontend_mem_bound: *fetch-latency
  frontend_mem_cache_bound: *icache
  frontend_mem_tlb_bound: *itlb
  frontend_core_flow_bound: *unknown-branches
  frontend_core_flush_bound: *speculation
  backend_core_bound: *core
  backend_mem_bound: *memory
  backend_cache_l1d_bound: *l1-misses
  backend_cache_l2d_bound: *l2-misses
  backend_mem_store_bound: *stores
  backend_mem_tlb_bound: *tlb
