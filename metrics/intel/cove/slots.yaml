# Top-down from the metrics register. It holds each class as a share of 255, which the raw events
# give in slots. The four need not add up, so Intel's method scales them to the slots counted.
events:
  slots: {spec: "cpu/event=0x00,umask=0x04/", vendor: TOPDOWN.SLOTS}
  raw_retiring: cpu/event=0x00,umask=0x80/
  raw_bad_speculation: cpu/event=0x00,umask=0x81/
  raw_frontend: cpu/event=0x00,umask=0x82/
  raw_backend: cpu/event=0x00,umask=0x83/

terms:
  topdown_slots: slots
  slot_scale: slots / (raw_retiring + raw_bad_speculation + raw_frontend + raw_backend)
  retiring_slots: slot_scale * raw_retiring

demo:
  raw_retiring: ops_retired
  raw_bad_speculation: (slots - ops_retired) * lost_to_speculation
  raw_frontend: (slots - ops_retired) * lost_to_frontend
  raw_backend: (slots - ops_retired) * lost_to_backend
  dropped_slots: 0.03 * raw_frontend
