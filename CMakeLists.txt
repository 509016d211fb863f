# Rented GPU machines come with their own tools, so scripts/gpu accepts the oldest that will do.
if(DEFINED ENV{WAKELAB_OLDER_TOOLS})
  cmake_minimum_required(VERSION 3.25)
  set(oldest_GNU 13)
else()
  cmake_minimum_required(VERSION 4.4)
  set(oldest_GNU 16)
endif()
set(oldest_Clang 22)
project(wakelab VERSION 0.1.0 LANGUAGES C DESCRIPTION "Real-time stylized water")

if(CMAKE_C_COMPILER_VERSION VERSION_LESS "${oldest_${CMAKE_C_COMPILER_ID}}")
  message(FATAL_ERROR "wakelab needs GCC ${oldest_GNU} or Clang ${oldest_Clang}, and "
                      "${CMAKE_C_COMPILER} is version ${CMAKE_C_COMPILER_VERSION}.")
endif()

set(WAKELAB_CUDA AUTO CACHE STRING "Build the CUDA back end: ON, OFF, or AUTO if nvcc is found")
option(WAKELAB_AVX "On x86-64, build kernels for AVX2 and AVX-512 as well as the baseline" ON)
option(WAKELAB_TEXTURE_UNITS "On a GPU, shade with its texture units instead of in software" ON)
option(WAKELAB_TESTS "Build the C tests and the CUDA stand-in, under sanitizers" OFF)

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release)
endif()
set(CMAKE_C_STANDARD 23)
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_CXX_STANDARD 23)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_CUDA_STANDARD 20) # The newest that nvcc 13 takes.
set(CMAKE_CUDA_VISIBILITY_PRESET hidden)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

find_package(Threads REQUIRED)

# glad's table of GL functions is a struct of ours, so the library neither links to libGL nor
# meets another loader's symbols. CUDA's interop header wants a GL/gl.h, and gets glad's.
find_package(Python REQUIRED)
set(glad ${PROJECT_BINARY_DIR}/glad)
if(NOT EXISTS ${glad}/src/gl.c)
  execute_process(
    COMMAND ${Python_EXECUTABLE} -m glad --quiet --reproducible --api gl:core=3.3 --extensions=
            --out-path ${glad} c --mx
    COMMAND_ERROR_IS_FATAL ANY)
  file(WRITE ${glad}/include/GL/gl.h "#include <glad/gl.h>\n")
endif()

# These options are in a file because the Python package compiles users' shaders with them too.
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS kernels/compiler_options.json)
file(READ kernels/compiler_options.json all_options)
foreach(name c baseline avx2 avx512 cpu_shading cuda_shading)
  string(JSON options GET "${all_options}" ${name})
  separate_arguments(${name}_options UNIX_COMMAND "${options}")
endforeach()

add_library(wakelab_options INTERFACE)
target_include_directories(wakelab_options SYSTEM INTERFACE ${glad}/include)
target_include_directories(wakelab_options INTERFACE csrc csrc/include kernels)
target_compile_definitions(wakelab_options INTERFACE WAKELAB_VERSION="${PROJECT_VERSION}")
target_compile_options(wakelab_options INTERFACE
  "$<$<COMPILE_LANGUAGE:C,CXX>:-Wall;-Wextra;${c_options}>")
target_link_libraries(wakelab_options INTERFACE Threads::Threads m ${CMAKE_DL_LIBS})
# Worker threads wait in the library's code, so it must stay loaded after a dlclose.
target_link_options(wakelab_options INTERFACE LINKER:-z,nodelete)
if(NOT WAKELAB_TEXTURE_UNITS)
  target_compile_definitions(wakelab_options INTERFACE WAKELAB_SOFTWARE_SAMPLER)
endif()

if(WAKELAB_TESTS)
  set(sanitizers -fsanitize=address,undefined -fno-sanitize-recover=all)
  target_compile_options(wakelab_options INTERFACE ${sanitizers} -O1 -g1 -Werror)
  target_link_options(wakelab_options INTERFACE ${sanitizers})
