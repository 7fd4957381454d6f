// RUN: env KYBOS_CPU_DEVICES=3 KYBOS_VISIBLE_DEVICES=native kybos run %s \
// RUN:   --device cpu:2 | FileCheck %s --match-full-lines

func.func private @where() {
  %queue = kybos.queue.current
  kybos.print "on {}" (%queue : !kybos.queue)
  return
}

func.func @main() {
  // CHECK: 3 of the best, 0 GPUs
  %best = kybos.device.count
  %gpus = kybos.device.count "gpu"
  kybos.print "{} of the best, {} GPUs" (%best, %gpus : i64, i64)

  // CHECK-NEXT: on native:cpu:2
  func.call @where() : () -> ()
  %first = kybos.device.select "gpu, CPU"
  %second = kybos.device.select "native:1"
  %queue = kybos.queue.create %second
  %yielded = kybos.context %first : !kybos.device -> !kybos.queue {
    // CHECK-NEXT: on native:cpu:0
    func.call @where() : () -> ()
    %inner = kybos.context %queue : !kybos.queue -> !kybos.queue {
      // CHECK-NEXT: on native:cpu:1
      func.call @where() : () -> ()
      %current = kybos.queue.current
      kybos.yield %current : !kybos.queue
    }
    // CHECK-NEXT: on native:cpu:0
    func.call @where() : () -> ()
    kybos.yield %inner : !kybos.queue
  }
  // CHECK-NEXT: on native:cpu:2
  func.call @where() : () -> ()
  // CHECK-NEXT: kept native:cpu:1
  kybos.print "kept {}" (%yielded : !kybos.queue)
  return
}
