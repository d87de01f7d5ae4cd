# Before r0p3, N2 counts one stalled slot too many in each cycle.
terms:
  overcounted_slots: cycles

demo:
  overcounted_slots: cycles
