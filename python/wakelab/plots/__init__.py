"""Plots of results. Each returns a Matplotlib figure that shows itself in a notebook."""

from wakelab.plots.figures import Plot as Plot
from wakelab.plots.figures import new_plot as new_plot
from wakelab.plots.fits import beside_target as beside_target
from wakelab.plots.fits import convergence as convergence
from wakelab.plots.fits import cost_against_distance as cost_against_distance
from wakelab.plots.fits import distance_by_setting as distance_by_setting
from wakelab.plots.sweeps import cost as cost
from wakelab.plots.sweeps import draw_lights as draw_lights
from wakelab.plots.sweeps import has_lamp_curve as has_lamp_curve
from wakelab.plots.sweeps import heat_map as heat_map
from wakelab.plots.sweeps import lights as lights
from wakelab.plots.sweeps import pareto as pareto
from wakelab.plots.sweeps import stack_stages as stack_stages
from wakelab.plots.sweeps import stages as stages
from wakelab.study.lamp_curve import break_even as break_even
