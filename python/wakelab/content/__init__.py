"""Making meshes, terrain, textures, currents and waves."""
