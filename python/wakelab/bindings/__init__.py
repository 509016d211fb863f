"""The C library: its calls, objects, arrays, devices and parameters."""
