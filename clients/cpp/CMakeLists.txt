cmake_minimum_required(VERSION 3.16)
project(spawnworker VERSION 0.2.0 LANGUAGES CXX)

option(SPAWNWORKER_CURL "Build the transport on libcurl. An engine may bring its own." ON)

if(NOT TARGET nlohmann_json::nlohmann_json)
  find_package(nlohmann_json 3.9 REQUIRED)
endif()
find_package(Threads REQUIRED)

add_library(spawnworker src/mirror.cpp src/outbox.cpp src/wire.cpp)
add_library(spawnworker::spawnworker ALIAS spawnworker)
target_compile_features(spawnworker PUBLIC cxx_std_17)
target_include_directories(spawnworker PUBLIC include)
target_link_libraries(spawnworker PUBLIC nlohmann_json::nlohmann_json PRIVATE Threads::Threads)

if(SPAWNWORKER_CURL)
  find_package(CURL 7.68 REQUIRED)
  target_sources(spawnworker PRIVATE src/curl_transport.cpp)
  target_link_libraries(spawnworker PRIVATE CURL::libcurl)
endif()
