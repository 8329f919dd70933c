// The compute examples, in the terminal and in the window.
#include "app/core/catalogue.hpp"
#include "support/media/npy.hpp"
#include "support/text.hpp"
#include "tests/kit/program.hpp"
#include "tests/kit/window_driver.hpp"

namespace hatviz::test {
namespace {

using Terminal = ProgramTest;
using WindowLadder = WindowTest;

std::string floats_file(const std::vector<size_t>& shape, const std::vector<float>& values) {
  return encode_npy({"", "<f4", shape, {reinterpret_cast<const char*>(values.data()), 4 * values.size()}});
}

TEST_F(Terminal, TakesHatsCommandAndUploadsOnce) {
  SKIP_WITHOUT("emu");
  const Outcome outcome =
      hatviz("ffi-emu matmul --kernel=2dtiling --size=48 --iterations=3 --verbose --csv t.csv",
             {{"HAT", "INFO,TRACE_COPIES"}});
  EXPECT_EQ(outcome.status, 0) << outcome.err;
  EXPECT_THAT(outcome.out,
              AllOf(HasSubstr("[INFO] Input Size     : 48x48\n[INFO] Check Result:  : false\n"
                              "[INFO] Num Iterations : 3\n[INFO] NDRangeConfiguration: 2DTILING\n"),
                    HasSubstr("BlocksPerGrid   = [3,3,1]\n        \\_ ThreadsPerBlock = [16,16,1]\n"),
                    HasSubstr("run 3: "), HasSubstr("not a GPU figure"), Not(HasSubstr("Name"))));
  const Strings lines = split(outcome.out, '\n');
  EXPECT_EQ(std::count_if(lines.begin(), lines.end(),
                          [](const std::string& line) { return line.starts_with("[COPY] host -> device"); }),
            2);
  EXPECT_THAT(contents_of(folder / "t.csv"),
              ::testing::MatchesRegex("kernel,iteration,nanoseconds\n(2DTILING,[123],[0-9]+\n){3}"));
  EXPECT_THAT(names_in(folder.path()), ElementsAre("t.csv"));
}

TEST_F(Terminal, ReportsTheWholeLadder) {
  const Json all = report("matmul --backend cpu --size 20x30x10 --kernel ALL --check");
  EXPECT_EQ(all["kernel"], "SIMD");
  EXPECT_EQ(all["check"]["tolerance"], 1e-5);
  EXPECT_EQ(all["timing_ms"]["runs"], 100);
  EXPECT_GT(all["device_ms"]["min"], 0);
  EXPECT_GT(all["result"]["ladder"][0]["device_ms"], 0);
  EXPECT_EQ(all["transfers"], Json({{"to_device_bytes", 0}, {"to_host_bytes", 0}}));
  EXPECT_EQ(all["result"]["ladder"].size(), 7U);
  EXPECT_EQ(all["result"]["skipped"].size(), 8U);
  const Json alone = report("vecadd --backend cpu --size 18 --block 8 --skip-sequential");
  EXPECT_TRUE(alone["result"]["speedup"].is_null());
  EXPECT_GT(alone["result"]["copy_gb_per_s"], 0);
  EXPECT_GT(report("fft --size 12 --skip-sequential --check")["result"]["speedup"], 0);
}

TEST_F(Terminal, AWrongKernelFailsTheCheck) {
  const Outcome sum = hatviz("vecadd --size 18 --block 8 --kernel broken --check");
  EXPECT_EQ(sum.status, 1);
  EXPECT_THAT(sum.err, HasSubstr("c[17] is nan"));
  const Outcome product = hatviz("matmul --size 9 --kernel broken --check");
  EXPECT_EQ(product.status, 1);
  EXPECT_THAT(product.err, HasSubstr("c[8, 0] is"));
  EXPECT_THAT(hatviz("matmul --size 9 --kernel broken").err, HasSubstr("the result is wrong"));
}

TEST_F(Terminal, ReadsArraysAndItsOwnDumpsAndPictures) {
  write_file(folder / "x.npy", floats_file({2, 3}, {1, 2, 3, 4, 5, 6}));
  write_file(folder / "y.npy", floats_file({3, 1}, {1, 0, -2}));
  EXPECT_EQ(report("matmul x.npy y.npy --dump d --output p.png --resolution 300x220")["params"]["size"],
            "2x1x3");
  EXPECT_EQ(contents_of(folder / "d/c.npy"), floats_file({2, 1}, {-5, -8}));
  EXPECT_EQ(report("matmul d --check")["check"]["max_error"], 0);
  report("--headless p.png");
  EXPECT_EQ(share_unlike(picture("matmul.png"), picture("p.png")), 0);
  EXPECT_EQ(report("fft x.npy")["params"]["batch"], 2);
}

TEST_F(Terminal, RefusesWithTheCause) {
  write_file(folder / "x.npy", floats_file({2, 3}, {1, 2, 3, 4, 5, 6}));
  fs::copy_file(folder / "x.npy", folder / "a.npy");
  for (const auto& [words, status, cause] : std::vector<std::tuple<std::string, int, std::string>>{
           {"matmul x.npy x.npy", 2, "x.npy' has the shape (2, 3), but b must have 3 rows"},

           {"matmul --b a.npy --dump .", 2, "--dump would replace the input"},
           {"matmul --a x.npy --size 7", 2, "but a must be (7, 7)"},
           {"matmul x.npy", 2, "takes 2 files"},
           {"vecadd x.npy x.npy", 2, "a has 1 dimension"},
           {"x.npy", 2, "choose a compute example"},
           {"fft x.npy --csv x.npy", 2, "would replace the input"},
           {"matmul --size 3x4", 2, "MxNxK"},
           {"matmul --size 1000000 --backend cpu", 2, "(32000000000000 bytes), and"},
           {"flashattention --size 1e15 --heads 65536", 2, "are available"},
           {"flashattention --size 3000000 --head-dim 1 --kernel naive", 2, "does not fit"},
           {"matmul --kernel 3D", 2, "2DREGISTERTILING_FP16"},
           {"matmul --kernel tensor --backend cpu", 3, "needs tensor cores"}}) {
    const Outcome outcome = hatviz(words);
    EXPECT_EQ(outcome.status, status) << words;
    EXPECT_THAT(outcome.err, HasSubstr(cause));
  }
}

using LadderPictures = OnEachBackend;
INSTANTIATE_FOR_BACKENDS(LadderPictures);

TEST_P(LadderPictures, AreAlikeOnEveryBackEnd) {
  for (const auto& [name, values] : std::vector<std::pair<std::string, Assignments>>{
           {"vecadd", {{"size", "18"}}},
           {"fft", {{"size", "64"}, {"batch", "64"}}},
           {"flashattention", {{"size", "20"}, {"head-dim", "8"}, {"heads", "2"}, {"head", "1"}}}}) {
    const Example& example = *find_example(name);
    const Scene scene{example.assign(Params(example.parameters), values), {251, 203}};
    const auto draw = [&](const std::shared_ptr<Device>& on) {
      const auto runner = example.create(*on, example.kernels[0]);
      runner->configure(scene, false);
      runner->advance({});
      Presenter presenter(on, PresentChoice::automatic, false);
      return resolve_picture(*runner, presenter, scene.size);
    };
    const Image image = draw(device);
    EXPECT_GT(count_colours(image), 100U) << name;
    EXPECT_LT(share_unlike(image, draw(open_backend("cpu")), 4), 0.002) << name;
  }
}

TEST_F(WindowLadder, KeepsAnotherBackEndsBarsUntilTheProblemChanges) {
  SKIP_WITHOUT("opencl");
  WindowDriver window = start({"vecadd", "--window", "--backend=cpu", "--size=999", "--resolution=1000x800"});
  const std::string kernel = window.wait_until_still()["kernel"];
  window.click("Device");
  window.choose("backend", "opencl");
  window.wait_for("/backend", "opencl");
  window.wait_until_still();
  window.click("Explore");
  window.click("lap: cpu " + kernel);
  EXPECT_EQ(window.wait_for("/backend", "cpu")["kernel"], kernel);
  EXPECT_THAT(window.wait_until_still()["widgets"].dump(), HasSubstr("lap: opencl "));
  window.enter("size", "500");
  window.wait_until(
      [](const Json& now) { return now["widgets"].dump().find("lap: opencl") == std::string::npos; });
}

TEST_F(WindowLadder, RacesTheKernelsAndShowsTheChosenOnesSource) {
  WindowDriver window = start({"matmul", "--window", "--backend=cpu", "--size=40", "--resolution=1000x700"});
  EXPECT_TRUE(window.wait_until_still()["widgets"].contains("source: SIMD"));
  window.click("lap: 2DLIF16");
  window.wait_until([](const Json& now) { return now["result"].value("tolerance", 0.0) > 1e-4; });
  EXPECT_TRUE(window.wait_for("/kernel", "2DLIF16")["widgets"].contains("source: 2DLIF16"));
  window.enter("size", "1e6");
  window.wait_until(
      [](const Json& now) { return now["failure"].dump().find("not fit") != std::string::npos; });
  window.enter("size", "5x6x7");
  window.wait_for("/result/size", "5x6x7");
  EXPECT_EQ(window.quit(), 0);
}

}  // namespace
}  // namespace hatviz::test