endif()

# Kernels whose bits must not depend on how they were inlined spell out their multiply-adds.
set(exact_kernels flow raster shallows)
set(shading_kernels frame riders sea shading)

file(GLOB host_sources CONFIGURE_DEPENDS csrc/*/*.c csrc/flow/fields/*.c)
list(FILTER host_sources EXCLUDE REGEX "/no_cuda\\.c$|/csrc/examples/[^/]*$")
add_library(wakelab_host OBJECT ${host_sources} ${glad}/src/gl.c)
target_link_libraries(wakelab_host PRIVATE wakelab_options)
set(portable_objects $<TARGET_OBJECTS:wakelab_host>)

function(add_instruction_set name)
  add_library(wakelab_${name} OBJECT)
  foreach(kernel IN LISTS exact_kernels shading_kernels)
    target_sources(wakelab_${name} PRIVATE kernels/cpu/${kernel}.c)
  endforeach()
  target_compile_options(wakelab_${name} PRIVATE ${${name}_options})
  target_link_libraries(wakelab_${name} PRIVATE wakelab_options)
  set(portable_objects ${portable_objects} $<TARGET_OBJECTS:wakelab_${name}> PARENT_SCOPE)
endfunction()

add_instruction_set(baseline)
if(WAKELAB_AVX AND CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  target_compile_definitions(wakelab_host PRIVATE WAKELAB_AVX)
  add_instruction_set(avx2)
  add_instruction_set(avx512)
endif()

file(GLOB cuda_sources CONFIGURE_DEPENDS kernels/cuda/*.cu)
foreach(kernel IN LISTS exact_kernels shading_kernels)
  if(kernel IN_LIST exact_kernels)
    set(cpu_options -ffp-contract=off)
    set(cuda_options --fmad=false)
  else()
    set(cpu_options ${cpu_shading_options})
    set(cuda_options ${cuda_shading_options})
  endif()
  set_source_files_properties(kernels/cpu/${kernel}.c PROPERTIES COMPILE_OPTIONS ${cpu_options})
  set_source_files_properties(kernels/cuda/${kernel}.cu PROPERTIES COMPILE_OPTIONS ${cuda_options})
endforeach()
# Clipping and far traces are rare, and would otherwise set the registers of the hot paths.
set_property(SOURCE kernels/cuda/flow.cu kernels/cuda/raster.cu APPEND
             PROPERTY COMPILE_OPTIONS --maxrregcount=48)

if(WAKELAB_TESTS)
  enable_testing()
  add_subdirectory(tests)
  return()
endif()

if(WAKELAB_CUDA STREQUAL "AUTO")
  include(CheckLanguage)
  check_language(CUDA)
  set(WAKELAB_CUDA ${CMAKE_CUDA_COMPILER})
endif()
if(WAKELAB_CUDA)
  set(CMAKE_CUDA_RUNTIME_LIBRARY Static)
  include(cmake/cuda.cmake)
  add_library(wakelab_gpu OBJECT ${cuda_sources})
  target_compile_definitions(wakelab_gpu PRIVATE LANES_CUDA)
else()
  add_library(wakelab_gpu OBJECT csrc/devices/no_cuda.c)
endif()
target_link_libraries(wakelab_gpu PRIVATE wakelab_options)

add_library(wakelab SHARED ${portable_objects})
target_link_libraries(wakelab PRIVATE wakelab_gpu wakelab_options)
include(cmake/install.cmake)

# The same library for the Python package. A wheel cannot hold the links of a versioned one.
add_library(wakelab_python SHARED EXCLUDE_FROM_ALL ${portable_objects})
target_link_libraries(wakelab_python PRIVATE wakelab_gpu wakelab_options)
set_target_properties(wakelab_python PROPERTIES OUTPUT_NAME wakelab LIBRARY_OUTPUT_DIRECTORY python)
