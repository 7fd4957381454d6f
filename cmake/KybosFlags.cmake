if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
set(CMAKE_INSTALL_RPATH "$ORIGIN;$ORIGIN/../${CMAKE_INSTALL_LIBDIR}")
# A library with a RUNPATH ignores the program's RPATH, by which conda's Python finds
# its own libstdc++. The system's would be loaded, and be too old for conda's PyTorch.
if(SKBUILD)
  add_link_options(LINKER:--disable-new-dtags)
endif()

# A fused multiply-add rounds once where the exact sums expect two roundings.
add_compile_options(-ffp-contract=off -Wall -Wextra -Wno-missing-field-initializers)
if(KYBOS_WERROR)
  add_compile_options(-Werror)
endif()
