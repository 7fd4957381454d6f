kybos_add_unit_test(WorldTests SOURCES WorldTest.cpp LIBRARIES KybosRuntime)
# Optimising the tests would cost far more than it saves.
target_compile_options(WorldTests PRIVATE -O0)
