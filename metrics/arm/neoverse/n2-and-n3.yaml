terms:
  issue_width: 5
  sve_bits: 128

demo:
  issue_width: 5
