"""Exporting what a game engine needs."""
