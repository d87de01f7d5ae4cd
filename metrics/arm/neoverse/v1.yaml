terms:
  issue_width: 8
  frontend_recovery_cycles: 4 * wrong_predictions
  backend_recovery_cycles: 0
  sve_bits: 256

demo:
  issue_width: 8
  frontend_recovery_cycles: 4 * wrong_predictions
  backend_recovery_cycles: 0
