// kybos-outline-matmuls builds the kernel.

!element = f32

kybos.declare_matmul fast : !element
