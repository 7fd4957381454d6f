// check_install.py builds this against an installed package, as a user would.

#include <kybos/Runtime.h>

/// How many of two exceptions arrive whole: the runtime's, and one of ours that
/// passes through its threads.
extern "C" int crossings() {
  int count = 0;
  try {
    kybos::Selector selector("no such word");
  } catch (const kybos::ValueError &) {
    count += std::uncaught_exceptions() == 0;
  }
  try {
    kybos::Queue queue{kybos::Device("native")};
    queue.submit([] { throw std::range_error(""); }).wait();
  } catch (const std::range_error &) {
    count += std::uncaught_exceptions() == 0;
  }
  return count;
}
