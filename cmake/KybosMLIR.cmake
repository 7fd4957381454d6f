# Finds MLIR 22 and defines how the compiler's parts are built against it.

find_package(MLIR CONFIG QUIET HINTS /usr/lib/llvm-22/lib/cmake/mlir)
if(NOT MLIR_FOUND OR NOT LLVM_VERSION_MAJOR EQUAL 22)
  message(FATAL_ERROR
    "The Kybos compiler needs LLVM and MLIR 22. On Debian, install "
    "libmlir-22-dev, mlir-22-tools, llvm-22-dev, libzstd-dev, zlib1g-dev, "
    "libvulkan-dev, libze-dev, opencl-c-headers, spirv-headers and spirv-tools; "
    "elsewhere, install their equivalents and set MLIR_DIR. "
    "-DKYBOS_BUILD_COMPILER=OFF builds the runtime alone.")
endif()

# GPU drivers bring their own LLVM into the process, so ours must be static and
# hidden. Debian's static MLIR libraries ask for the shared one all the same.
function(kybos_replace_link_item target pattern replacement)
  get_target_property(items ${target} INTERFACE_LINK_LIBRARIES)
  if(items)
    list(TRANSFORM items REPLACE "${pattern}" "${replacement}")
    set_target_properties(${target} PROPERTIES INTERFACE_LINK_LIBRARIES "${items}")
  endif()
endfunction()
# LLVMPasses brings all that MLIR needs. GNU ld must see it after them.
foreach(target IN LISTS MLIR_EXPORTED_TARGETS)
  kybos_replace_link_item(${target} "^LLVM$" LLVMPasses)
endforeach()
kybos_replace_link_item(LLVMSupport "^.*libz3.*$" "")

add_custom_target(KybosGenerated)

# Runs mlir-tblgen. Both paths are relative to an include/kybos folder.
function(kybos_tablegen source output)
  set(path ${PROJECT_BINARY_DIR}/include/kybos/${output})
  cmake_path(GET path PARENT_PATH folder)
  file(MAKE_DIRECTORY ${folder})
  add_custom_command(OUTPUT ${path}
    COMMAND mlir-tblgen ${ARGN} -I${PROJECT_SOURCE_DIR}/include -I${MLIR_INCLUDE_DIRS}
            ${PROJECT_SOURCE_DIR}/include/kybos/${source}
            --write-if-changed -o ${path} -d ${path}.d
    DEPENDS ${PROJECT_SOURCE_DIR}/include/kybos/${source}
    DEPFILE ${path}.d
    VERBATIM)
  string(MAKE_C_IDENTIFIER "KybosGenerate${output}" target)
  add_custom_target(${target} DEPENDS ${path})
  add_dependencies(KybosGenerated ${target})
endfunction()

function(kybos_use_mlir_headers target)
  target_include_directories(${target} PRIVATE ${PROJECT_SOURCE_DIR}/include)
  target_include_directories(${target} SYSTEM PRIVATE
    ${MLIR_INCLUDE_DIRS} ${LLVM_INCLUDE_DIRS} ${PROJECT_BINARY_DIR}/include)
  # The compiler's time goes to LLVM and MLIR, which are already built; its own
  # code builds much faster at -O1 and runs no slower.
  target_compile_options(${target} PRIVATE
    $<$<CONFIG:Release>:-O1> -ffunction-sections -fdata-sections
    "$<$<CXX_COMPILER_ID:Clang>:SHELL:-Xclang -fno-pch-timestamp>")
  # A version script says what each library that is made of these exports.
  set_target_properties(${target} PROPERTIES VISIBILITY_INLINES_HIDDEN ON)
endfunction()

file(CONFIGURE OUTPUT ${PROJECT_BINARY_DIR}/Precompiled.cpp CONTENT "")
add_library(KybosPrecompiled OBJECT ${PROJECT_BINARY_DIR}/Precompiled.cpp)
kybos_use_mlir_headers(KybosPrecompiled)
target_precompile_headers(KybosPrecompiled PRIVATE
  <llvm/ADT/TypeSwitch.h>
  <mlir/Dialect/Arith/IR/Arith.h>
  <mlir/Dialect/Func/IR/FuncOps.h>
  <mlir/Dialect/LLVMIR/LLVMDialect.h>
  <mlir/Dialect/Math/IR/Math.h>
  <mlir/Dialect/MemRef/IR/MemRef.h>
  <mlir/Dialect/SCF/IR/SCF.h>
  <mlir/Pass/PassManager.h>
  <mlir/Transforms/DialectConversion.h>)

# One folder of the compiler. All of them link into one shared library.
function(kybos_add_compiler_part name)
  cmake_parse_arguments(ARG "" "" "SOURCES;LIBRARIES" ${ARGN})
  add_library(${name} OBJECT ${ARG_SOURCES})
  kybos_use_mlir_headers(${name})
  target_precompile_headers(${name} REUSE_FROM KybosPrecompiled)
  add_dependencies(${name} KybosGenerated)
  set_property(GLOBAL APPEND PROPERTY KYBOS_COMPILER_PARTS ${name})
  set_property(GLOBAL APPEND PROPERTY KYBOS_COMPILER_LIBRARIES ${ARG_LIBRARIES})
endfunction()
