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
    The core waits for data or for its execution units. The `memory` and `l2` views tell which.
  memory_bound: &memory
    The core waits for data. Make the data smaller, walk it in order, and reuse it while it is in the cache.
  core_bound: &core
    The execution units are the limit. Break long chains of dependent operations, avoid divisions, and
    use vector instructions.
  retiring: &retiring
    The pipeline does useful work, so only fewer instructions make it faster. Try a better algorithm,
    or vector instructions.
  heavy_operations: &heavy
    Much time goes to microcode. Look for denormal numbers, gathers, and string instructions on short data.
  smt_contention:
    The core's other thread takes the slots. Give the work cores of its own, or run fewer threads.
  resource_bound: *memory
  frontend_stalled: *frontend
  backend_stalled: *backend
  backend_memory_stalled: *memory

  tma_frontend_bound: *frontend
  tma_fetch_latency: *fetch-latency
  tma_ifetch_latency: *fetch-latency
  tma_icache_misses:
    The hot code does not fit the instruction cache. Put it together, with profile-guided optimization
    or BOLT, and unroll and inline less.
  tma_itlb_misses: The hot code is spread over too many pages. Put it together, or map it with huge pages.
  tma_branch_resteers:
    Fetch restarts after branches that were mispredicted or not seen before. Make them predictable, and fewer.
  tma_ms_switches: Fetch often switches to microcode. Replace the complex instructions in hot loops.
  tma_lcp: Instructions with 16-bit immediates slow the decoders. Use 32-bit operands.
  tma_dsb_switches: &op-cache
    The hot code falls out of the op cache. Unroll less, and keep jumps off 32-byte boundaries.
  tma_fetch_bandwidth: *fetch-bandwidth
  tma_ifetch_bandwidth: *fetch-bandwidth
  tma_mite: *op-cache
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
  tma_fb_full: &bandwidth
    More data is asked for than can be delivered. Move fewer bytes, with smaller types or by working in
    blocks that fit the cache. More prefetching will not help.
  tma_l2_bound: The data misses the L1 cache. Work in smaller blocks, or pack the data more tightly.
  tma_l3_bound: The data misses the L2 cache. Work in blocks that fit it, or prefetch.
  tma_contested_accesses: &sharing
    Threads write to the same cache lines. Give each its own lines, by padding or by copies.
  tma_data_sharing: Threads read lines that other cores hold. Let one thread work on each part of the data.
  tma_sq_full: *bandwidth
  tma_dram_bound: &dram
    Loads wait for DRAM. Make the data smaller, and walk it in order so that the prefetchers can follow.
  tma_l3_miss_bound: *dram
  tma_mem_bandwidth: *bandwidth
  tma_mem_latency:
    Loads wait for DRAM, a few at a time. Prefetch, look up several items at once, or replace linked
    structures by arrays.
  tma_remote_mem: The data is in another socket's memory. Bind threads and their memory to one node, as with numactl.
  tma_remote_cache: The data is in another socket's cache. Keep the threads that share data on one socket.
  tma_store_bound: Stores wait. Write in order, and use non-temporal stores for data that is not read again soon.
  tma_false_sharing: *sharing
  tma_split_stores: *split
  tma_dtlb_store: *tlb
  tma_core_bound: *core
  tma_divider: Divisions and square roots are the limit. Multiply by a reciprocal, or divide by constants.
  tma_serializing_operation: The core waits at fences or in spin loops. Look for contended locks.
  tma_retiring: *retiring
  tma_fp_scalar: The arithmetic is scalar. Let the compiler vectorize it, as with -O3 and -march=native.
  tma_heavy_operations: *heavy
  tma_assists: The core needs microcode for special cases. Flush denormal numbers to zero, and avoid page faults.
