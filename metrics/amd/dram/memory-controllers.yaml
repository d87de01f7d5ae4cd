# Each column command moves one line.
events:
  dram_read_lines: {spec: "amd_umc/event=0x0a,rdwrmask=1/", vendor: umc_cas_cmd.rd}
  dram_write_lines: {spec: "amd_umc/event=0x0a,rdwrmask=2/", vendor: umc_cas_cmd.wr}
  memory_clocks: {spec: "amd_umc/event=0x00/", vendor: umc_mem_clk}
  data_slot_clocks: {spec: "amd_umc/event=0x14/", vendor: umc_data_slot_clks.all}
  row_activations: {spec: "amd_umc/event=0x05/", vendor: umc_act_cmd.all}

terms:
  dram_read_bytes: line_bytes * dram_read_lines
  dram_write_bytes: line_bytes * dram_write_lines

metrics:
  memory_bus_use:
    title: Bus busy
    formula: data_slot_clocks / 2 / memory_clocks
    unit: fraction
    about: The share of the memory clock's cycles in which the data bus carried data.
  memory_clock:
    title: Mem clock
    higher_is_better: true
    formula: memory_clocks / time(memory_clocks)
    unit: hertz
    range: [0, 1.0e+10]
    about: The clock of the memory controllers.
  lines_per_activation:
    title: Lines/row
    formula: (dram_read_lines + dram_write_lines) / row_activations
    range: [0, 65536]
    about: Lines moved for each DRAM row that was opened. Scattered accesses bring it near 1.

views:
  dram-channels:
    title: Memory controllers
    about: Traffic at each memory controller, and how near its bus is to full.
    needs: [memory_bus_use]
    metrics: [dram_bandwidth, dram_read_bandwidth, dram_write_bandwidth, memory_bus_use, memory_clock]
  dram-pages:
    title: DRAM pages
    about: How much data each opened DRAM row gives.
    needs: [lines_per_activation]
    metrics: [dram_bandwidth, lines_per_activation]

demo:
  memory_clocks: 2.4e9 * share
  data_slot_clocks: memory_clocks * (0.02 + 1.2 * scene_load * scene_memory * scene_memory)
  row_activations: (dram_read_lines + dram_write_lines) / (4 - 2.5 * scene_memory)
