"""What a scene can hold, and how each value is checked."""
