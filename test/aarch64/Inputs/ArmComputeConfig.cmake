add_library(ArmCompute::arm_compute SHARED IMPORTED)
set_target_properties(ArmCompute::arm_compute PROPERTIES
  IMPORTED_LOCATION ${unpacked}/usr/lib/aarch64-linux-gnu/libarm_compute.so
  INTERFACE_LINK_LIBRARIES OpenMP::OpenMP_CXX
  INTERFACE_INCLUDE_DIRECTORIES ${unpacked}/usr/include/aarch64-linux-gnu)
