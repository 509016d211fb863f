"""What a scene is made of, prepared once: waves, textures, terrain and meshes."""
