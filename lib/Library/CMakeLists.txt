kybos_add_compiler_part(KybosLibrary
  SOURCES Expr.cpp Guards.cpp Samplers.cpp Streams.cpp
  LIBRARIES MLIRMathDialect MLIRSCFDialect)
add_subdirectory(Math)
