kybos_add_compiler_part(KybosLibrary
  SOURCES Expr.cpp
  LIBRARIES MLIRMathDialect MLIRSCFDialect)
add_subdirectory(Math)
