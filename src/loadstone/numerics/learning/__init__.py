"""Supervised models other than neighbours: penalised regressions, boosted trees, and their calibration."""
