# A stand-in for CMake's module, which takes the release from the tag or from the archive's name.
include_guard(GLOBAL)

function(stand_in_source_of result)
  cmake_parse_arguments(given "" "GIT_TAG;URL" "" ${ARGN})
  string(REGEX REPLACE ".*/|\\.tar\\.gz" "" release "${given_GIT_TAG}${given_URL}")
  set(${result} "$ENV{STAND_IN}/releases/${release}" PARENT_SCOPE)
endfunction()

function(FetchContent_Declare name)
  stand_in_source_of(source ${ARGN})
  # The first declaration wins, as it does in CMake's own module.
  set(FETCHCONTENT_SOURCE_DIR_KOKKOS "${source}" CACHE PATH "")
endfunction()

function(FetchContent_MakeAvailable)
  add_subdirectory("${FETCHCONTENT_SOURCE_DIR_KOKKOS}" kokkos-build)
endfunction()
