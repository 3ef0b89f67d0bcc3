# A stand-in for CMake's module, which configures Kokkos at once.
include(FetchContent)

function(ExternalProject_Add name)
  stand_in_source_of(source ${ARGN})
  cmake_parse_arguments(given "" "" CMAKE_ARGS ${ARGN})
  execute_process(
    COMMAND cmake -S "${source}" -B "${CMAKE_BINARY_DIR}/${name}" ${given_CMAKE_ARGS}
    COMMAND_ERROR_IS_FATAL ANY)
endfunction()
