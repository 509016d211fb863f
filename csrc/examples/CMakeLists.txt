# A project of its own, which links to the installed library as yours would.
cmake_minimum_required(VERSION 4.4)
project(wakelab_examples LANGUAGES C)

find_package(wakelab 0.1 REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(windowing REQUIRED IMPORTED_TARGET glfw3>=3.3 opengl)

foreach(example flow_texture composite)
  add_executable(${example} ${example}.c window.c)
  target_link_libraries(${example} PRIVATE wakelab::wakelab PkgConfig::windowing m)
endforeach()
