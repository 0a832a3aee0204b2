cmake_minimum_required(VERSION 3.16)
project(driver LANGUAGES CXX)

# As Unreal builds, without exceptions.
add_compile_options(-fno-exceptions -Wall -Wextra -Wpedantic)
add_subdirectory(../../../clients/cpp client)
add_executable(driver driver.cpp)
target_link_libraries(driver spawnworker::spawnworker)
