find_library(MPFR_LIBRARY mpfr REQUIRED)
find_package(Python3 REQUIRED COMPONENTS Interpreter)

# Library code as text, from a private copy of the library and of MLIR.
add_library(KybosLibrarySource STATIC RoundingSource.cpp VariateSource.cpp)
kybos_use_mlir_headers(KybosLibrarySource)
target_precompile_headers(KybosLibrarySource REUSE_FROM KybosPrecompiled)
get_property(compilerLibraries GLOBAL PROPERTY KYBOS_COMPILER_LIBRARIES)
target_link_libraries(KybosLibrarySource
  PRIVATE KybosLibrary KybosDialect ${compilerLibraries})
target_link_options(KybosLibrarySource INTERFACE LINKER:--gc-sections)

kybos_add_unit_test(LibraryTest
  SOURCES Elementwise.cpp Inputs.cpp MathTest.cpp Reference.cpp RoundingTest.cpp
          SpecialTest.cpp
          VariatesTest.cpp
  LIBRARIES KybosJit KybosLibrarySource ${MPFR_LIBRARY})
target_include_directories(LibraryTest PRIVATE ${PROJECT_SOURCE_DIR}/lib)

foreach(fitted math special)
  add_test(NAME FittedCoefficients.${fitted}
    COMMAND sh -c [[
      if [ "$KYBOS_FULL_TESTS" = 1 ]
      then exec "$@"
      fi
      echo "slow: set KYBOS_FULL_TESTS=1" && exit 77]]
    sh ${Python3_EXECUTABLE} -B ${PROJECT_SOURCE_DIR}/utils/fit_${fitted}.py --check)
  set_tests_properties(FittedCoefficients.${fitted} PROPERTIES SKIP_RETURN_CODE 77)
endforeach()
