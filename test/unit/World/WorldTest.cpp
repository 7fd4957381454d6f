#include "Runtime/Fakes.h"
#include "kybos/Runtime/Chunk.h"

#include <cmath>
#include <sys/socket.h>

using namespace kybos;
using namespace kybos::test;
using testing::ElementsAre;

namespace {

/// Each rank is a thread, and leaves when `body` returns.
void onRanks(int size, const std::function<void(const World &)> &body) {
  std::vector<std::vector<int>> sockets(size);
  for (int first = 0; first < size; ++first)
    for (int second = first + 1; second < size; ++second) {
      std::array<int, 2> ends;
      ASSERT_EQ(socketpair(AF_UNIX, SOCK_STREAM, 0, ends.data()), 0);
      sockets[first].push_back(ends[0]);
      sockets[second].push_back(ends[1]);
    }
  std::vector<std::jthread> threads;
  for (int rank = 0; rank < size; ++rank)
    threads.emplace_back([&, rank] { body(World(rank, sockets[rank])); });
}

/// Each rank gives one of the values.
template <typename T>
void expectReduced(ReduceOp op, std::vector<T> values, Scalar expected) {
  onRanks(values.size(), [&](const World &world) {
    T own = values[world.rank()];
    EXPECT_EQ(world.allReduce(own, op).str(), expected.str());
  });
}

/// The first word of each item's stream, as a double of any size.
Kernel draws(int64_t firstFailure = kybos::abi::noFailure) {
  return fake({.name = "draws", .takesRng = true, .results = {{DType::F64}}},
              [=](Frame &frame, int64_t item) {
                uint32_t word =
                    Stream{frame.slots[0], frame.slots[1] + item}.word(0);
                element<double>(frame, 2, item) =
                    std::ldexp(static_cast<int32_t>(word), word % 200);
                if (item >= firstFailure)
                  frame.failure.item = item;
              });
}

/// Runs these chunks, in this order.
World worldOfChunks(std::vector<Items> chunks) {
  struct Fixed : Executor {
    void run(const Job &job, Items, const Deliver &deliver) override {
      for (Items chunk : chunks)
        deliver(chunk, runChunk(job, chunk));
    }
    std::vector<Items> chunks;
  };
  auto executor = std::make_shared<Fixed>();
  executor->chunks = std::move(chunks);
  return World(executor);
}

TEST(World, TakesAnExecutorsChunksInAnyOrderButEachItemOnce) {
  Kernel kernel = draws();
  auto sumWith = [&](const World &world) {
    return world.sum(kernel, 100, {}, {Generator(1)})[0].serialize();
  };
  EXPECT_EQ(sumWith(worldOfChunks({Items::range(7, 100), 7})),
            sumWith(World()));
  EXPECT_THROW(sumWith(worldOfChunks({Items::range(7, 100), 8})), ValueError);
  EXPECT_THROW(sumWith(worldOfChunks({Items::range(7, 100), 6})), Error);
}

TEST(World, AloneIsOneRank) {
  EXPECT_EQ(world().size(), 1);
  EXPECT_EQ(world().allReduce(2.5), Scalar(2.5));
  EXPECT_THAT(world().allGather(Scalar(7)), ElementsAre(Scalar(7)));
  EXPECT_EQ(world().bytesSent(), 0U);
}

TEST(World, BroadcastsAndGathers) {
  onRanks(3, [](const World &world) {
    int rank = world.rank();
    EXPECT_EQ(world.broadcast(Scalar(rank * 1.5F), 2), Scalar(3.0F));
    EXPECT_THAT(world.allGather(Scalar(-rank)),
                ElementsAre(Scalar(0), Scalar(-1), Scalar(-2)));
    Array own = Array::from(std::vector<int8_t>(rank, rank));
    EXPECT_THAT(world.broadcast(own, 1).toVector<int8_t>(), ElementsAre(1));
    std::vector<Array> all = world.allGather(own);
    EXPECT_EQ(all[0].size(), 0);
    EXPECT_THAT(all[2].toVector<int8_t>(), ElementsAre(2, 2));
  });
}

TEST(World, ExchangesMoreThanASocketHolds) {
  auto partOf = [](int rank) {
    return Bytes(3'000'000 + rank, std::byte(rank));
  };
  onRanks(3, [&](const World &world) {
    EXPECT_TRUE(world.allGather(partOf(world.rank())) ==
                std::vector({partOf(0), partOf(1), partOf(2)}));
  });
}

TEST(World, RoundsFloatSumsOnce) {
  using enum ReduceOp;
  expectReduced<double>(Sum, {1e100, 1, -1e100}, 1.0);
  expectReduced<double>(Sum, {1, 0x1p-53, 0x1p-200}, 1 + 0x1p-52);
  expectReduced<double>(Sum, {1e308, 1e308, -1e308}, 1e308);
  expectReduced<double>(Sum, {1e308, 1e308}, HUGE_VAL);
  expectReduced<double>(Sum, {HUGE_VAL, 1}, HUGE_VAL);
  // Rounding to a double first would make these ties.
  expectReduced<float>(Sum, {1, 0x1p-24F, 0x1p-100F}, 1 + 0x1p-23F);
  expectReduced<float>(Sum, {1, 0x3p-24F, -0x1p-70F, 0x1p-140F}, 1 + 0x1p-23F);
}

TEST(World, ReducesByEveryOp) {
  using enum ReduceOp;
  expectReduced<int>(Prod, {-2, 3, 7}, -42);
  expectReduced<int>(Prod, {INT32_MAX, INT32_MAX, 0}, 0);
  expectReduced<int8_t>(Sum, {100, 100, -100}, 100);
  expectReduced<uint64_t>(Max, {1, UINT64_MAX}, UINT64_MAX);
  expectReduced<int>(Min, {4, -5, 6}, -5);
  expectReduced<bool>(Sum, {true, false, true}, 2);
  expectReduced<double>(Prod, {0.5, 3}, 1.5);
  expectReduced<double>(Min, {0.0, -0.0, 0.0}, -0.0);
  expectReduced<double>(Max, {-0.0, 0.0, -0.0}, 0.0);
  expectReduced<double>(Max, {1, NAN, 2}, NAN);
}

TEST(World, AnOverflowReachesEveryRank) {
  onRanks(3, [](const World &world) {
    Array own = Array::from(std::vector<uint8_t>{1, 2, 3, 100});
    EXPECT_ERROR(world.allReduce(own), OverflowError, "does not fit in u8");
    EXPECT_THAT(world.allReduce(own.slice(0, 0, 3, 2)).toVector<uint8_t>(),
                ElementsAre(3, 9));
  });
}

TEST(World, AMismatchIsAnErrorAndNoMore) {
  onRanks(3, [](const World &world) {
    EXPECT_ERROR(world.rank() == 2 ? world.barrier() : void(world.allReduce(1)),
                 CollectiveError, "but rank 2 is in barrier");
    EXPECT_ERROR(world.broadcast(Scalar(1), world.rank()), CollectiveError,
                 "different collectives");
    EXPECT_ERROR(world.broadcast(Scalar(1), world.rank() == 1 ? 3 : 0), Error,
                 "from 0 to 2, not 3");
    EXPECT_EQ(world.allReduce(world.rank()), Scalar(3));
  });
}

TEST(World, NoticesARankThatHasEnded) {
  onRanks(2, [](const World &world) {
    for (int attempt = 0; attempt < 2 && world.rank() == 0; ++attempt)
      EXPECT_ERROR(world.barrier(), CollectiveError,
                   "rank 1 ended while rank 0 was waiting for it in barrier");
  });
}

TEST(World, FinishingReleasesTheRanksThatWait) {
  onRanks(2, [](const World &world) {
    if (world.rank() == 0)
      EXPECT_ERROR(world.barrier(), CollectiveError, "rank 1 ended");
    EXPECT_THAT(world.finish({std::byte(world.rank())}),
                ElementsAre(Bytes{std::byte(0)}, Bytes{std::byte(1)}));
    world.barrier();
  });
}

TEST(Across, GivesWhatOneProcessDoes) {
  Kernel kernel = draws();
  for (Items items : {Items(0), Items(2), Items::range(5, 1006)}) {
    ExactSum sum = kernel.sum(items, {}, {Generator(7)})[0];
    Estimate mean = kernel.mean(items, {}, {Generator(7).advance(1)})[0];
    for (int size : {1, 2, 3})
      onRanks(size, [&](const World &world) {
        Generator generator(7);
        EXPECT_TRUE(world.sum(kernel, items, {}, {generator})[0] == sum);
        EXPECT_TRUE(world.mean(kernel, items, {}, {generator})[0] == mean);
        EXPECT_EQ(generator.getState().position, 2U);
      });
  }
}

TEST(Across, ADisagreementAdvancesNoGenerator) {
  Kernel kernel = draws();
  onRanks(3, [&](const World &world) {
    Generator generator(7);
    EXPECT_ERROR(world.sum(kernel, 9 + world.rank() / 2, {}, {generator}),
                 CollectiveError, "but rank 2 has range(0, 10)");
    EXPECT_ERROR(world.sum(kernel, 9 - 10 * world.rank(), {}, {generator}),
                 Error, "the item count is negative");
    EXPECT_EQ(generator.getState().position, 0U);
  });
}

TEST(Across, AllRanksThrowTheLowestFailingItem) {
  Kernel kernel = draws(50);
  onRanks(3, [&](const World &world) {
    EXPECT_THAT([&] { world.sum(kernel, 99, {}, {Generator(1)}); },
                testing::ThrowsMessage<LaunchError>(testing::StrEq(
                    "walk.py:14:12: index 0 is bad, in item 50")));
  });
}

TEST(Launcher, IsNeverMistakenForOneRank) {
  inFreshProcess({{"RANK", "1"}, {"WORLD_SIZE", "4"}}, [] {
    EXPECT_ERROR(world(), CollectiveError, "rank 1 of 4 under torchrun");
    EXPECT_EQ(findRank().index, 1);
    EXPECT_EQ(findRank().count, 4);
  });
}

} // namespace
