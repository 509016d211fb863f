// The parameter table. Validation, Python keywords, command-line options, scene files, sweep axes
// and the reference page all come from it, so a new parameter is one row here plus its use.
//
// ROW(name, group, affects, scope, type, unit or choices, (default), minimum, maximum, effect)
//
// `affects` is a wake_affects, and `scope` a wake_scope. Groups only arrange the docs and the
// panel.
#pragma once

// clang-format off
#define PARAMETER_TABLE(ROW) \
ROW(decay, flow, SIMULATION, MEMBER, REAL, "1/s", (0.8), 0, 100, \
    "How fast motion dies away. The half-life is ln 2 / decay.") \
ROW(blur, flow, SIMULATION, MEMBER, REAL, "m^2/s", (0.05), 0, 100, \
    "How fast motion spreads. Raising it gives wider, softer and slower wakes.") \
ROW(advection, flow, SIMULATION, MEMBER, REAL, "", (2), 0, 16, \
    "How far motion carries itself. At 2 it travels at its own speed.") \
ROW(projection, flow, SIMULATION, FLOW, SWITCH, "", (0), 0, 1, \
    "Keeps the water from bunching up, so that it rolls into eddies. Off, it costs nothing.") \
ROW(projection_cycles, flow, SIMULATION, FLOW, INTEGER, "", (4), 1, 16, \
    "Multigrid cycles in each projection. One is enough for the look.") \
ROW(vorticity, flow, SIMULATION, MEMBER, REAL, "", (0), 0, 4, \
    "Gives eddies back some of the spin that blur and decay take. 0 costs nothing.") \
ROW(tick_rate, flow, SIMULATION, FLOW, REAL, "1/s", (60), 1, 1000, \
    "Simulation ticks in a second, whatever the frame rate.") \
ROW(skip_tiles, flow, SIMULATION, FLOW, SWITCH, "", (1), 0, 1, \
    "Leaves out still parts of the grid. It changes the cost, never the result.") \
ROW(obstacle_drag, flow, SIMULATION, FLOW, REAL, "", (1), 0, 1, \
    "How much obstacles hold back a current, and so leave wakes in it.") \
ROW(flow_resolution, flow, SIMULATION, SCENE, INTEGER, "cells", (512), 8, 16384, \
    "Cells along each side of a scene's flow.") \
ROW(flow_extent, flow, SIMULATION, SCENE, REAL, "m", (64), 0.01, 1e6, \
    "The width of a scene's flow.") \
ROW(flow_center, flow, SIMULATION, SCENE, PAIR, "m", (0, 0), -1e9, 1e9, \
    "The middle of a scene's flow, unless it follows a mover.") \
ROW(settle_time, flow, SIMULATION, SCENE, REAL, "s", (6), 0, 600, \
    "How long the movers have been running when a scene starts.") \
\
ROW(rings, rings, SIMULATION, FLOW, SWITCH, "", (0), 0, 1, \
    "Lets drops and moving bodies send out rings. Off, it costs nothing.") \
ROW(ring_speed, rings, SIMULATION, FLOW, REAL, "m/s", (0.6), 0.001, 100, \
    "How fast rings spread. A body that is faster leaves a V.") \
ROW(ring_decay, rings, SIMULATION, FLOW, REAL, "1/s", (0.5), 0, 100, \
    "How fast rings die away.") \
ROW(ring_wake, rings, SIMULATION, FLOW, REAL, "", (0.1), 0, 4, \
    "The height of a moving body's bow wave, as a share of its radius.") \
\
ROW(wake_waves, wake, SIMULATION, FLOW, SWITCH, "", (0), 0, 1, \
    "Lets hulls, drops and spray make real gravity waves, and so Kelvin's V. Off, it costs nothing.") \
ROW(wake_resolution, wake, SIMULATION, FLOW, INTEGER, "cells", (512), 32, 1024, \
    "The most cells along a side of their grid: a power of two. A wave needs about six.") \
ROW(wake_depth, wake, SIMULATION, FLOW, REAL, "m", (1000), 0.01, 1e4, \
    "The depth that those waves feel. Lowering it slows the long ones, and widens the V.") \
