// The passes over a sample that answer one question. Only this knows where the
// items run: an accumulator is made empty, filled anywhere, stored and merged.

#ifndef KYBOS_LIB_RUNTIME_SAMPLES_SURVEY_H
#define KYBOS_LIB_RUNTIME_SAMPLES_SURVEY_H

#include "Samples/Answer.h"
#include "kybos/Runtime/Sample.h"

namespace kybos::detail {

class Survey {
public:
  /// Ranks must agree on the `question`, which names all that it depends on.
  Survey(const Sample &sample, std::string question)
      : sample(sample), question(std::move(question)) {}

  /// The items at the positions [begin, end). Once they have run, the share
  /// `reaches` of the question's work is done.
  struct Pass {
    int64_t begin;
    int64_t end;
    double reaches;
  };
  Pass whole(double reaches = 1) const { return {0, sample.size(), reaches}; }
  /// One of the passes that together take the share `of` of the work.
  Pass stage(int64_t begin, int64_t end, double of = 1) const;
  double progress() const { return reached; }

  /// Every rank ends with the same answer, which must start empty.
  void run(Pass pass, Answer &answer);
  template <typename Column>
  std::vector<Column> run(Pass pass, std::vector<Column> empty) {
    EachColumn<Column> answer(std::move(empty));
    run(pass, answer);
    return std::move(answer.columns);
  }
  /// Devices keep these two themselves.
  std::vector<ExactSum> sum(Pass pass);
  std::vector<Estimate> mean(Pass pass);

  int ranks() const { return sample.world().size(); }
  /// How many of the sample's results have columns.
  size_t filledParts() const;
  /// The generator's, or 0.
  uint32_t replicates() const;

private:
  /// Runs `body` on the pass's items, and reports its progress as the survey's.
  void observe(Pass pass, const std::function<void(Items)> &body);
  std::string titleOf(Items items) const;

  const Sample &sample;
  std::string question;
  double reached = 0;
};

} // namespace kybos::detail

#endif // KYBOS_LIB_RUNTIME_SAMPLES_SURVEY_H
