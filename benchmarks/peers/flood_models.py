"""The round dam in ANUGA and in Clawpack, each with its second-order scheme."""

import time

import numpy as np
from workloads.dam import GRAVITY, SECONDS, SIDE, Solution, centers, initial_depth


def anuga(cells: int, threads: int) -> Solution:
    """Its grid has four triangles in each of `cells` x `cells` squares."""
    import anuga

    anuga.set_omp_num_threads(threads, verbose=False)
    domain = anuga.rectangular_cross_domain(cells, cells, SIDE, SIDE)
    domain.set_flow_algorithm("DE1")
    domain.set_store(False)
    domain.g = GRAVITY
    x, y = (domain.centroid_coordinates - SIDE / 2).T
    domain.set_quantity("elevation", 0.0)
    domain.set_quantity("friction", 0.0)
    domain.set_quantity("stage", initial_depth(x, y, SIDE / cells / 2), location="centroids")
    domain.set_boundary(
        dict.fromkeys(domain.get_boundary_tags(), anuga.Reflective_boundary(domain))
    )
    steps = domain.evolve(yieldstep=SECONDS, finaltime=SECONDS)
    next(steps)
    start = time.perf_counter()
    list(steps)
    return Solution(x, y, domain.quantities["stage"].centroid_values, time.perf_counter() - start)


def clawpack(cells: int, threads: int) -> Solution:
    """Roe's solver with the MC limiter, split by dimension, which is its fastest. It is serial."""
    from clawpack import pyclaw, riemann

    solver = pyclaw.ClawSolver2D(riemann.shallow_roe_with_efix_2D)
    solver.limiters, solver.dimensional_split = pyclaw.limiters.tvd.MC, True
    solver.all_bcs, solver.dt_initial = pyclaw.BC.extrap, SIDE / cells / 6
    domain = pyclaw.Domain((-SIDE / 2,) * 2, (SIDE / 2,) * 2, (cells, cells))
    state, (x, y) = pyclaw.State(domain, 3), centers(cells)
    state.problem_data["grav"] = GRAVITY
    state.q[:] = 0
    state.q[0] = initial_depth(x, y, SIDE / cells)
    solution = pyclaw.Solution(state, domain)
    solver.setup(solution)
    start = time.perf_counter()
    solver.evolve_to_time(solution, SECONDS)
    return Solution(x, y, np.array(solution.state.q[0]), time.perf_counter() - start)
