"""The Scene object: building it, keeping C's copy in step, and drawing it."""
