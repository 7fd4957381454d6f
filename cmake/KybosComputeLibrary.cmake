# Finds Arm Compute Library. This is read only with KYBOS_CPU_USE_ACL.

if(NOT CMAKE_SYSTEM_PROCESSOR MATCHES "^(aarch64|arm64)$")
  message(FATAL_ERROR
    "KYBOS_CPU_USE_ACL needs an AArch64 build, but this one is for "
    "${CMAKE_SYSTEM_PROCESSOR}. Turn it off, or cross-build with "
    "--toolchain cmake/aarch64-linux-gnu.cmake.")
endif()

# Debian's .pc files name a folder above the headers, and misspell one library
# as arm-compute_core. So they serve only as hints.
function(kybos_find_compute_library_by_pkg_config)
  find_package(PkgConfig QUIET)
  if(PKG_CONFIG_FOUND)
    pkg_check_modules(module QUIET arm_compute)
  endif()
  if(NOT module_FOUND)
    return()
  endif()
  find_path(headers arm_compute/runtime/NEON/functions/NEGEMM.h NO_CACHE
    HINTS ${module_INCLUDE_DIRS} PATH_SUFFIXES ${CMAKE_LIBRARY_ARCHITECTURE})
  set(libraries)
  foreach(name IN LISTS module_LIBRARIES)
    string(REPLACE arm-compute arm_compute name ${name})
    unset(library)
    find_library(library ${name} NO_CACHE HINTS ${module_LIBRARY_DIRS})
    list(APPEND libraries ${library})
  endforeach()
  if(headers AND NOT libraries MATCHES NOTFOUND)
    set(acl_headers ${headers} ${module_INCLUDE_DIRS} PARENT_SCOPE)
    set(acl_libraries ${libraries} PARENT_SCOPE)
    set(acl_version ${module_VERSION} PARENT_SCOPE)
  endif()
endfunction()

# The package's target links OpenMP::OpenMP_CXX, without looking for it.
find_package(OpenMP QUIET COMPONENTS CXX)
find_package(ArmCompute CONFIG QUIET)
if(TARGET ArmCompute::arm_compute)
  set(acl_libraries ArmCompute::arm_compute)
  set(acl_version ${ArmCompute_VERSION})
else()
  kybos_find_compute_library_by_pkg_config()
endif()
if(NOT acl_libraries)
  message(FATAL_ERROR
    "KYBOS_CPU_USE_ACL is on, but Arm Compute Library was not found. Install it "
    "(Debian: libarm-compute-dev and pkgconf), or point ArmCompute_DIR at its "
    "CMake package or PKG_CONFIG_PATH at its arm_compute.pc.")
endif()
message(STATUS "Using Arm Compute Library ${acl_version}")

# Only `source` gets its headers, among which is an old copy of OpenCL's.
function(kybos_use_compute_library target source)
  set(folders ${acl_headers})
  list(REMOVE_ITEM folders ${CMAKE_CXX_IMPLICIT_INCLUDE_DIRECTORIES})
  list(TRANSFORM folders PREPEND -isystem)
  set_source_files_properties(${source} PROPERTIES
    COMPILE_OPTIONS "${folders}"
    COMPILE_DEFINITIONS KYBOS_ACL_VERSION="${acl_version}")
  target_link_libraries(${target} PRIVATE ${acl_libraries})
  set_target_properties(${target} PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
endfunction()
