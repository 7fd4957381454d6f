kybos_add_compiler_part(KybosPipelines
  SOURCES Compiler.cpp Optimizer.cpp Pipelines.cpp Registration.cpp
          Signatures.cpp Targets.cpp Unit.cpp Version.cpp
  LIBRARIES MLIROptLib MLIRParser)
set_source_files_properties(Version.cpp PROPERTIES
  COMPILE_DEFINITIONS KYBOS_VERSION="${PROJECT_VERSION}")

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
