# Top-down from the metrics register. It holds each class as a share of 255, which the raw events
# give in slots. The four need not add up, so Intel's method scales them to the slots counted.
events:
  slots: {spec: "cpu/event=0x00,umask=0x04/", vendor: TOPDOWN.SLOTS}
  raw_retiring: cpu/event=0x00,umask=0x80/
  raw_bad_speculation: cpu/event=0x00,umask=0x81/
  raw_frontend: cpu/event=0x00,umask=0x82/
  raw_backend: cpu/event=0x00,umask=0x83/
  general_slots: {spec: "cpu/event=0xa4,umask=0x01/", vendor: TOPDOWN.SLOTS_P}
  general_backend_slots: {spec: "cpu/event=0xa4,umask=0x02/", vendor: TOPDOWN.BACKEND_BOUND_SLOTS}
  undelivered_slots:
    spec: cpu/event=0x9c,umask=0x01/
    vendor: IDQ_BUBBLES.CORE
    renamed: {IDQ_UOPS_NOT_DELIVERED.CORE: [icelake, icelake-sp, tigerlake]}

terms:
  topdown_slots: slots
  slot_scale: slots / (raw_retiring + raw_bad_speculation + raw_frontend + raw_backend)
  retiring_slots: slot_scale * raw_retiring

# A guest has neither the register nor the slots counter, but general counters can count level 1.
fallbacks:
  topdown_slots: [general_slots]
  retiring_slots: [ops_retired]

demo:
  general_slots: slots
  general_backend_slots: raw_backend
  undelivered_slots: raw_frontend
  raw_retiring: ops_retired
  raw_bad_speculation: (slots - ops_retired) * lost_to_speculation
  raw_frontend: (slots - ops_retired) * lost_to_frontend
  raw_backend: (slots - ops_retired) * lost_to_backend
  dropped_slots: 0.03 * raw_frontend
