"""The mathematics of docs/, in plain float64 NumPy."""
