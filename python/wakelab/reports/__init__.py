"""Pages and folders of pictures that present results."""