ROW(wake_decay, wake, SIMULATION, FLOW, REAL, "1/s", (0.12), 0, 100, \
    "How fast they die away.") \
ROW(wake_breaking, wake, SIMULATION, FLOW, REAL, "", (0.2), 0.01, 10, \
    "The steepness at which a crest is all foam. Lowering it gives the V longer white arms.") \
ROW(wake_turbulence, wake, SIMULATION, FLOW, REAL, "", (1), 0, 4, \
    "With wake_waves, how fast lasting foam and silt spread and break up.") \
\
ROW(churn_speed, tracers, SIMULATION, FLOW, REAL, "m/s", (0.8), 0.001, 1000, \
    "The speed at which a wake makes foam and lifts silt at the full rate.") \
ROW(foam_rate, tracers, SIMULATION, FLOW, REAL, "1/s", (0), 0, 1000, \
    "How fast churned water makes foam that lasts. With silt_rate, 0 costs nothing.") \
ROW(foam_decay, tracers, SIMULATION, FLOW, REAL, "1/s", (0.3), 0, 100, \
    "How fast lasting foam fades.") \
ROW(crest_foam, tracers, SIMULATION, SCENE, REAL, "", (0), 0, 10, \
    "The share of foam_rate at which breaking crests make lasting foam. 0 costs nothing.") \
ROW(silt_rate, tracers, SIMULATION, FLOW, REAL, "1/s", (0), 0, 1000, \
    "How fast churned water clouds with silt. With foam_rate, 0 costs nothing.") \
ROW(silt_decay, tracers, SIMULATION, FLOW, REAL, "1/s", (0.25), 0, 100, \
    "How fast a cloud of silt clears.") \
\
ROW(debris_lag, riders, SIMULATION, SCENE, REAL, "s", (0.15), 0, 60, \
    "How long debris takes to pick up the water's speed.") \
ROW(debris_lifetime, riders, SIMULATION, SCENE, REAL, "s", (0), 0, 3600, \
    "How long debris drifts before it starts again. 0 is forever.") \
ROW(silt_lift, riders, SIMULATION, SCENE, REAL, "m/s", (0.9), 0, 100, \
    "How fast churned water lifts grains of silt.") \
ROW(silt_sink, riders, SIMULATION, SCENE, REAL, "m/s", (0.1), 0, 100, \
    "How fast grains of silt sink.") \
ROW(fish_speed, riders, SIMULATION, SCENE, REAL, "m/s", (0.5), 0, 100, \
    "How fast fish cruise. They flee at up to four times that.") \
ROW(fish_wariness, riders, SIMULATION, SCENE, REAL, "m", (1.5), 0, 1000, \
    "How far from a mover's side fish take fright.") \
ROW(plant_bend, riders, SIMULATION, SCENE, REAL, "s/m", (1.2), 0, 100, \
    "How far a unit speed of the water bends plants, in their heights.") \
ROW(plant_frequency, riders, SIMULATION, SCENE, REAL, "1/s", (0.8), 0.01, 100, \
    "How fast plants spring back.") \
ROW(spray_speed, riders, SIMULATION, SCENE, REAL, "m/s", (1), 0.001, 1000, \
    "The speed above which a mover throws spray.") \
ROW(spray_rate, riders, SIMULATION, SCENE, REAL, "1/s", (4), 0, 1000, \
    "How often each droplet that has landed is thrown again, at twice spray_speed.") \
ROW(spray_lift, riders, SIMULATION, SCENE, REAL, "", (0.9), 0, 10, \
    "How fast spray is thrown upward, as a share of the mover's speed.") \
\
ROW(image_size, frame, PICTURE, SCENE, SIZE, "px", (1280, 720), 1, 8192, \
    "The picture's width and height.") \
ROW(camera_position, frame, PICTURE, SCENE, POINT, "m", (0, -12, 4), -1e9, 1e9, \
    "Where the camera is.") \
ROW(camera_target, frame, PICTURE, SCENE, POINT, "m", (0, 0, 0), -1e9, 1e9, \
    "What the camera looks at.") \
ROW(camera_roll, frame, PICTURE, SCENE, REAL, "deg", (0), -360, 360, \
    "How far the camera leans to its right, about the line of sight.") \
