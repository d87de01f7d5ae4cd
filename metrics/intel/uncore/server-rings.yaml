# A ring's use is counted at each slice's stop, whether packets end there or pass by.
events:
  slice_ticks: {spec: "uncore_cbox/event=0x00/", vendor: UNC_C_CLOCKTICKS}
  slice_writebacks: {spec: "uncore_cbox/event=0x37,umask=0x01/", vendor: UNC_C_LLC_VICTIMS.M_STATE}
  data_ring_up_cycles:
    spec: uncore_cbox/event=0x1d,umask=0x03/
    vendor: UNC_C_RING_BL_USED.UP_EVEN + UNC_C_RING_BL_USED.UP_ODD
  data_ring_down_cycles:
    spec: uncore_cbox/event=0x1d,umask=0x0c/
    vendor: UNC_C_RING_BL_USED.DOWN_EVEN + UNC_C_RING_BL_USED.DOWN_ODD
  address_ring_up_cycles:
    spec: uncore_cbox/event=0x1b,umask=0x03/
    vendor: UNC_C_RING_AD_USED.UP_EVEN + UNC_C_RING_AD_USED.UP_ODD
  address_ring_down_cycles:
    spec: uncore_cbox/event=0x1b,umask=0x0c/
    vendor: UNC_C_RING_AD_USED.DOWN_EVEN + UNC_C_RING_AD_USED.DOWN_ODD
  ack_ring_up_cycles:
    spec: uncore_cbox/event=0x1c,umask=0x03/
    vendor: UNC_C_RING_AK_USED.UP_EVEN + UNC_C_RING_AK_USED.UP_ODD
  ack_ring_down_cycles:
    spec: uncore_cbox/event=0x1c,umask=0x0c/
    vendor: UNC_C_RING_AK_USED.DOWN_EVEN + UNC_C_RING_AK_USED.DOWN_ODD

metrics:
  slice_frequency:
    title: Slice clock
    higher_is_better: true
    formula: slice_ticks / time(slice_ticks)
    unit: hertz
    range: [0, 1.0e+10]
    about: The mean clock of the L3's slices. It stops while the package sleeps, which lowers the mean.
  slice_writeback_bandwidth:
    title: Slice WB BW
    formula: line_bytes * slice_writebacks / seconds
    unit: bytes_per_second
    about: Modified data that the L3's slices evicted.
  data_ring_up:
    title: Data up
    formula: data_ring_up_cycles / slice_ticks
    unit: fraction
    about: The share of cycles in which the data ring was in use at a stop, going up.
  data_ring_down:
    title: Data down
    formula: data_ring_down_cycles / slice_ticks
    unit: fraction
    about: The share of cycles in which the data ring was in use at a stop, going down.
  address_ring_up:
    title: Addr up
    formula: address_ring_up_cycles / slice_ticks
    unit: fraction
    about: The share of cycles in which the address ring was in use at a stop, going up.
  address_ring_down:
    title: Addr down
    formula: address_ring_down_cycles / slice_ticks
    unit: fraction
    about: The share of cycles in which the address ring was in use at a stop, going down.
  ack_ring_up:
    title: Ack up
    formula: ack_ring_up_cycles / slice_ticks
    unit: fraction
    about: The share of cycles in which the acknowledge ring was in use at a stop, going up.
  ack_ring_down:
    title: Ack down
    formula: ack_ring_down_cycles / slice_ticks
    unit: fraction
    about: The share of cycles in which the acknowledge ring was in use at a stop, going down.

views:
  data-ring:
    title: Data ring
    about: How full the ring that carries cache lines is, beside the hits that fill it.
    needs: [data_ring_up]
    metrics: [slice_frequency, slice_hit_bandwidth, data_ring_up, data_ring_down]
  control-rings:
    title: Address and acknowledge rings
    about: How full the rings that carry requests and their answers are.
    needs: [address_ring_up]
    metrics: [slice_frequency, address_ring_up, address_ring_down, ack_ring_up, ack_ring_down,
              ring_bounce_rate]

demo:
  slice_ticks: uncore_ticks
  slice_writebacks: dram_write_lines
  ring_cycles: slice_ticks * scene_load * (0.02 + 0.3 * scene_memory)
  data_ring_up_cycles: ring_cycles
  data_ring_down_cycles: 0.9 * ring_cycles
  address_ring_up_cycles: 0.5 * ring_cycles
  address_ring_down_cycles: 0.45 * ring_cycles
  ack_ring_up_cycles: 0.4 * ring_cycles
  ack_ring_down_cycles: 0.42 * ring_cycles
