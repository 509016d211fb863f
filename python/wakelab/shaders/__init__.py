"""Users' own materials and lightings: reading them, and compiling them for a device."""
