events:
  uncore_ticks: uncore_clock/event=0xff/

metrics:
  uncore_frequency:
    title: Uncore clock
    higher_is_better: true
    formula: uncore_ticks / time(uncore_ticks)
    unit: hertz
    range: [0, 1.0e+10]
    about: The mean clock of the ring and the L3. It stops while the package sleeps, which lowers
      the mean.

demo:
  uncore_ticks: 3.0e9 * share
