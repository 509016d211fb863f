#pragma once

#include "cuda_runtime.h"

// Runs `thread` once for each thread of a grid, block by block.
void run_grid(dim3 grid, dim3 block, const std::function<void()> &thread);
