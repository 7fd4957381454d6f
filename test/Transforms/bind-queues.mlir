// RUN: kybos-opt %s --kybos-bind-queues | FileCheck %s

// CHECK: kybos.kernel @fixed(%arg0: i64) attributes {backends = ["native", "vulkan"]}
kybos.kernel @fixed(%item: i64) { kybos.return }
// CHECK: kybos.kernel @anywhere(%arg0: i64) {
kybos.kernel @anywhere(%item: i64) { kybos.return }

func.func @main(%n: i64) {
  %native = kybos.device.select "native"
  %vulkan = kybos.device.select "vulkan:gpu"
  %best = kybos.device.select "gpu,cpu"
  // CHECK: kybos.context
  // CHECK-NEXT: %[[OUTER:.*]] = kybos.queue.current
  kybos.context %native : !kybos.device {
    // The innermost context wins.
    // CHECK-NEXT: kybos.context
    // CHECK-NEXT: %[[INNER:.*]] = kybos.queue.current
    // CHECK-NEXT: kybos.launch @fixed on %[[INNER]]
    kybos.context %vulkan : !kybos.device {
      %0 = kybos.launch @fixed items %n
    }
    // CHECK: kybos.launch @fixed on %[[OUTER]]
    %1 = kybos.launch @fixed items %n
    // A queue that is named stays.
    // CHECK-NEXT: %[[OWN:.*]] = kybos.queue.create
    // CHECK-NEXT: kybos.launch @anywhere on %[[OWN]]
    %own = kybos.queue.create %best
    %2 = kybos.launch @anywhere on %own items %n
  }
  // CHECK: kybos.launch @anywhere items
  %3 = kybos.launch @anywhere items %n
  return
}
