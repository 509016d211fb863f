"""The interactive window, and its counterpart for notebooks."""
