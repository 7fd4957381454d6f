kybos_add_unit_test(JitTest
  SOURCES CacheTest.cpp GradientTest.cpp JitTest.cpp OffloadTest.cpp ProbeTest.cpp RewriterTest.cpp
          TargetTest.cpp
  LIBRARIES KybosJit)
