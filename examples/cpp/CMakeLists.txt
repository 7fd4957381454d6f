# Each folder here is a project of its own, which the tests build against an
# installed Kybos. This target only tells clang-tidy and editors their flags.
add_library(KybosExamples OBJECT EXCLUDE_FROM_ALL
  ahead_of_time/price.cpp just_in_time/estimate_pi.cpp)
target_link_libraries(KybosExamples PRIVATE KybosJit)
if(TARGET KybosMLIR)
  target_sources(KybosExamples PRIVATE own_pass/Antithetic.cpp own_pass/mirror.cpp)
  target_link_libraries(KybosExamples PRIVATE KybosMLIR)
endif()
