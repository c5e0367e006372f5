cmake_minimum_required(VERSION 3.16)
project(wrapper CXX)

find_package(PkgConfig REQUIRED)
pkg_check_modules(flitwise REQUIRED IMPORTED_TARGET GLOBAL flitwise)

# The name by which the hosts link their BookSim.
add_library(booksim2 INTERFACE)
target_include_directories(booksim2 INTERFACE ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(booksim2 INTERFACE PkgConfig::flitwise)

if(CMAKE_SOURCE_DIR STREQUAL PROJECT_SOURCE_DIR)
    add_executable(accelerator accelerator.cpp)
    target_link_libraries(accelerator PRIVATE booksim2)
endif()
