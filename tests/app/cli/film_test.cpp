// Sequences, video, shards and resuming, through the program.
#include "app/core/capabilities/code_state.hpp"
#include "app/core/capabilities/photo_input.hpp"
#include "app/core/catalogue.hpp"
#include "app/jobs/sequence.hpp"
#include "support/error.hpp"
#include "support/media/video.hpp"
#include "tests/kit/devices.hpp"
#include "tests/kit/jobs.hpp"
#include "tests/kit/program.hpp"

namespace hatviz::test {
namespace {

class Films : public ProgramTest {
 protected:
  void succeed(const std::string& words, const Environment& changes = {}) const {
    const Outcome outcome = hatviz(words, changes);
    EXPECT_EQ(outcome.status, 0) << words << "\n" << outcome.err;
  }
  void expect_refusal(const std::string& words, const std::string& part,
                      const Environment& changes = {}) const {
    const Outcome outcome = hatviz(words, changes);
    EXPECT_EQ(outcome.status, 2) << words;
    EXPECT_THAT(outcome.err, HasSubstr(part));
  }
  void expect_same_folders(const std::string& a, const std::string& b, size_t files) const {
    EXPECT_EQ(names_in(folder / a).size(), files);
    ASSERT_EQ(names_in(folder / a), names_in(folder / b));
    for (const std::string& name : names_in(folder / a))
      EXPECT_TRUE(contents_of(folder / a / name) == contents_of(folder / b / name)) << name;
  }
  /// The film is too long to end first.
  Outcome stop_after(const std::string& words, const fs::path& frame, int signal) const {
    Process run(hatviz_command(split(words, ' ')), {}, folder.path());
    EXPECT_TRUE(eventually([&] { return fs::exists(folder / frame); }));
    run.send(signal);
    const int status = run.wait();
    return {status, run.out(), run.err()};
  }
  Sequence sequence_of(const std::string& preset, Strings flags = {}) {
    write_file(folder / "film.toml", preset);
    flags.insert(flags.end(), {"--headless", folder / "film.toml"});
    return Sequence(job_of(flags));
  }

