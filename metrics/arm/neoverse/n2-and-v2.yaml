terms:
  frontend_recovery_cycles: wrong_predictions
  backend_recovery_cycles: 3 * wrong_predictions

demo:
  frontend_recovery_cycles: wrong_predictions
  backend_recovery_cycles: 3 * wrong_predictions
