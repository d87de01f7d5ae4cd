# The power control unit. Linux cannot select its events from 0x100 up.
events:
  pcu_ticks: {spec: "uncore_pcu/event=0x00/", vendor: UNC_P_CLOCKTICKS}
  voltage_rise_cycles: {spec: "uncore_pcu/event=0x01/", vendor: UNC_P_VOLT_TRANS_CYCLES_INCREASE}
  voltage_rises:
    spec: uncore_pcu/event=0x01,edge=1,thresh=1/
    vendor: UNC_P_VOLT_TRANS_CYCLES_INCREASE
    narrowed: true
  voltage_fall_cycles: {spec: "uncore_pcu/event=0x02/", vendor: UNC_P_VOLT_TRANS_CYCLES_DECREASE}
  voltage_falls:
    spec: uncore_pcu/event=0x02,edge=1,thresh=1/
    vendor: UNC_P_VOLT_TRANS_CYCLES_DECREASE
    narrowed: true
  voltage_change_cycles: {spec: "uncore_pcu/event=0x03/", vendor: UNC_P_VOLT_TRANS_CYCLES_CHANGE}
  heat_limit_cycles: {spec: "uncore_pcu/event=0x04/", vendor: UNC_P_FREQ_MAX_LIMIT_THERMAL_CYCLES}
  power_limit_cycles: {spec: "uncore_pcu/event=0x05/", vendor: UNC_P_FREQ_MAX_POWER_CYCLES}
  os_limit_cycles: {spec: "uncore_pcu/event=0x06/", vendor: UNC_P_FREQ_MAX_OS_CYCLES}
  current_limit_cycles: {spec: "uncore_pcu/event=0x07/", vendor: UNC_P_FREQ_MAX_CURRENT_CYCLES}
  phase_shedding_cycles: {spec: "uncore_pcu/event=0x2f/", vendor: UNC_P_MEMORY_PHASE_SHEDDING_CYCLES}
  frequency_change_cycles: {spec: "uncore_pcu/event=0x100/", vendor: UNC_P_FREQ_TRANS_CYCLES}
  idle_change_cycles: {spec: "uncore_pcu/event=0x10b/", vendor: UNC_P_TOTAL_TRANSITION_CYCLES}

terms:
  pcu_hertz: 8.0e8

metrics:
  voltage_rise_rate:
    title: Rises/s
    formula: voltage_rises / seconds
    unit: per_second
    about: Times each second that the cores' voltage began to rise.
  voltage_rising:
    title: Rising
    formula: voltage_rise_cycles / pcu_ticks
    unit: fraction
    about: The share of the time that the voltage was rising.
  voltage_rise_time:
    title: Rise time
    formula: voltage_rise_cycles / voltage_rises / pcu_hertz
    unit: seconds
    about: The mean length of a rise in voltage.
  voltage_fall_rate:
    title: Falls/s
    formula: voltage_falls / seconds
    unit: per_second
    about: Times each second that the cores' voltage began to fall.
  voltage_falling:
    title: Falling
    formula: voltage_fall_cycles / pcu_ticks
    unit: fraction
    about: The share of the time that the voltage was falling.
  voltage_fall_time:
    title: Fall time
    formula: voltage_fall_cycles / voltage_falls / pcu_hertz
    unit: seconds
    about: The mean length of a fall in voltage.
  heat_limited:
    title: Heat
    formula: heat_limit_cycles / pcu_ticks
    unit: fraction
    about: The share of the time that temperature set the ceiling on the clock.
  power_limited:
    title: Power
    formula: power_limit_cycles / pcu_ticks
    unit: fraction
    about: The share of the time that the power limit set the ceiling on the clock.
  current_limited:
    title: Current
    formula: current_limit_cycles / pcu_ticks
    unit: fraction
    about: The share of the time that the current limit set the ceiling on the clock.
  os_limited:
    title: OS
    formula: os_limit_cycles / pcu_ticks
    unit: fraction
    about: The share of the time that the operating system's request set the ceiling on the clock.
  voltage_changing:
    title: Voltage
    formula: voltage_change_cycles / pcu_ticks
    unit: fraction
    about: The share of the time spent changing voltage.
  frequency_changing:
    title: Clock
    formula: frequency_change_cycles / pcu_ticks
    unit: fraction
    about: The share of the time spent changing the clock.
  idle_changing:
    title: C-states
    formula: idle_change_cycles / pcu_ticks
    unit: fraction
    about: The share of the time spent moving cores into and out of sleep.
  phase_shedding:
    title: Shed phases
    formula: phase_shedding_cycles / pcu_ticks
    unit: fraction
    about: The share of the time that the memory's supply ran on fewer phases to save power.

views:
  voltage:
    title: Voltage changes
    about: How often the cores' voltage moves, and how long it takes.
    needs: [voltage_rising]
    metrics: [voltage_rise_rate, voltage_rising, voltage_rise_time, voltage_fall_rate,
              voltage_falling, voltage_fall_time]
  clock-limits:
    title: Clock limits
    about: What keeps the clock from going higher.
    needs: [power_limited]
    metrics: [frequency, heat_limited, power_limited, current_limited, os_limited]
  transitions:
    title: Power transitions
    about: Time spent moving between voltages, clocks and sleep states.
    needs: [voltage_changing]
    metrics: [voltage_changing, frequency_changing, idle_changing, phase_shedding]

demo:
  pcu_ticks: 8.0e8 * share
  voltage_rises: (200 + 300 * (1 - scene_load)) * share
  voltage_falls: voltage_rises
  voltage_rise_cycles: 9000 * voltage_rises
  voltage_fall_cycles: 14000 * voltage_falls
  voltage_change_cycles: voltage_rise_cycles + voltage_fall_cycles
  frequency_change_cycles: 6000 * voltage_rises
  idle_change_cycles: 0.03 * pcu_ticks * (1 - scene_load)
  phase_shedding_cycles: 0.6 * pcu_ticks * (1 - scene_load) * (1 - scene_memory)
  heat_limit_cycles: 0
  power_limit_cycles: 0.6 * pcu_ticks * scene_load * scene_fp
  current_limit_cycles: 0.05 * pcu_ticks * scene_load
  os_limit_cycles: 0.7 * pcu_ticks * (1 - scene_load)
