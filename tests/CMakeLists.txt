# The library with the CUDA launchers compiled for the host, and the C tests that link to it.
enable_language(CXX)
find_package(PkgConfig REQUIRED)
pkg_check_modules(criterion REQUIRED IMPORTED_TARGET criterion)

set_source_files_properties(${cuda_sources} PROPERTIES LANGUAGE CXX)
file(GLOB stand_in_sources CONFIGURE_DEPENDS cuda_stand_in/*.cpp)
add_library(wakelab SHARED ${portable_objects} ${cuda_sources} ${stand_in_sources})
target_include_directories(wakelab PRIVATE cuda_stand_in)
target_compile_definitions(wakelab PRIVATE LANES_CUDA)
target_compile_options(wakelab PRIVATE -ffp-contract=off -fno-strict-aliasing -Wno-unknown-pragmas)
target_link_libraries(wakelab PRIVATE wakelab_options)

file(GLOB test_sources CONFIGURE_DEPENDS c/*.c)
add_executable(wakelab_tests ${test_sources})
target_include_directories(wakelab_tests PRIVATE cuda_stand_in)
target_compile_definitions(wakelab_tests PRIVATE SAMPLES_FOLDER="${CMAKE_CURRENT_SOURCE_DIR}/samples")
target_link_libraries(wakelab_tests PRIVATE wakelab wakelab_options PkgConfig::criterion)
add_test(NAME criterion COMMAND wakelab_tests)
