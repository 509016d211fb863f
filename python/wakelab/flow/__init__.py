"""The Flow object, and its maps of currents and obstacles."""
