# Enables CUDA. Unless architectures are given, it builds machine code for each generation of GPU
# that the toolkit knows, and PTX for later ones.
if(DEFINED CMAKE_CUDA_ARCHITECTURES OR DEFINED ENV{CUDAARCHS})
  enable_language(CUDA)
  return()
endif()

enable_language(CUDA)
execute_process(COMMAND ${CMAKE_CUDA_COMPILER} --list-gpu-code OUTPUT_VARIABLE known
                COMMAND_ERROR_IS_FATAL ANY)
set(architectures "")
foreach(number 75 80 86 89 90 100 120)
  if(known MATCHES "sm_${number}\n")
    list(APPEND architectures ${number}-real)
  endif()
endforeach()
# PTX serves its own architecture and all later ones, so that of sm_90 also covers sm_110.
list(APPEND architectures 90-virtual)
set(CMAKE_CUDA_ARCHITECTURES ${architectures} CACHE STRING "CUDA architectures" FORCE)
