#include "Ranks/Order.h"

#include "Support/Bytes.h"

#include <algorithm>

using namespace kybos;
using namespace kybos::detail;

static constexpr Format orderFormat{"\x89KYJOB\r\n", 1, "job"};

/// A tally that is passed twice counts its items once, so it must stay one.
static void writeTally(ByteWriter &writer, const Tally &tally,
                       const Arguments &all) {
  auto first = std::ranges::find_if(all, [&](const Argument &argument) {
    return argument.tally() && *argument.tally() == tally;
  });
  writer.put<uint64_t>(first - all.begin());
  writer.put(tally.batches().value_or(0));
  writer.put<uint64_t>(tally.shape().size());
  for (int64_t extent : tally.shape())
    writer.put(extent);
}

static Argument readTally(ByteReader &reader, const Arguments &earlier) {
  auto first = reader.get<uint64_t>();
  TallyOptions options;
  if (auto batches = reader.get<int64_t>())
    options.batches = batches;
  Shape shape;
  for (auto left = reader.get<uint64_t>(); left != 0; --left)
    shape.push_back(reader.get<int64_t>());
  return first < earlier.size() ? earlier[first] : Tally(shape, options);
}

Job Order::toJob() const {
  ByteWriter writer;
  writer.putString(kernel.name());
  writer.put(mode);
  writer.put(items.first);
  writer.put(items.count);
  writer.putBytes(question);
  writer.putBytes(state.serialize());
  std::vector<Array> arrays;
  for (const Argument &argument : arguments) {
    if (const auto *tally = argument.tally())
      writeTally(writer, *tally, arguments);
    else if (const auto *bank = argument.bank())
      writer.putBytes(Bank(bank->fields()).serialize());
    else if (const auto *array = std::get_if<Array>(&argument))
      arrays.push_back(*array);
    else
      writer.put(std::get<Scalar>(argument).bits());
  }
  return {kernel.program(), writer.seal(orderFormat), std::move(arrays)};
}

Order Order::fromJob(const Job &job) {
  ByteReader reader(orderFormat, job.call);
  Order order{job.program.kernel(reader.getString()),
              reader.getEnum(LaunchMode::Sample), 0};
  order.items.first = reader.get<int64_t>();
  order.items.count = reader.get<int64_t>();
  std::span<const std::byte> question = reader.getBytes();
  order.question.assign(question.begin(), question.end());
  order.state = GeneratorState::parse(reader.getBytes());

  auto array = job.arrays.begin();
  Arguments &arguments = order.arguments;
  for (const Parameter &parameter : order.kernel.signature().parameters) {
    if (parameter.collector == Collector::Tally) {
      arguments.push_back(readTally(reader, arguments));
    } else if (parameter.collector == Collector::Bank) {
      arguments.emplace_back(Bank::parse(reader.getBytes()));
    } else if (parameter.isArray) {
      reader.require(array != job.arrays.end(), "an array is missing");
      arguments.emplace_back(*array++);
    } else {
      arguments.emplace_back(
          Scalar::fromBits(parameter.dtype, reader.get<uint64_t>()));
    }
  }
  reader.finish();
  return order;
}
