terms:
  issue_width: 10
  sve_bits: 128

demo:
  issue_width: 10
