"""Searches for the settings that bring a scene closest to a target."""
