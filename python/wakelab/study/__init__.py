"""Sweeps and benchmarks: planning, measuring, storing and showing them."""
