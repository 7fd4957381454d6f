kybos_add_unit_test(RandomTests
  SOURCES OracleTest.cpp RandomTest.cpp RulesTest.cpp
  LIBRARIES KybosJit)
target_compile_options(RandomTests PRIVATE -O0)
foreach(oracle RANDOM123 CURAND)
  if(${oracle}_INCLUDE_DIR)
    target_include_directories(RandomTests SYSTEM PRIVATE ${${oracle}_INCLUDE_DIR})
  endif()
endforeach()
