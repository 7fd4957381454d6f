# Lets a target's sources say `#include "Name.mlir.inc"` where they want the text
# of Name.mlir as a string literal. It needs neither MLIR nor Python.
function(kybos_embed_mlir target)
  set(folder ${CMAKE_CURRENT_BINARY_DIR}/Embedded)
  foreach(source IN LISTS ARGN)
    cmake_path(GET source FILENAME name)
    file(READ ${source} text)
    file(CONFIGURE OUTPUT ${folder}/${name}.inc CONTENT "R\"mlir(@text@)mlir\"\n" @ONLY)
  endforeach()
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${ARGN})
  target_include_directories(${target} PRIVATE ${folder})
endfunction()
