kybos_add_compiler_part(KybosLibrary
  SOURCES Expr.cpp Guards.cpp Streams.cpp
          Samplers/Counts.cpp Samplers/Gamma.cpp Samplers/Parameters.cpp
          Samplers/Permute.cpp Samplers/Samplers.cpp
  LIBRARIES MLIRMathDialect MLIRSCFDialect)
add_subdirectory(Math)
