// The built program, as a script sees it.
#include <cstring>

#include "app/core/json.hpp"
#include "support/text.hpp"
#include "tests/kit/devices.hpp"
#include "tests/kit/program.hpp"

namespace hatviz::test {
namespace {

using Program = ProgramTest;

TEST_F(Program, WritesAPictureWithNoHomeAndNoDisplay) {
  const Outcome outcome =
      hatviz("--headless mandel", {{"HOME", "/nonexistent/home"}, {"XDG_CONFIG_HOME", folder / "config"}});
  EXPECT_EQ(outcome.status, 0) << outcome.err;
  EXPECT_EQ(picture("mandel.png").size, (Size{1280, 720}));
  EXPECT_GT(count_colours(picture("mandel.png")), 5000U);
  EXPECT_THAT(names_in(folder.path()), ElementsAre("mandel.png"));
}

TEST_F(Program, SaysSoAndRendersHeadlessWithoutADisplay) {
  for (const char* display : {"", "not a display"}) {
    fs::remove(folder / "mandel.png");
    const Outcome outcome = hatviz("--size 32", {{"DISPLAY", display}});
    EXPECT_EQ(outcome.status, 0);
    EXPECT_THAT(outcome.err, HasSubstr("there is no display"));
    EXPECT_EQ(picture("mandel.png").size, (Size{32, 32}));
  }
}

TEST_F(Program, ReportsWhatItRanOn) {
  const Json json =
      report("--headless mandel --backend cpu --size 48 --re -0.50 --iterations 3 --verbose --check",
             {{"HAT", "INFO,PROFILE,TRACE_COPIES,SHOW_CODE"}});
  const Json expected = Json::parse(R"({"schema": 1, "example": "mandel", "backend": "cpu", "emulated": false,
      "kernel": "simd", "present": "host", "outputs": ["mandel.png"], "params": {"re": "-0.50", "zoom": "1.55"},
      "transfers": {"to_device_bytes": 0, "to_host_bytes": 0}, "timing_ms": {"runs": 3},
      "throughput": {"unit": "Giter/s"}, "check": {"passed": true, "max_error": 0, "tolerance": 0}})")
                            .flatten();
  for (const auto& item : expected.items())
    EXPECT_EQ(json.at(Json::json_pointer(item.key())), item.value()) << item.key();
  EXPECT_GT(json["device_ms"]["min"], 0);
  EXPECT_LE(json["device_ms"]["median"], json["timing_ms"]["median"]);
  EXPECT_LE(json["timing_ms"]["median"], json["timing_ms"]["max"]);
  EXPECT_GT(json["throughput"]["value"], 0);
  EXPECT_TRUE(report("--headless --size 8")["check"].is_null());
}

TEST_F(Program, CountsTheBytesOfEachRoute) {
  SKIP_WITHOUT("emu");
  const Json copied = report("--headless --backend emu --size 40 --iterations 2 --check --output copy.png");
  EXPECT_EQ(copied["emulated"], true);
  EXPECT_EQ(copied["present"], "copy");
  EXPECT_EQ(copied["transfers"]["to_host_bytes"], 6400);
  const Json shared = report("--headless --backend emu --size 40 --present interop --check --dump arrays");
  EXPECT_EQ(shared["present"], "interop");
  EXPECT_EQ(shared["transfers"], Json({{"to_device_bytes", 0}, {"to_host_bytes", 0}}));
  EXPECT_EQ(contents_of(folder / "mandel.png"), contents_of(folder / "copy.png"));
}

TEST_F(Program, PrintsHatsInfoLines) {
  SKIP_WITHOUT("emu");
  EXPECT_THAT(hatviz("headless ffi-emu mandel --size=32 --samples=1 --kernel=PLAIN", {{"HAT", "INFO"}}).out,
              ::testing::StartsWith("[INFO] Input Size     : 32x32\n"
                                    "[INFO] Check Result:  : false\n"
                                    "[INFO] Num Iterations : 1\n"
                                    "[INFO] NDRangeConfiguration: plain\n\n"
                                    "[INFO] Using emulated GPU: Emulated H100\n"
                                    "[INFO] Dispatching the emulated CUDA kernel\n"
                                    "        \\_ BlocksPerGrid   = [8,1,1]\n"
                                    "        \\_ ThreadsPerBlock = [128,1,1]\n"));
}

TEST_F(Program, DumpsOneCountPerPixelWithRowZeroOnTop) {
  ASSERT_EQ(
      hatviz("--headless --resolution 1x2 --re 0 --im 2 --zoom 1 --escape-radius 2 --max-iter 50 --dump a/b")
          .status,
      0);
  const std::string file = contents_of(folder / "a/b/iterations.npy");
  EXPECT_THAT(file, AllOf(::testing::StartsWith("\x93NUMPY\x01"), HasSubstr("'<u4'"), HasSubstr("(2, 1")));
  EXPECT_EQ(file.size() % 64, 8U);
  std::array<uint32_t, 2> counts{};
  std::memcpy(counts.data(), file.data() + file.size() - 8, 8);
  EXPECT_THAT(counts, ElementsAre(1, 50));
}

TEST_F(Program, ListsExamplesAndDevices) {
  EXPECT_THAT(hatviz("list").out, AllOf(HasSubstr("mandel"), HasSubstr("strided")));
  const Json devices = report("devices");
  ASSERT_EQ(devices["backends"].size(), 5U);
  for (const Json& backend : devices["backends"]) {
    EXPECT_EQ(backend["devices"].empty(), !why_missing(backend["name"]).empty()) << backend;
    EXPECT_EQ(backend["devices"].empty(), backend["problem"].is_string()) << backend;
  }
  EXPECT_THAT(hatviz("mandel --help").out, HasSubstr("--max-iter"));
  EXPECT_THAT(hatviz("", {{"HAT", "HELP"}}).out, HasSubstr("TRACE_COPIES"));
}

TEST_F(Program, BenchesADeviceAgainstItsFmaLoop) {
#if HATVIZ_SANITIZED
  GTEST_SKIP() << "too slow under a sanitizer";
#endif
  SKIP_WITHOUT("emu");
  const Json result = report("bench mandel --backend emu --quick --iterations 1")["benchmarks"][0];
  for (const Json& timing : result["timings"]) EXPECT_EQ(timing["emulated"], true);
  ASSERT_GT(result["ratios"].size(), 3U);
  EXPECT_TRUE(result["ratios"][0]["target"].is_null()) << "an emulator has no speed target";
  EXPECT_EQ(result["ratios"][1]["value"], 0) << "wrong counts";
  EXPECT_EQ(result["ratios"][2]["value"], 0) << "bytes through the host";
  EXPECT_EQ(result["ratios"][3]["met"], true) << "the gain in slots over the baseline";
  EXPECT_GT(result["counts"][0]["counters"]["issue_slots"], 0);
}

TEST_F(Program, ExitStatusTellsBadInputFromAFailedBackend) {
  EXPECT_EQ(hatviz("--headless --zoom 0").status, 2);
  EXPECT_EQ(hatviz("--headless missing.png").status, 2);
  EXPECT_EQ(hatviz("bench --zoom 5").status, 2);
  EXPECT_EQ(hatviz("--headless --backend gl").status, 3);
  EXPECT_EQ(hatviz("--headless --backend cpu --present interop").status, 3);
  EXPECT_EQ(hatviz("--headless --backend emu --kernel simd").status, 3);
  EXPECT_EQ(hatviz("--headless --backend emu", {{"HATVIZ_EMU_MEMORY", "100000"}}).status, 3);
  EXPECT_EQ(hatviz("--headless --backend cuda", {{"CUDA_VISIBLE_DEVICES", "-1"}}).status, 3);
  EXPECT_THAT(names_in(folder.path()), IsEmpty());
}

TEST_F(Program, RefusesAnUnwritableOutputBeforeRendering) {
  for (const std::string output :
       {"--output no/x.png", "--output x.tif", "--output no/x.mp4", "--json no/x.json", "--dump /dev/null/x",
        "--frames 2 --output x.png", "--output x.png --json x.png"}) {
    const Outcome outcome = hatviz("--headless --re 0.25 --zoom 1e14 --max-iter 2000000000 " + output);
    EXPECT_EQ(outcome.status, 2) << output;
    EXPECT_THAT(outcome.out, IsEmpty());
  }
}

TEST_F(Program, AnInterruptOrAFullDiskKeepsTheOldPicture) {
  write_file(folder / "mandel.png", "old");
  Process endless(hatviz_command({"--headless", "--re=0.25", "--zoom=1e14", "--max-iter=2000000000"}), {},
                  folder.path());
  ASSERT_TRUE(eventually([&] { return endless.cpu_seconds() > 0.3; }));
  endless.send(SIGINT);
  EXPECT_EQ(endless.wait(), 128 + SIGINT);

  Strings limited = hatviz_command({"--headless", "--size=300"});
  limited.insert(limited.begin(), {"prlimit", "--fsize=5000"});
  EXPECT_EQ(run_to_end(limited, {}, folder.path()).status, 2);
  EXPECT_EQ(contents_of(folder / "mandel.png"), "old");
  EXPECT_THAT(names_in(folder.path()), ElementsAre("mandel.png"));
}

TEST_F(Program, WritesASequenceAndReopensAFrame) {
  EXPECT_EQ(report("--headless --size 24 --cycle 0.2 --frames 3 --fps 2 --output 5%-%02d.png")["outputs"],
            Json({"5%-00.png", "5%-01.png", "5%-02.png"}));
  EXPECT_GT(share_unlike(picture("5%-00.png"), picture("5%-02.png")), 0.5);
  EXPECT_EQ(report("--headless 5%-02.png --threads 1")["time"], 1);
  EXPECT_EQ(picture("mandel.png").pixels, picture("5%-02.png").pixels);
}

TEST_F(Program, CapturesThePanelsAtAnySize) {
  for (const auto& [resolution, frame] : std::map<std::string, Tile>{{"800x600", {276, 42, {524, 532}}},
                                                                     {"2560x1440", {380, 53, {1835, 1354}}},
                                                                     {"1x1", {0, 0, {1, 1}}}}) {
    ASSERT_EQ(
        hatviz("--headless --ui --backend cpu --samples 1 --max-iter 30 --resolution " + resolution).status,
        0);
    const Image captured = picture("mandel.png");
    ASSERT_EQ(to_text(captured.size), resolution);
    const Image alone = render(mandel_scene(frame.size, {{"samples", "1"}, {"max-iter", "30"}}));
    const Size upper{frame.size.width, (frame.size.height + 1) / 2};  // above the Julia preview
    EXPECT_LT(share_unlike(crop(captured, frame.x, frame.y, upper), crop(alone, 0, 0, upper)), 0.005)
        << resolution;
  }
}

}  // namespace
}  // namespace hatviz::test