ROW(field_of_view, frame, PICTURE, SCENE, REAL, "deg", (45), 1, 150, \
    "The angle from the bottom of the picture to the top, in perspective with no lens_shift.") \
ROW(camera_projection, frame, PICTURE, SCENE, CHOICE, "perspective orthographic", (0), 0, 1, \
    "An orthographic camera's rays are parallel, as for a map or an isometric game.") \
ROW(orthographic_height, frame, PICTURE, SCENE, REAL, "m", (20), 0.01, 1e4, \
    "The distance from the bottom of an orthographic picture to the top.") \
ROW(lens_shift, frame, PICTURE, SCENE, PAIR, "", (0, 0), -100, 100, \
    "Moves the picture right and up without turning the camera, in its widths and heights.") \
ROW(mesh_detail, frame, PICTURE, SCENE, REAL, "", (4), 2.5, 16, \
    "Raising it makes the water's triangles smaller on the screen.") \
ROW(single_layer, frame, PICTURE, SCENE, SWITCH, "", (0), 0, 1, \
    "Draws only the nearest water where bodies overlap.") \
ROW(exposure, frame, PICTURE, SCENE, REAL, "", (1), 0, 100, \
    "Scales the light before tone mapping.") \
ROW(bloom, frame, PICTURE, SCENE, REAL, "", (0.25), 0, 4, \
    "The strength of the halo around bright things.") \
ROW(antialiasing, frame, PICTURE, SCENE, SWITCH, "", (1), 0, 1, \
    "Smooths stair-stepped edges.") \
ROW(wireframe, frame, PICTURE, SCENE, SWITCH, "", (0), 0, 1, \
    "Outlines the water's triangles.") \
\
ROW(sun_azimuth, sky, PICTURE, SCENE, REAL, "deg", (60), -360, 360, \
    "The direction of the sun, counterclockwise from +x.") \
ROW(sun_elevation, sky, PICTURE, SCENE, REAL, "deg", (40), -90, 90, \
    "The sun's height over the horizon.") \
ROW(sun_color, sky, PICTURE, SCENE, COLOR, "", (1.1, 1.02, 0.88), 0, 100, \
    "What a white surface that faces the sun reflects of it.") \
ROW(sun_disk, sky, PICTURE, SCENE, REAL, "", (20), 0, 1000, \
    "The brightness of the sun's disk, as a multiple of sun_color.") \
ROW(zenith_color, sky, PICTURE, SCENE, COLOR, "", (0.08, 0.26, 0.75), 0, 100, \
    "The sky overhead.") \
ROW(horizon_color, sky, PICTURE, SCENE, COLOR, "", (0.6, 0.8, 1), 0, 100, \
    "The sky at the horizon, and the haze.") \
ROW(glow_color, sky, PICTURE, SCENE, COLOR, "", (0.25, 0.2, 0.1), 0, 100, \
    "Light added to the low sky on the side of the sun.") \
ROW(ambient_color, sky, PICTURE, SCENE, COLOR, "", (0.3, 0.4, 0.55), 0, 100, \
    "What a white surface that faces up reflects of the sky.") \
ROW(cloud_cover, sky, PICTURE, SCENE, REAL, "", (0.35), 0, 1, \
    "Roughly the share of the sky under cloud.") \
ROW(cloud_color, sky, PICTURE, SCENE, COLOR, "", (1.3, 1.3, 1.3), 0, 100, \
    "The lit side of clouds.") \
ROW(cloud_shade_color, sky, PICTURE, SCENE, COLOR, "", (0.5, 0.62, 0.8), 0, 100, \
    "The shaded side of clouds.") \
ROW(haze, sky, PICTURE, SCENE, REAL, "1/km", (1), 0, 1000, \
    "How fast things fade into the horizon's color with distance.") \
\
ROW(wave_source, sea, SIMULATION, SCENE, CHOICE, "flipbook spectral", (0), 0, 1, \
    "A baked loop of one tile, or cascades that are computed for each frame and never repeat.") \
ROW(wave_cascades, sea, SIMULATION, SCENE, INTEGER, "", (3), 1, 4, \
    "The spectral sea's tiles. Each adds waves that are about eight times as short.") \
