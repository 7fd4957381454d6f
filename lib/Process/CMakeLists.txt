# Each file goes into the lowest library that has what it needs.
target_sources(KybosRuntime PRIVATE Abandoned.cpp Exit.cpp Fork.cpp SymbolFile.cpp Symbols.cpp)
if(KYBOS_BUILD_COMPILER)
  target_sources(KybosTools PRIVATE OutOfMemory.cpp)
  target_sources(KybosJit PRIVATE InstallJit.cpp)
endif()

add_library(KybosGdb MODULE Gdb.cpp)
add_dependencies(KybosRuntime KybosGdb)
