"""The Flow object, and the maps that bound it."""
