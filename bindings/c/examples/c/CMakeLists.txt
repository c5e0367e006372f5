cmake_minimum_required(VERSION 3.16)
project(host C)

find_package(PkgConfig REQUIRED)
pkg_check_modules(flitwise REQUIRED IMPORTED_TARGET flitwise)

add_executable(host host.c)
set_target_properties(host PROPERTIES C_STANDARD 99 C_EXTENSIONS OFF)
target_link_libraries(host PRIVATE PkgConfig::flitwise)
