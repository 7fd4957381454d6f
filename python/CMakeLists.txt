# The extension module. With it, build/python is a package that can be imported.

find_package(Python 3.11 REQUIRED COMPONENTS Interpreter Development.Module
  ${SKBUILD_SABI_COMPONENT})
execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir
  OUTPUT_VARIABLE nanobind_ROOT OUTPUT_STRIP_TRAILING_WHITESPACE)
find_package(nanobind CONFIG REQUIRED)

# The stable ABI applies to a wheel for Python 3.12 or later.
nanobind_add_module(KybosPython STABLE_ABI NB_SUPPRESS_WARNINGS
  bindings/Arrays.cpp
  bindings/Call.cpp
  bindings/Captures.cpp
  bindings/Collectors.cpp
  bindings/Conversions.cpp
  bindings/CudaExchange.cpp
  bindings/Devices.cpp
  bindings/Draws.cpp
  bindings/Errors.cpp
  bindings/Estimates.cpp
  bindings/Exchange.cpp
  bindings/Executors.cpp
  bindings/Generators.cpp
  bindings/Gradients.cpp
  bindings/Interpreter.cpp
  bindings/Kernels.cpp
  bindings/Loans.cpp
  bindings/Matmul.cpp
  bindings/Module.cpp
  bindings/Operands.cpp
  bindings/Operator.cpp
  bindings/Operators.cpp
  bindings/Providers.cpp
  bindings/Samplers.cpp
  bindings/Samples.cpp
  bindings/Scopes.cpp
  bindings/Tensors.cpp
  bindings/Words.cpp
  bindings/Workers.cpp
  bindings/Xla.cpp)
target_link_libraries(KybosPython PRIVATE KybosJit)
set_source_files_properties(bindings/Kernels.cpp PROPERTIES
  COMPILE_DEFINITIONS KYBOS_VERSION="${PROJECT_VERSION}")

set(package ${CMAKE_CURRENT_BINARY_DIR}/kybos)
set_target_properties(KybosPython PROPERTIES
  OUTPUT_NAME _native
  LIBRARY_OUTPUT_DIRECTORY ${package}
  INSTALL_RPATH $ORIGIN/${CMAKE_INSTALL_LIBDIR})

if(SKBUILD)
  install(TARGETS KybosPython DESTINATION .)
  return()
endif()

# Links, so that an edited file needs no build.
file(GLOB old_links ${package}/*.py ${package}/*.pyi)
file(REMOVE ${old_links} ${package}/bin)
file(MAKE_DIRECTORY ${package})
file(GLOB files CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/kybos
  kybos/*.py kybos/*.pyi kybos/py.typed kybos/*/__init__.py)
list(TRANSFORM files REPLACE "/.*" "")
foreach(file IN LISTS files)
  file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/kybos/${file} ${package}/${file} SYMBOLIC)
endforeach()
file(CREATE_LINK ${CMAKE_RUNTIME_OUTPUT_DIRECTORY} ${package}/bin SYMBOLIC)

# Where Python may not write bytecode, each process would compile the package anew.
list(FILTER files EXCLUDE REGEX "\\.(pyi|typed)$")
add_custom_command(TARGET KybosPython POST_BUILD
  COMMAND ${Python_EXECUTABLE} -m compileall -q ${files}
  WORKING_DIRECTORY ${package})
