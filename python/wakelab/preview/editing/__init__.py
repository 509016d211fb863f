"""Looks, their history and their files. Nothing here needs a window."""