ROW(cascade_tile, sea, SIMULATION, SCENE, REAL, "m", (500), 4, 1e4, \
    "The size of the first cascade. About 15 times the length of the highest waves is best.") \
ROW(cascade_resolution, sea, SIMULATION, SCENE, INTEGER, "texels", (256), 32, 512, \
    "The size of each cascade, a power of two. Raising it widens their bands of waves.") \
ROW(whitecap_threshold, sea, PICTURE, WATER, REAL, "", (0.6), -1, 1, \
    "The Jacobian below which a spectral crest foams. Raising it gives more whitecaps.") \
ROW(wave_gusts, sea, PICTURE, WATER, REAL, "", (0.5), 0, 1, \
    "How much gusts roughen and smooth the spectral sea in patches, as seen from afar.") \
ROW(shoaling, sea, SURFACE, WATER, SWITCH, "", (1), 0, 1, \
    "Lets the waves of either source feel the bed. Off, their troughs may uncover it.") \
ROW(surf_foam, sea, PICTURE, WATER, REAL, "", (1), 0, 4, \
    "How much foam they make where the bed breaks them.") \
\
ROW(white_water, shallows, SIMULATION, SCENE, REAL, "1/s", (4), 0, 100, \
    "How fast simulated water foams where it falls, leaps or breaks.") \
ROW(white_water_lifetime, shallows, SIMULATION, SCENE, REAL, "s", (2), 0.05, 20, \
    "How long that foam lasts. Raising it carries foam farther downstream.") \
ROW(drying_time, shallows, SIMULATION, SCENE, REAL, "s", (12), 0.01, 1e4, \
    "How long ground stays dark after simulated water has left it.") \
ROW(wet_darkening, shallows, PICTURE, SCENE, REAL, "", (0.45), 0, 1, \
    "The share of its light that ground loses while it is wet. 0 costs nothing.") \
\
ROW(wave_spectrum, bake, BAKE, SCENE, CHOICE, "jonswap phillips", (0), 0, 1, \
    "The wind-wave spectrum. jonswap has the TMA correction for sea_depth.") \
ROW(wind_speed, bake, BAKE, SCENE, REAL, "m/s", (5), 0.5, 40, \
    "Raising it makes the waves longer, and drifts textures faster.") \
ROW(wind_fetch, bake, BAKE, SCENE, REAL, "m", (5000), 10, 1e6, \
    "How far the wind has blown over water. Raising it makes jonswap waves longer.") \
ROW(sea_depth, bake, BAKE, SCENE, REAL, "m", (20), 0.1, 5000, \
    "The depth that the waves feel. Shallow water slows long waves.") \
ROW(wave_spread, bake, BAKE, SCENE, REAL, "deg", (35), 5, 80, \
    "How far waves stray from the wind. Lowering it gives long crests.") \
ROW(wave_ripples, bake, BAKE, SCENE, REAL, "", (1), 0.01, 4, \
    "Scales the waves that are much shorter than the highest. Lowering it gives a smoother sea.") \
ROW(sea_swell, bake, BAKE, SCENE, REAL, "", (0), 0, 1, \
    "The share of the waves' energy that is swell from far away, and not raised by this wind.") \
ROW(sea_swell_wavelength, bake, BAKE, SCENE, REAL, "m", (100), 0.5, 1e4, \
    "The length of that swell's highest waves.") \
ROW(sea_swell_direction, bake, BAKE, SCENE, REAL, "deg", (0), -360, 360, \
    "Where that swell travels to, counterclockwise from +x.") \
ROW(sea_swell_spread, bake, BAKE, SCENE, REAL, "deg", (12), 5, 80, \
    "How far that swell strays from its direction.") \
ROW(wave_tile, bake, BAKE, SCENE, REAL, "m", (40), 1, 5000, \
    "The distance after which the flipbook repeats.") \
ROW(wave_period, bake, BAKE, SCENE, REAL, "s", (12), 1, 600, \
    "The time after which the flipbook repeats.") \
ROW(wave_resolution, bake, BAKE, SCENE, INTEGER, "texels", (128), 16, 512, \
    "The flipbook's size, a power of two. Raising it keeps shorter waves.") \
