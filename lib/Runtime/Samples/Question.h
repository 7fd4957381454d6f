// What one pass over a sample gathers, in a form that a worker can be sent.

#ifndef KYBOS_LIB_RUNTIME_SAMPLES_QUESTION_H
#define KYBOS_LIB_RUNTIME_SAMPLES_QUESTION_H

#include "Samples/Answer.h"

namespace kybos::detail {

struct Question {
  /// The columns that the sample has of one of the kernel's results.
  struct Part {
    size_t result;
    size_t firstColumn;
    size_t columns;
  };

  /// For a worker that runs this `share` of the pass's items.
  static Question parse(std::span<const std::byte> bytes, double share);
  /// The answer must still be empty, here and below.
  std::vector<std::byte> serialize() const;
  /// Its totals fill the answer. `results` are the kernel's.
  Gathering gathering(std::span<const Result> results) const;

  std::vector<Part> parts;
  std::shared_ptr<Answer> answer;
};

} // namespace kybos::detail

#endif // KYBOS_LIB_RUNTIME_SAMPLES_QUESTION_H
