kybos_add_compiler_part(KybosPipelines
  SOURCES Compiler.cpp Gradients.cpp Pipelines.cpp Registration.cpp Signatures.cpp
          Targets.cpp Unit.cpp Version.cpp
  LIBRARIES MLIRParser)
set_source_files_properties(Plugin.cpp Version.cpp PROPERTIES
  COMPILE_DEFINITIONS KYBOS_VERSION="${PROJECT_VERSION}")
add_subdirectory(Emit)
add_subdirectory(Stages)

# The same objects, for programs that have an MLIR of their own. That must be
# the shared one, which is what `mlir-opt` gives its plugins.
if(TARGET MLIR AND NOT SKBUILD)
  get_property(parts GLOBAL PROPERTY KYBOS_COMPILER_PARTS)
  get_property(libraries GLOBAL PROPERTY KYBOS_COMPILER_LIBRARIES)
  list(FILTER libraries EXCLUDE REGEX "^(LLVM|MLIR)")
  add_library(KybosMLIR SHARED Plugin.cpp)
  kybos_use_mlir_headers(KybosMLIR)
  set_target_properties(KybosMLIR PROPERTIES
    EXPORT_NAME MLIR
    INSTALL_RPATH_USE_LINK_PATH ON
    LINK_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/PluginExports.map)
  target_include_directories(KybosMLIR SYSTEM INTERFACE
    ${MLIR_INCLUDE_DIRS} ${LLVM_INCLUDE_DIRS}
    $<BUILD_INTERFACE:${PROJECT_BINARY_DIR}/include>)
  target_link_libraries(KybosMLIR
    PUBLIC KybosRuntime MLIR LLVM PRIVATE ${parts} ${libraries})
  # Drivers have their own SPIRV-Tools, and must not bind to this one.
  target_link_options(KybosMLIR PRIVATE
    LINKER:--exclude-libs=ALL,--gc-sections,--as-needed,--no-undefined
    LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/PluginExports.map)
endif()

# What only the library with the hidden copy of LLVM has.
kybos_add_compiler_part(KybosTools
  SOURCES LanguageServer.cpp Optimizer.cpp StockPasses.cpp
  LIBRARIES MLIRFuncInlinerExtension MLIROptLib MLIRLspServerLib
            MLIRLspServerSupportLib LLVMSupportLSP)

get_property(parts GLOBAL PROPERTY KYBOS_COMPILER_PARTS)
get_property(libraries GLOBAL PROPERTY KYBOS_COMPILER_LIBRARIES)
add_library(KybosCompiler SHARED)
add_library(Kybos::Compiler ALIAS KybosCompiler)
set_target_properties(KybosCompiler PROPERTIES EXPORT_NAME Compiler)
target_link_libraries(KybosCompiler PUBLIC KybosRuntime PRIVATE ${parts} ${libraries})
# The build id keys the cache. Nothing of LLVM's is exported, not even its
# templates as instantiated here.
target_link_options(KybosCompiler PRIVATE
  LINKER:--build-id=sha1,--gc-sections,--as-needed,--no-undefined
  LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/Exports.map)