ROW(wave_frames, bake, BAKE, SCENE, INTEGER, "", (64), 4, 256, \
    "Frames in the flipbook. Raising it keeps faster waves.") \
ROW(wave_seed, bake, BAKE, SCENE, INTEGER, "", (1), 0, 1e9, \
    "Picks another sea with the same spectrum.") \
ROW(whitecap_lifetime, bake, BAKE, SCENE, REAL, "s", (1.5), 0.01, 60, \
    "How long foam lasts behind a crest.") \
\
ROW(wind_direction, waves, SIMULATION, SCENE, REAL, "deg", (0), -360, 360, \
    "Where the wind blows to, counterclockwise from +x.") \
ROW(wave_height, waves, SURFACE, WATER, REAL, "m", (0.15), 0, 30, \
    "The significant height of the waves: four standard deviations.") \
ROW(wave_offset, waves, SURFACE, WATER, REAL, "m", (0), -100, 100, \
    "Raises the surface.") \
ROW(choppiness, waves, SURFACE, WATER, REAL, "", (0.5), 0, 4, \
    "Sharpens crests and widens troughs. Above 1 the surface may fold.") \
ROW(swell_amplitude, waves, SURFACE, WATER, REAL, "m", (0), 0, 30, \
    "How far a long sine wave lifts and lowers the surface.") \
ROW(swell_wavelength, waves, SURFACE, WATER, REAL, "m", (30), 0.5, 1e4, \
    "The distance between the swell's crests.") \
ROW(swell_period, waves, SURFACE, WATER, REAL, "s", (6), 0.1, 3600, \
    "The time between the swell's crests.") \
ROW(swell_direction, waves, SURFACE, WATER, REAL, "deg", (0), -360, 360, \
    "Where the swell travels to, counterclockwise from +x.") \
ROW(ripple_gain, waves, SURFACE, WATER, REAL, "s", (0.05), -2, 2, \
    "How far the flow's speed lifts the surface. Negative values dig a trough.") \
ROW(wake_gain, waves, SURFACE, WATER, REAL, "", (1), 0, 10, \
    "Scales the height and the foam of wake_waves on the surface.") \
ROW(ring_gain, waves, SURFACE, WATER, REAL, "", (1), 0, 10, \
    "Scales the height of rings on the surface.") \
ROW(fade_distance, waves, PICTURE, WATER, REAL, "m", (200), 1, 1e5, \
    "Where the drawn waves, detail and foam start to fade. Zooming in moves it out.") \
ROW(fade_levels, waves, PICTURE, WATER, REAL, "", (0), 0, 16, \
    "The levels of detail, each twice as far as the last, that the fade takes. 0 turns it off.") \
ROW(wave_velocity_bottom, waves, PICTURE, WATER, REAL, "m/s", (0.3), -20, 20, \
    "How fast textures slide down a unit slope in the troughs.") \
ROW(wave_velocity_top, waves, PICTURE, WATER, REAL, "m/s", (0.8), -20, 20, \
    "How fast textures slide down a unit slope on the crests.") \
ROW(wind_drift, waves, PICTURE, WATER, REAL, "", (0.02), 0, 1, \
    "The share of the wind's velocity at which textures drift.") \
\
ROW(material, material, PICTURE, WATER, CHOICE, "stylized classic ocean", (0), 0, 2, \
    "The look of the water.") \
ROW(shore_color, material, PICTURE, WATER, COLOR, "", (0.25, 0.62, 0.5), 0, 4, \
    "The color of the thinnest water. The classic material does not use it.") \
ROW(shallow_color, material, PICTURE, WATER, COLOR, "", (0.02, 0.36, 0.4), 0, 4, \
    "The color of shallow water.") \
ROW(deep_color, material, PICTURE, WATER, COLOR, "", (0.005, 0.07, 0.17), 0, 4, \
    "The color of deep water.") \
ROW(shallow_thickness, material, PICTURE, WATER, REAL, "m", (1.5), 0.001, 1000, \
    "The length of water along the view ray that has shallow_color.") \
ROW(deep_thickness, material, PICTURE, WATER, REAL, "m", (7), 0.001, 1000, \
    "How much more it takes to reach deep_color.") \