  void SetUp() override {
    write_file(folder / "deep.toml",
               "example='mandel'\n[params]\nre='-0.743643887037151'\nim='0.131825904205330'\nzoom='1e15'\n");
    for (const char* name : {"one", "many"}) make_folder(folder / name);
  }
};

TEST_F(Films, AZoomIsSteadyAtAnyDepthAndEndsOnItsStates) {
  const std::string end = "-1.25" + std::string(995, '0') + "7";
  const Sequence film =
      sequence_of("example='mandel'\n[[keyframes]]\n[keyframes.params]\nzoom='1.55e1000'\nre='" + end + "'\n",
                  {"--frames=1001"});
  const Navigator& navigator = *find_example("mandel")->navigator;
  std::optional<Point> still;
  for (const int frame : {0, 1, 13, 307, 308, 500, 998, 999}) {
    const Placement step = navigator.place(film.at(frame), film.at(frame + 1)).value();
    EXPECT_NEAR(step.scale, 10, 1e-8) << frame;
    const Point fixed{step.shift.x / (1 - step.scale), step.shift.y / (1 - step.scale)};
    EXPECT_NEAR(fixed.x, still.value_or(fixed).x, 0.01) << frame;
    EXPECT_NEAR(fixed.y, 360, 0.01) << frame;
    still = fixed;
  }
  EXPECT_EQ(film.at(0).params, Params(find_example("mandel")->parameters));
  EXPECT_EQ(film.at(1000).params["re"], Value(end));
}

TEST_F(Films, DistantViewsAreJoinedFromAbove) {
  const Sequence film = sequence_of(
      "example='mandel'\n[params]\nre=-1.5\nzoom=1e30\n[[keyframes]]\n[keyframes.params]\nre=0.25\n",
      {"--frames=401"});
  EXPECT_LT(film.at(200).params.number("zoom"), 2);
  for (int frame = 0; frame < 400; ++frame) {
    const Placement step =
        find_example("mandel")->navigator->place(film.at(frame), film.at(frame + 1)).value();
    EXPECT_LT(std::abs(step.shift.x + 640 * (step.scale - 1)), 300) << frame;
  }
}

TEST_F(Films, KeyframesSetThePaceAndFlagsReachThem) {
  const std::string preset =
      "example='nbody'\nfps=10\ntime=1\n[params]\nyaw=170\n[[keyframes]]\nseconds=2\n[keyframes.params]\nyaw="
      "-170\nzoom=100\n"
      "[[keyframes]]\ntime=4\n[keyframes.params]\nglow=0\n";
  const Sequence film = sequence_of(preset, {"--glow=0.5", "--colour=speed"});
  ASSERT_EQ(film.count(), 31);
  EXPECT_NEAR(film.at(5).params.number("yaw"), 175, 1e-9);
  EXPECT_NEAR(film.at(15).params.number("yaw"), -175, 1e-9);
  EXPECT_NEAR(film.at(10).params.number("zoom"), 10, 1e-9);
  EXPECT_EQ(film.at(20).params.number("glow"), 0.5);
  EXPECT_NEAR(film.at(25).params.number("glow"), 0.25, 1e-9);
  EXPECT_NEAR(film.at(25).time, 3.5, 1e-9);
  EXPECT_EQ(film.at(30).params["colour"], Value("speed"));
  EXPECT_THAT([&] { sequence_of(preset + "seed=2\n"); }, fails_with<InputError>("state 3"));
}

TEST_F(Films, UniformsGlideFromTheirDefaults) {
  const Control control{.name = "k", .initial = {2}};
  EXPECT_THAT(value_of(control, settings_between("", "k=4", 0.25)), ElementsAre(2.5));
  EXPECT_THAT(value_of(control, settings_between("k=4", "", 0.25)), ElementsAre(3.5));
  EXPECT_THAT(value_of(control, settings_between("k=9;k=4", "k=8", 0.25)), ElementsAre(5));
}

TEST_F(Films, ShardsTogetherEqualOneRunAndAFrameOpensAgain) {
  Strings jobs{"mandel --to deep.toml --max-iter 900", "nbody --preset figure8",
               "nbody --size 700 --steps 2 --solver tree"};
  if (why_missing("gl").empty()) jobs.emplace_back("shaders life --steps 2");
  for (const std::string& job : jobs) {
    const std::string words = "--headless " + job + " --resolution 49x27 --frames 7 --fps 24 --output ";
    succeed(words + "one/%d.png");
    succeed(words + "many/%d.png --shard 2/3 --threads 1");
    succeed(words + "many/%d.png --shard 0/3");
    succeed(words + "many/%d.png --shard slurm", {{"SLURM_ARRAY_TASK_ID", "6"},
                                                  {"SLURM_ARRAY_TASK_MIN", "4"},
                                                  {"SLURM_ARRAY_TASK_STEP", "2"},
                                                  {"SLURM_ARRAY_TASK_COUNT", "3"}});
    expect_same_folders("one", "many", 7);
    succeed("--headless one/5.png --output again.png");
    EXPECT_EQ(share_unlike(picture("again.png"), picture("one/5.png")), 0) << job;
    EXPECT_GT(share_unlike(picture("one/0.png"), picture("one/6.png")), 0) << job;
  }
  expect_refusal("mandel --frames 2 --shard 2/2", "from 0 to N - 1");
  expect_refusal("mandel --frames 2 --shard slurm", "SLURM_ARRAY_TASK_ID", {{"SLURM_ARRAY_TASK_ID", ""}});
}

TEST_F(Films, ShardsOfPhotosKeepOneRunsNames) {
  const std::string photo = encode_image(
      crop(*find_example("detect")->capability<PhotoInput>()->sample_photo(), 200, 150, {60, 50}), "a.png",
      "", 1);
  for (const char* name : {"a", "b"}) make_folder(folder / name);
  for (const char* name : {"a/x.png", "a/y.png", "b/x.png", "b/y.png"}) write_file(folder / name, photo);
  write_file(folder / "a/x.jpg", "damaged");
  EXPECT_EQ(hatviz("--headless detect a b --output one").status, 2);
  succeed("detect a b --output many --shard 1/2 --csv boxes-%d.csv");
  EXPECT_EQ(hatviz("detect a b --output many --shard 0/2").status, 2);
  expect_same_folders("one", "many", 4);
  EXPECT_TRUE(fs::exists(folder / "boxes-1.csv"));
  succeed("--headless detect a/x.png --frames 2 --resolution 30x20");
  EXPECT_TRUE(fs::exists(folder / "detect-0001.png"));
}

TEST_F(Films, AKilledRunResumesToTheSameBytesAndOnlyWithItsParameters) {
  const std::string words = "--headless nbody --size 300 --steps 0 --resolution 40x30 --frames 150 --output ";
  succeed(words + "one/%03d.jpg");
  succeed(words + "many/%03d.jpg --glow 0");  // left over from another job
  fs::remove(folder / "many/003.jpg");
  EXPECT_EQ(stop_after(words + "many/%03d.jpg", "many/003.jpg", SIGKILL).status, 128 + SIGKILL);
  expect_refusal(words + "many/%03d.jpg --resume --seed 2", "other parameters");
  expect_refusal(words + "many/%03d.jpg --resume --kernel plain", "cpu/simd");
  expect_refusal(words + "many/%03d.ppm --resume", "label");
  const auto first_written = fs::last_write_time(folder / "many/001.jpg");
  succeed(words + "many/%03d.jpg --resume");
  EXPECT_TRUE(fs::last_write_time(folder / "many/001.jpg") == first_written);
  std::error_code error;
  for (const std::string& name : names_in(folder / "many")) {
    if (name.starts_with('.')) fs::remove(folder / "many" / name, error);  // killed between two system calls
  }
  expect_same_folders("one", "many", 150);
}

TEST_F(Films, VideosArePaddedAndResumeAfterCtrlC) {
  SKIP_WITHOUT("ffmpeg");
  const std::string words = "mandel --cycle 0.2 --max-iter 50 --resolution 33x21 --output ";
  for (const char* name : {"one/a %d 5%.mp4", "one/a.webm", "one/a %d.gif"}) {
    Strings arguments = split(words, ' ');
    arguments.insert(arguments.end(), {name, "--frames=5"});
    ASSERT_EQ(run_to_end(hatviz_command(arguments), {}, folder.path()).status, 0);
    const Outcome probed = run_to_end(
        {"ffprobe", "-v", "error", "-count_frames", "-show_entries", "stream=width,height,nb_read_frames",
         "-of", "csv=p=0", "-f",
         fs::path(name).extension() == ".gif" ? "gif" : fs::path(name).extension().string().substr(1),
         folder / name});
    EXPECT_EQ(trim(probed.out), fs::path(name).extension() == ".gif" ? "33,21,5" : "34,22,5");
    fs::remove(folder / name);
  }
  succeed(words + "one/a.mp4 --frames 200");
  const Outcome stopped =
      stop_after(words + "many/a.mp4 --frames 200", "many/a.mp4.frames/000002.png", SIGINT);
  EXPECT_EQ(stopped.status, 128 + SIGINT);
  EXPECT_THAT(stopped.err, AllOf(HasSubstr("a.mp4.frames"), HasSubstr("--resume")));
  expect_refusal(words + "many/a.mp4 --frames 200 --resume --palette ink", "--palette is 'nocturne'");
  succeed(words + "many/a.mp4 --frames 200 --resume");
  expect_same_folders("one", "many", 1);
}

TEST_F(Films, AMissingOrFailingEncoderOrAFullDiskKeepsTheFrames) {
  const std::string words = "mandel --size 16 --frames 3 --output a.mp4";
  expect_refusal(words, "needs ffmpeg", {{"PATH", folder / "one"}});
  EXPECT_FALSE(fs::exists(folder / "a.mp4.frames"));
  write_file(folder / "one/ffmpeg", "#!/bin/sh\necho no such codec >&2\nexit 1\n");
  fs::permissions(folder / "one/ffmpeg", fs::perms::owner_all);
  expect_refusal(words, "no such codec. The finished frames are kept in 'a.mp4.frames'",
                 {{"PATH", folder / "one"}});
  EXPECT_EQ(picture("a.mp4.frames/000000.png").size, (Size{16, 16}));
  EXPECT_FALSE(fs::exists(folder / "a.mp4"));

  for (const std::string format : {"png", "jpg", "exr"}) {
    fs::create_symlink("/dev/full", folder / ("2." + format));
    expect_refusal("--headless --size 16 --frames 4 --output %d." + format,
                   "No space left on device. The finished frames are kept");
    EXPECT_TRUE(fs::exists(folder / ("1." + format)));
  }
}

TEST_F(Films, NoFrameReplacesAnInputOrAnotherJobsFrames) {
  succeed("--headless --size 16 --output f1.png");
  expect_refusal("--to f1.png --frames 3 --output f%d.png", "the input of --to");
  expect_refusal("--headless f1.png --frames 3 --output f%d.png", "replace the input");
  expect_refusal("--headless detect f1.png --frames 3 --output f%d.png", "replace the input");
  expect_refusal("--headless --frames 3 --output g%02d.png --json g01.png", "the same file");
  expect_refusal("--headless f1.png --json f1.png", "replace the input");
  write_file(
      folder / "s.glsl",
      "// iChannel0: f1.png, nearest\nvoid mainImage(out vec4 c, vec2 p) { c = texture(iChannel0, p); }");
  expect_refusal("--headless s.glsl --output f1.png", "replace the input");

  const std::string words = "mandel --size 16 --frames 3 --output a.mp4";
  succeed(words + " --shard 0/1");
  expect_refusal(words + " --shard 0/1 --zoom 2", "another job's frames");
  const std::string whole = contents_of(folder / "a.mp4.frames/000001.png");
  write_file(folder / "a.mp4.frames/000001.png", whole.substr(0, whole.size() - 20));
  succeed(words + " --shard 0/1 --resume");
  SKIP_WITHOUT("ffmpeg");
  fs::create_symlink("one/b.mp4", folder / "a.mp4");
  succeed(words + " --zoom 2");
  EXPECT_EQ(contents_of(folder / "a.mp4.frames-2/000001.png"), whole);
  EXPECT_THAT(contents_of(folder / "one/b.mp4"), HasSubstr("ftyp"));
}

TEST_F(Films, ANewZoomHasItsTargetInTheCentreAfterThreeDoublings) {
  const Sequence film(job_of({"--to", folder / "deep.toml", "--frames=201"}));
  const Navigator& navigator = *find_example("mandel")->navigator;
  const auto off_centre = [&](int frame) {
    const Placement end = navigator.place(film.at(200), film.at(frame)).value();
    return std::hypot(640 * end.scale + end.shift.x - 640, 360 * end.scale + end.shift.y - 360);
  };
  EXPECT_NEAR(off_centre(0), 38.7, 0.1);
  for (int frame = 1; frame < 13; ++frame) EXPECT_LT(off_centre(frame), off_centre(frame - 1)) << frame;
  for (const int frame : {13, 50, 199}) EXPECT_LT(off_centre(frame), 1e-6) << frame;
}

TEST_F(Films, EasingSlowsTheEndThatItNames) {
  const auto relief = [&](const std::string& ease, int frame) {
    const std::string keyframe = "[[keyframes]]\nease='" + ease + "'\n[keyframes.params]\nrelief=1\n";
    return sequence_of("example='mandel'\n[params]\nrelief=0\n" + keyframe, {"--frames=5"})
        .at(frame)
        .params.number("relief");
  };
  EXPECT_EQ(relief("none", 1), 0.25);
  EXPECT_EQ(relief("in", 1), 7.0 / 64);
  EXPECT_EQ(relief("OUT", 3), 57.0 / 64);
  EXPECT_EQ(relief("in-out", 1), 5.0 / 32);
  EXPECT_EQ(relief("in-out", 4), 1);
  EXPECT_THAT([&] { relief("inout", 1); }, fails_with<InputError>("keyframe 1", "in-out"));
}

TEST_F(Films, SecondsSetTheLength) {
  EXPECT_EQ(Sequence(job_of({"nbody", "--seconds=2.5", "--fps=24"})).count(), 60);
  EXPECT_EQ(Sequence(job_of({"--to", folder / "deep.toml", "--seconds=2"})).count(), 60);
  expect_refusal("nbody --seconds 2 --frames 3", "give one");
  expect_refusal("nbody --seconds 1e6 --fps 1000", "the limit is");
  expect_refusal("matmul --loop", "has one picture");
  expect_refusal("nbody --window --loop", "without a window");
}

TEST_F(Films, ALoopOfKeyframesGoesBackAndLeavesOutTheFrameThatWouldRepeat) {
  const Sequence film = sequence_of(
      "example='mandel'\nloop=true\nfps=2\n[params]\nrelief=0\n[[keyframes]]\nseconds=5\n[keyframes.params]"
      "\nrelief=1\n");
  EXPECT_EQ(film.count(), 20);
  EXPECT_EQ(film.at(10).params.number("relief"), 1);
  EXPECT_NEAR(film.at(19).params.number("relief"), 0.028, 1e-9);
  EXPECT_FALSE(film.fade_at(19));
}

TEST_F(Films, ALoopInTimeHasNoJumpAndItsShardsEqualOneRun) {
  const std::string run =
      "nbody --backend cpu --size 60 --steps 0 --resolution 48x32 --seconds 2 --fps 8 --output ";
  succeed(run + "plain-%d.png");
  succeed(run + "one/%d.png --loop");
  for (int shard = 0; shard < 8; ++shard)
    succeed(run + "many/%d.png --loop --shard " + std::to_string(shard) + "/8");
  expect_same_folders("one", "many", 16);
  EXPECT_EQ(share_unlike(picture("one/0.png"), picture("plain-4.png")), 0);
  EXPECT_GT(share_unlike(picture("plain-15.png"), picture("plain-3.png"), 28), 0.01);
  EXPECT_EQ(share_unlike(picture("one/15.png"), picture("plain-3.png"), 28),
            0);  // the frame before the first
}

TEST_F(Films, DpiIsWrittenWhereAFormatHasRoom) {
  using namespace std::string_literals;
  for (const char* name : {"a.png", "a.jpg", "a.bmp"})
    succeed("--headless --size 8 --dpi 300 --output "s + name);
  EXPECT_THAT(contents_of(folder / "a.png"), HasSubstr("pHYs\0\0\x2E\x23\0\0\x2E\x23\1"s));
  EXPECT_EQ(contents_of(folder / "a.jpg").substr(13, 5), "\1\1\x2C\1\x2C");
  EXPECT_EQ(contents_of(folder / "a.bmp").substr(38, 8), "\x23\x2E\0\0\x23\x2E\0\0"s);
  succeed("--headless a.png --output a.png");  // it still counts as hatviz's own
  for (const char* name : {"a.ppm", "a.mp4"})
    expect_refusal("--headless --dpi 300 --output "s + name, "room for --dpi");
}

TEST_F(Films, AStoredStateSuitsItsNewRun) {
  write_file(folder / "one/s.glsl", "void mainImage(out vec4 c, vec2 p) { c = iMouse; }");
  write_file(
      folder / "one/s.toml",
      "example='shaders'\nresolution='40x20'\nbit_depth=16\ntime=2\n[params]\nshader='s.glsl'\nmouse='10,5'");
  const std::string preset = folder / "one/s.toml";
  const RenderJob larger = job_of({"--headless", preset, "--resolution=400x100"});
  EXPECT_EQ(larger.params["shader"], Value((folder / "one/s.glsl").string()));
  EXPECT_EQ(larger.params["mouse"], Value("100,25"));
  EXPECT_EQ(larger.outputs.bit_depth, 16);
  EXPECT_EQ(job_of({"--headless", preset, "--output=a.jpg"}).outputs.bit_depth, 8);
  const Sequence film(job_of({"--to", preset}));
  EXPECT_EQ(film.count(), 61);
  EXPECT_EQ(film.at(0).params["shader"], larger.params["shader"]);
  EXPECT_THAT(job_of({"--flip", "--to", folder / "deep.toml"}).inputs.warning, IsEmpty());
  write_file(folder / "flipped.toml", "example='mandel'\n[params]\nflip=true");
  EXPECT_THAT(job_of({"--to", folder / "flipped.toml"}).inputs.warning, HasSubstr("--flip"));
}

TEST_F(Films, TheSlurmScriptQuotesEveryWordAndEncodesWithoutADevice) {
  SKIP_WITHOUT("ffmpeg");
  const std::string name = "it's $(touch x)\n%.mp4";
  const Outcome printed =
      run_to_end(hatviz_command({"slurm", "--to=deep.toml", "--size=16", "--max-iter=99", "--frames=3",
                                 "--output", name, "--partition", "gpu", "--tasks=2"}),
                 {}, folder.path());
  EXPECT_THAT(printed.out, AllOf(HasSubstr("\n#SBATCH --array=0-1\n#SBATCH --gres=gpu:1\n"),
                                 HasSubstr("\n#SBATCH --partition=gpu\n#SBATCH --time=")));
  write_file(folder / "job.sh", printed.out);
  write_file(folder / "one/squeue", "#!/bin/sh\n");
  write_file(folder / "one/sbatch",
             "#!/bin/sh\nfor last; do :; done\nprintf '%s' \"${last#--wrap=}\" >>encode.sh\n");
  for (const char* program : {"one/squeue", "one/sbatch"})
    fs::permissions(folder / program, fs::perms::owner_all);
  for (const char* task : {"1", "0"}) {
    const Outcome ran = run_to_end({"sh", folder / "job.sh"},
                                   {{"PATH", (folder / "one").string() + ":" + environment("PATH")},
                                    {"SLURM_ARRAY_JOB_ID", "9"},
                                    {"SLURM_JOB_PARTITION", "gpu"},
                                    {"SLURM_ARRAY_TASK_ID", task},
                                    {"SLURM_ARRAY_TASK_MIN", "0"},
                                    {"SLURM_ARRAY_TASK_COUNT", "2"}});
    EXPECT_EQ(ran.status, 0) << ran.err;
  }
  EXPECT_THAT(run_to_end({"sh", "encode.sh"}, {}, folder.path()).out,
              AllOf(HasSubstr("3 of 3"), Not(HasSubstr("on cpu"))));
  EXPECT_TRUE(fs::exists(folder / name));
  EXPECT_FALSE(fs::exists(folder / "x"));
  expect_refusal("slurm mandel", "frames or photos");
  expect_refusal("slurm --frames 4 --json all.json", "%d");
  expect_refusal("slurm --frames 4 --partition a;b", "letters, digits");
}

}  // namespace
}  // namespace hatviz::test
