# `./dev docs` rewrites the checked-in files that come from TableGen: the op
# reference, and all that follows from Distributions.td. They are checked in so
# that the runtime builds without TableGen. A test checks that each is current.

find_package(Python3 REQUIRED COMPONENTS Interpreter)
add_custom_target(KybosDocs)
foreach(subject Distributions Reference)
  string(TOLOWER generate_${subject}.py script)
  set(generate ${Python3_EXECUTABLE} ${PROJECT_SOURCE_DIR}/utils/${script}
    $<TARGET_FILE:llvm-tblgen> ${MLIR_INCLUDE_DIRS})
  add_custom_command(TARGET KybosDocs POST_BUILD COMMAND ${generate} VERBATIM)
  add_test(NAME ${subject} COMMAND ${generate} --check)
endforeach()