ROW(opacity, material, PICTURE, WATER, REAL, "", (1), 0, 1, \
    "How much deep water hides what is under it.") \
ROW(opacity_thickness, material, PICTURE, WATER, REAL, "m", (2.5), 0.001, 1000, \
    "The length of water that hides 63% of that. Raising it makes the water clearer.") \
ROW(roughness, material, PICTURE, WATER, REAL, "", (0.2), 0.05, 1, \
    "Raising it widens highlights and dulls the sky's reflection.") \
ROW(specular, material, PICTURE, WATER, REAL, "", (0.25), 0, 1, \
    "Reflectance seen head on, in units of 8%. Real water has 0.25.") \
ROW(metallic, material, PICTURE, WATER, REAL, "", (0), 0, 1, \
    "Trades diffuse color for reflections that take the water's color.") \
ROW(refraction, material, PICTURE, WATER, REAL, "m", (0.5), 0, 10, \
    "How far a unit tilt of the surface shifts what is under it.") \
ROW(normal_strength, material, PICTURE, WATER, REAL, "", (1), 0, 10, \
    "Scales every slope, for shading only.") \
ROW(normal_scale, material, PICTURE, WATER, REAL, "", (0.35), 0, 10, \
    "The steepness of the normal texture's ripples.") \
ROW(normal_tile, material, PICTURE, WATER, REAL, "m", (5), 0.01, 1000, \
    "The size of the normal texture.") \
ROW(flow_period, material, PICTURE, WATER, REAL, "s", (1.6), 0.05, 60, \
    "How long textures are carried before they restart. Raising it stretches them more.") \
ROW(foam_color, material, PICTURE, WATER, COLOR, "", (0.95, 0.97, 1), 0, 4, \
    "The color of foam.") \
ROW(foam_tile, material, PICTURE, WATER, REAL, "m", (4), 0.01, 1000, \
    "The size of the foam's texture.") \
ROW(foam_speed, material, PICTURE, WATER, REAL, "m/s", (1.5), 0.001, 1000, \
    "The flow speed that foam covers fully. Lowering it makes longer, whiter wakes.") \
ROW(wake_glow, material, PICTURE, WATER, REAL, "", (0.8), 0, 4, \
    "How much lighter the crests of wake_waves are, and how much darker their troughs.") \
ROW(silt_color, material, PICTURE, WATER, COLOR, "", (0.36, 0.3, 0.16), 0, 4, \
    "The color of water that silt has clouded.") \
ROW(edge_foam_depth, material, PICTURE, WATER, REAL, "m", (0.25), 0, 100, \
    "The depth out to which foam lines shores and objects.") \
ROW(foam_softness, material, PICTURE, WATER, REAL, "", (0.1), 0.001, 1, \
    "The width of the rim of eroded foam. Lowering it gives a cut-out look.") \
\
ROW(normal_pan, stylized, PICTURE, WATER, PAIR, "tiles/s", (0.02, 0.01), -10, 10, \
    "How fast the normal texture slides.") \
\
ROW(color_offset, classic, PICTURE, WATER, REAL, "m", (0.6), -100, 100, \
    "Lowering it takes shallow_color farther out.") \
ROW(color_falloff, classic, PICTURE, WATER, REAL, "", (0.6), 0.001, 16, \
    "Raising it turns to deep_color sooner.") \
ROW(transparency_offset, classic, PICTURE, WATER, REAL, "m", (0.9), -100, 100, \
    "Lowering it takes clear water farther out.") \
ROW(transparency_falloff, classic, PICTURE, WATER, REAL, "", (0.5), 0.001, 16, \
    "Raising it hides the bed sooner.") \
ROW(shore_foam_offset, classic, PICTURE, WATER, REAL, "m", (0.6), -100, 100, \
    "Lowering it takes foam farther out.") \
ROW(shore_foam_falloff, classic, PICTURE, WATER, REAL, "", (4), 0.001, 16, \
    "Raising it keeps foam closer to the shore.") \
\
ROW(crest_color, ocean, PICTURE, WATER, COLOR, "", (0.02, 0.5, 0.42), 0, 4, \
    "The color of light that comes through the top of a wave.") \
