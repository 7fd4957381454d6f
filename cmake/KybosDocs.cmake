# `./dev docs` rewrites docs/reference.md from TableGen; a test checks that it is
# current.

find_package(Python3 REQUIRED COMPONENTS Interpreter)
set(generate_reference
  ${Python3_EXECUTABLE} ${PROJECT_SOURCE_DIR}/utils/generate_reference.py
  $<TARGET_FILE:llvm-tblgen> ${MLIR_INCLUDE_DIRS})
add_custom_target(KybosDocs COMMAND ${generate_reference} VERBATIM)
add_test(NAME Reference COMMAND ${generate_reference} --check)
