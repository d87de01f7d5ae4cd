metrics:
  package_power:
    title: Pkg W
    formula: package_energy / seconds
    unit: watts
    about: The power of the whole package, as the CPU's own meter reports it.
  core_power:
    title: Cores W
    formula: core_energy / seconds
    unit: watts
    about: The power of the cores alone.
  graphics_power:
    title: GPU W
    formula: graphics_energy / seconds
    unit: watts
    about: The power of the integrated graphics.
  dram_power:
    title: DRAM W
    formula: dram_energy / seconds
    unit: watts
    about: The power of the memory, as the CPU reports it.
  platform_power:
    title: System W
    formula: platform_energy / seconds
    unit: watts
    about: The power of the whole platform, where the board measures it.
  instructions_per_joule:
    title: Instr/J
    higher_is_better: true
    formula: instructions / package_energy
    unit: per_joule
    about: Instructions retired for each joule that the package used.
  temperature:
    title: Temp
    formula: degree_seconds / time(degree_seconds)
    unit: celsius
    range: [-40, 125]
    about: The package's temperature. A row of several packages shows their mean. Before Zen, AMD's sensor
      has an unknown offset.
  throttled:
    title: Throttled
    formula: throttling / time(throttling)
    unit: fraction
    about: The share of readings in which the package was at its thermal limit.
  power_throttled:
    title: At W limit
    formula: power_limiting / time(power_limiting)
    unit: fraction
    about: The share of readings in which a power limit held the clock below what the system asked for.

views:
  power:
    title: Power and clock
    about: Watts by domain, clock and temperature.
    needs: [package_power, frequency]
    metrics: [busy, frequency, package_power, core_power, graphics_power, dram_power, platform_power,
              instructions_per_joule, temperature, throttled, power_throttled]