ROW(crest_glow, ocean, PICTURE, WATER, REAL, "", (1), 0, 8, \
    "How far down the wave crest_color reaches.") \
ROW(crest_overhead, ocean, PICTURE, WATER, REAL, "", (1), 0, 1, \
    "The share of that glow that is still seen from straight above.") \
ROW(detail_distance, ocean, PICTURE, WATER, REAL, "m", (400), 0, 1e5, \
    "How far from the camera detail waves are drawn.") \
ROW(detail_tile, ocean, PICTURE, WATER, REAL, "m", (12), 0.01, 1000, \
    "The size of the detail texture.") \
ROW(detail_height, ocean, PICTURE, WATER, REAL, "m", (0.15), 0, 10, \
    "The significant height of the detail waves.") \
ROW(detail_foam, ocean, PICTURE, WATER, REAL, "", (0.2), 0, 4, \
    "How much foam the detail waves add.") \
ROW(foam_lace, ocean, PICTURE, WATER, SWITCH, "", (0), 0, 1, \
    "Draws foam as threads and bubbles that hold up near by, instead of as soft and hard foam.") \
ROW(foam_offset, ocean, PICTURE, WATER, REAL, "", (-0.2), -2, 2, \
    "Raising it spreads whitecaps.") \
ROW(foam_scale, ocean, PICTURE, WATER, REAL, "", (1.5), 0, 20, \
    "Raising it thickens whitecaps.") \
ROW(foam_patchiness, ocean, PICTURE, WATER, REAL, "", (0.7), 0, 2, \
    "How much gusts gather whitecaps, which hides the repeat of the waves.") \
ROW(foam_distortion, ocean, PICTURE, WATER, REAL, "m", (0.3), 0, 10, \
    "How far a unit slope bends the foam's texture.") \
ROW(foam_shallow_offset, ocean, PICTURE, WATER, REAL, "", (0.3), -1, 2, \
    "Raising it lets whitecaps into shallower water.") \
ROW(foam_shallow_scale, ocean, PICTURE, WATER, REAL, "1/m", (2), 0, 100, \
    "How fast whitecaps come in with depth.") \
ROW(foam_soft_base, ocean, PICTURE, WATER, REAL, "", (0.4), 0, 4, \
    "The opacity of soft foam in still water.") \
ROW(foam_soft_velocity, ocean, PICTURE, WATER, REAL, "s/m", (0.2), 0, 10, \
    "How much soft foam the surface's speed adds.") \
ROW(foam_soft_max, ocean, PICTURE, WATER, REAL, "", (0.7), 0, 4, \
    "The limit on soft foam.") \
ROW(foam_hardness_intensity, ocean, PICTURE, WATER, REAL, "", (0.2), 0, 20, \
    "Raising it keeps hard foam to the thickest patches.") \
ROW(foam_hardness_width, ocean, PICTURE, WATER, REAL, "", (0.2), 0, 0.99, \
    "Raising it widens the patches of hard foam.") \
ROW(foam_normal_blend, ocean, PICTURE, WATER, REAL, "", (4), 0, 50, \
    "How fast hard foam takes its own color and normal.") \
ROW(foam_normal_scale, ocean, PICTURE, WATER, REAL, "", (0.6), 0, 10, \
    "The bumpiness of hard foam.") \
ROW(foam_under_color, ocean, PICTURE, WATER, COLOR, "", (0.45, 0.85, 0.85), 0, 4, \
    "The color of bubbles under the surface, mixed evenly with the water's.") \
\
ROW(lighting, lighting, PICTURE, WATER, CHOICE, "matte sparkle phong forward unlit", (1), 0, 4, \
    "How the water is lit. `unlit` shows the material alone, to count the others' cost from.") \
ROW(light_count, lighting, PICTURE, SCENE, INTEGER, "", (1024), 0, 1024, \
    "How many of the scene's lamps are lit, at most.") \
ROW(volume_resolution, lighting, PICTURE, SCENE, INTEGER, "cells", (64), 2, 256, \
    "Cells along each horizontal side of the light volume.") \
