# Rates a second on one simulated CPU. The scene gives these, each from 0 to 1:
# scene_load, scene_memory, scene_branchy, scene_frontend and scene_fp.
# The simulator gives `share`, and `speed` and `clock_speed`: what controls that are off leave of IPC and clock.
demo:
  tsc: 3.4e9
  mperf: tsc * scene_load
  ref_cycles: mperf
  cycles: mperf * clock_speed * (1.24 - 0.14 * scene_load)
  aperf: cycles
  instructions: cycles * speed / (0.5 + 2.4 * scene_memory * scene_memory + 0.8 * scene_branchy + 0.7 * scene_frontend)
  ops_retired: 1.1 * instructions

  branches: instructions * (0.14 + 0.08 * scene_branchy)
  taken_branches: 0.6 * branches
  branch_misses: branches * (0.003 + 0.16 * scene_branchy * scene_branchy)

  l1d_accesses: 0.4 * instructions
  l1d_misses: l1d_accesses * (0.015 + 0.2 * scene_memory)
  l1i_accesses: 0.2 * instructions
  l1i_misses: l1i_accesses * (0.002 + 0.12 * scene_frontend)
  l2_accesses: l1d_misses + l1i_misses
  l2_misses: l2_accesses * (0.12 + 0.5 * scene_memory)
  l2_hits: l2_accesses - l2_misses
  l2_fills: l2_misses
  l2_writebacks: 0.3 * l2_misses
  l3_accesses: l2_misses
  l3_misses: l3_accesses * (0.05 + 0.55 * scene_memory * scene_memory)
  l3_hits: l3_accesses - l3_misses
  cache_references: l3_accesses
  cache_misses: l3_misses
  dram_read_lines: 1.1 * l3_misses
  dram_write_lines: 0.35 * l3_misses
  local_dram_fills: 0.7 * l3_misses
  memory_bytes: 64 * (dram_read_lines + dram_write_lines)
  local_memory_bytes: 0.93 * memory_bytes
  l3_byte_seconds: scene_load * (1.0e5 + 2.2e6 * scene_memory * scene_memory)
  remote_dram_fills: 0.05 * l3_misses

  dtlb_misses: l1d_accesses * (0.002 + 0.04 * scene_memory)
  dtlb_walks: dtlb_misses * (0.05 + 0.4 * scene_memory)
  itlb_misses: 0.1 * l1i_misses
  itlb_walks: 0.15 * itlb_misses
  fp_instructions: instructions * (0.002 + 0.3 * scene_fp)

  # Shares of the issue slots that retire nothing. The three add up to 1.
  stall_weight: 0.3 + 3 * scene_memory * scene_memory + scene_branchy + scene_frontend
  lost_to_frontend: (0.08 + scene_frontend) / stall_weight
  lost_to_speculation: (0.04 + scene_branchy) / stall_weight
  lost_to_backend: 1 - lost_to_frontend - lost_to_speculation
  backend_on_memory: 0.2 + 0.7 * scene_memory

  core_energy: 0.3 + scene_load * (3.5 + 2 * scene_fp)
  package_energy: core_energy + 14 * share
  graphics_energy: 0.6 * share
  dram_energy: 2 * share + 1.2e-8 * l3_misses
  platform_energy: 1.3 * package_energy + dram_energy
  degree_seconds: (42 + 35 * scene_load) * share
  throttling: 0
  power_limiting: 0

  total_time: 1
  busy_time: scene_load
  user_time: 0.9 * scene_load
  kernel_time: 0.1 * scene_load
  iowait_time: 0.02 * (1 - scene_load)
  steal_time: 0
  cpu_clock: 1e9
  task_clock: 1e9 * scene_load
  context_switches: 150 + 2500 * scene_load * scene_frontend
  cpu_migrations: 0.03 * context_switches
  run_queue_time: 0.04 * scene_load * scene_load
  cpu_stall_time: 0.8 * run_queue_time
  memory_stall_time: 0.002 * scene_memory
  io_stall_time: 0.5 * iowait_time
  throttled_time: 0
  major_faults: 0
  page_faults: scene_load * (40 + 9000 * scene_memory)
