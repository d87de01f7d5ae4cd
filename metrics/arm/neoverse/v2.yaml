terms:
  issue_width: 8
  sve_bits: 128

demo:
  issue_width: 8