ROW(reflection, lighting, PICTURE, WATER, REAL, "", (1), 0, 1, \
    "Scales the reflection of the sky. Lowering it shows more of the water's color.") \
ROW(scenery_reflection, lighting, PICTURE, WATER, REAL, "", (0), 0, 1, \
    "How much shore and objects on the screen are reflected in place of the sky. 0 costs nothing.") \
ROW(caustics, lighting, PICTURE, WATER, REAL, "", (0), 0, 1, \
    "The share of the bed's light that ripples focus into a net. 0 costs nothing.") \
ROW(caustic_tile, lighting, PICTURE, WATER, REAL, "m", (5), 0.01, 1000, \
    "The size of the caustics texture.") \
ROW(caustic_depth, lighting, PICTURE, WATER, REAL, "m", (6), 0.01, 100, \
    "The depth at which caustics have faded away.") \
ROW(sparkle_focus, lighting, PICTURE, WATER, SWITCH, "", (1), 0, 1, \
    "Gathers sparkles where the sun and the lamps would reflect. Off, two textures alone place them.") \
ROW(sparkle_intensity, lighting, PICTURE, WATER, REAL, "", (12), 0, 1000, \
    "The brightness of sparkles, as a multiple of the reflected light, or without focus of the bed.") \
ROW(sparkle_threshold, lighting, PICTURE, WATER, REAL, "", (0.6), 0, 1, \
    "Raising it gives fewer, smaller sparkles.") \
ROW(sparkle_tile, lighting, PICTURE, WATER, REAL, "m", (1.2), 0.01, 1000, \
    "The size of the sparkle texture near the camera.") \
ROW(sparkle_speed, lighting, PICTURE, WATER, REAL, "tiles/s", (0.06), 0, 10, \
    "How fast sparkles twinkle.") \
ROW(sparkle_tint, lighting, PICTURE, WATER, REAL, "", (0.6), 0, 1, \
    "How much sparkles take the color of that light.") \
ROW(phong_exponent, lighting, PICTURE, WATER, REAL, "", (250), 1, 10000, \
    "Raising it tightens the phong highlight.") \
ROW(phong_smoothness, lighting, PICTURE, WATER, REAL, "", (2), 0, 100, \
    "The brightness of the phong highlight.") \
ROW(phong_tint, lighting, PICTURE, WATER, REAL, "", (0.2), 0, 1, \
    "How much the phong highlight takes the surface's color.")
// clang-format on

#define COMPONENTS_REAL
#define COMPONENTS_INTEGER
#define COMPONENTS_SWITCH
#define COMPONENTS_CHOICE
#define COMPONENTS_PAIR [2]
#define COMPONENTS_SIZE [2]
#define COMPONENTS_POINT [3]
#define COMPONENTS_COLOR [3]

// A value for every parameter, as the host keeps it.
#define DOUBLE_FIELD(name, group, affects, scope, type, ...) double name COMPONENTS_##type;
typedef struct settings {
    PARAMETER_TABLE(DOUBLE_FIELD)
} settings;

// A value for every parameter, as kernels read it.
#define FLOAT_FIELD(name, group, affects, scope, type, ...) float name COMPONENTS_##type;
typedef struct kernel_settings {
    PARAMETER_TABLE(FLOAT_FIELD)
} kernel_settings;

#define PARAMETER_INDEX(name, ...) PARAMETER_##name,
enum { PARAMETER_TABLE(PARAMETER_INDEX) PARAMETER_COUNT };

// In the order of the table's choices.
typedef enum material {
    MATERIAL_stylized,
    MATERIAL_classic,
    MATERIAL_ocean,
    MATERIAL_COUNT
} material;
typedef enum lighting {
    LIGHTING_matte,
    LIGHTING_sparkle,
    LIGHTING_phong,
    LIGHTING_forward,
    LIGHTING_unlit,
    LIGHTING_COUNT
} lighting;
typedef enum wave_source { WAVE_SOURCE_flipbook, WAVE_SOURCE_spectral } wave_source;
typedef enum spectrum_kind { SPECTRUM_jonswap, SPECTRUM_phillips } spectrum_kind;
typedef enum projection_kind { PROJECTION_perspective, PROJECTION_orthographic } projection_kind;
