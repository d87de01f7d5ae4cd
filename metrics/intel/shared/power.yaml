events:
  package_energy: power/energy-pkg/
  core_energy: power/energy-cores/
  graphics_energy: power/energy-gpu/
  dram_energy: power/energy-ram/
  platform_energy: power/energy-psys/
  thermal_limit: thermal/limit/
  thermal_margin: thermal/margin/
  throttling: thermal/throttling/
  power_limiting: thermal/power-limiting/
  core_c3_ticks: cstate_core/c3-residency/
  core_c6_ticks: cstate_core/c6-residency/
  core_c7_ticks: cstate_core/c7-residency/
  package_c2_ticks: cstate_pkg/c2-residency/
  package_c3_ticks: cstate_pkg/c3-residency/
  package_c6_ticks: cstate_pkg/c6-residency/
  package_c7_ticks: cstate_pkg/c7-residency/
  package_c8_ticks: cstate_pkg/c8-residency/
  package_c9_ticks: cstate_pkg/c9-residency/
  package_c10_ticks: cstate_pkg/c10-residency/

terms:
  tsc_hertz: tsc / time(tsc)

metrics:
  temperature:
    formula: thermal_limit / time(thermal_limit) - thermal_margin / time(thermal_margin)
  core_c3:
    title: Core C3
    formula: core_c3_ticks / time(core_c3_ticks) / tsc_hertz
    unit: fraction
    about: The share of the time that the core slept in C3, with its clock stopped.
  core_c6:
    title: Core C6
    formula: core_c6_ticks / time(core_c6_ticks) / tsc_hertz
    unit: fraction
    about: The share of the time that the core slept in C6, with its power off.
  core_c7:
    title: Core C7
    formula: core_c7_ticks / time(core_c7_ticks) / tsc_hertz
    unit: fraction
    about: The share of the time that the core slept in C7, its deepest state.
  package_c2:
    title: Pkg C2
    formula: package_c2_ticks / time(package_c2_ticks) / tsc_hertz
    unit: fraction
    about: The share of the time that the package slept in C2, with all cores asleep but memory
      still awake.
  package_c3:
    title: Pkg C3
    formula: package_c3_ticks / time(package_c3_ticks) / tsc_hertz
    unit: fraction
    about: The share of the time that the package slept in C3, with memory refreshing itself.
  package_c6:
    title: Pkg C6
    formula: package_c6_ticks / time(package_c6_ticks) / tsc_hertz
    unit: fraction
    about: The share of the time that the package slept in C6, with all cores powered off.
  package_c7:
    title: Pkg C7
    formula: package_c7_ticks / time(package_c7_ticks) / tsc_hertz
    unit: fraction
    about: The share of the time that the package slept in C7, in which the L3 may be flushed.
  package_c8:
    title: Pkg C8
    formula: package_c8_ticks / time(package_c8_ticks) / tsc_hertz
    unit: fraction
    about: The share of the time that the package slept in C8, with the L3 powered off.
  package_c9:
    title: Pkg C9
    formula: package_c9_ticks / time(package_c9_ticks) / tsc_hertz
    unit: fraction
    about: The share of the time that the package slept in C9, with most of its supplies off.
  package_c10:
    title: Pkg C10
    formula: package_c10_ticks / time(package_c10_ticks) / tsc_hertz
    unit: fraction
    about: The share of the time that the package slept in C10, its deepest state.

views:
  idle:
    title: Idle states
    about: How deeply the cores and the package sleep.
    needs: [core_c6, package_c6]
    metrics: [busy, core_c3, core_c6, core_c7, package_c2, package_c3, package_c6, package_c7,
              package_c8, package_c9, package_c10]

demo:
  thermal_limit: 100 * share
  thermal_margin: thermal_limit - degree_seconds
# A core sums its threads, so each gives at most half of the core's time.
  core_c3_ticks: 0.03 * tsc * (1 - scene_load)
  core_c6_ticks: 0.12 * tsc * (1 - scene_load)
  core_c7_ticks: 0.25 * tsc * (1 - scene_load)
  package_asleep: tsc * share * max(0, 0.3 - scene_load)
  package_c2_ticks: 0.3 * package_asleep
  package_c3_ticks: 0.15 * package_asleep
  package_c6_ticks: 0.25 * package_asleep
  package_c7_ticks: 0.15 * package_asleep
  package_c8_ticks: 0.08 * package_asleep
  package_c9_ticks: 0.02 * package_asleep
  package_c10_ticks: 0.05 * package_asleep
