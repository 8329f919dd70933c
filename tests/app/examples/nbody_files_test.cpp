#include <bit>
#include <cmath>
#include <random>

#include "app/examples/nbody/formats.hpp"
#include "support/error.hpp"
#include "tests/kit/files.hpp"

namespace hatviz::test {
namespace {

using nbody::parse_bodies;

nbody::Bodies two_bodies() {
  return {{1.5, {1, 2, 3}, {4, 5, -6}}, {2, {0.25, 8, 9}, {10, 11, 12}}};
}

struct Bytes {
  bool is_big_endian;
  std::string text{};

  template <class T>
  Bytes& add(std::initializer_list<T> values) {
    for (const T value : values) {
      auto bytes = std::bit_cast<std::array<char, sizeof(T)>>(value);
      if (is_big_endian) std::reverse(bytes.begin(), bytes.end());
      text.append(bytes.data(), bytes.size());
    }
    return *this;
  }
  void add_block(const Bytes& block, std::string_view label) {
    if (!label.empty()) add({8}).text.append(label);
    if (!label.empty()) add({static_cast<int>(block.text.size()) + 8, 8});
    add({static_cast<int>(block.text.size())}).text.append(block.text);
    add({static_cast<int>(block.text.size())});
  }
};

/// A gas body and a star, with rubbish in the pad.
std::string tipsy_file(bool big, int stars = 1, float x = 1) {
  return Bytes{big}
      .add({0.5})
      .add({1 + stars, 3, 1, 0, stars, 32758})
      .add<float>({1.5, x, 2, 3, 4, 5, -6, 0, 0, 0, 0, 0})
      .add<float>({2, 0.25, 8, 9, 10, 11, 12, 0, 0, 0, 0})
      .text;
}

/// A halo body whose mass is in the header, and a disc body whose mass is in a block.
template <class Real>
std::string gadget_file(bool big, bool labelled, int disc_bodies = 1) {
  Bytes header = Bytes{big}.add({0, 1, disc_bodies, 0, 0, 0}).add<double>({0, 1.5, 0, 0, 0, 0});
  header.text.resize(256);
  Bytes file{big};
  const auto block = [&](const Bytes& contents, const char* label) {
    file.add_block(contents, labelled ? label : "");
  };
  block(header, "HEAD");
  block(Bytes{big}.add<Real>({1, 2, 3, 0.25, 8, 9}), "POS ");
  block(Bytes{big}.add<Real>({4, 5, -6, 10, 11, 12}), "VEL ");
  block(Bytes{big}.add({7, 8}), "ID  ");
  block(Bytes{big}.add<Real>({2}), "MASS");
  return file.text;
}

/// Version 1 as it was released. Every later hatviz must read it.
std::string snapshot_version_1() {
  return Bytes{false, std::string("hatviz nbody\0", 12)}
      .add({1, 2, 0, 1, 3})
      .add<double>({7, 0, 0, 0, 10, 2, 0, 43007.1, 0.5, 0.01, 0.8})
      .add<double>({1.5, 1, 2, 3, 4, 5, -6})
      .add({0x20FFFFFF})
      .add<double>({2, 0.25, 8, 9, 10, 11, 12})
      .add({0x20102030})
      .text;
}

TEST(BodyFiles, BinaryFormatsOpenInBothByteOrders) {
  for (const bool big : {false, true}) {
    for (const std::string& file :
         {tipsy_file(big), tipsy_file(big).erase(28, 4), gadget_file<float>(big, false),
          gadget_file<double>(big, false), gadget_file<float>(big, true)}) {
      EXPECT_TRUE(parse_bodies(file).system.bodies == two_bodies());
    }
  }
}

TEST(BodyFiles, SnapshotVersionOneOpensWholeAndEveryFormatSavesBack) {
  const nbody::Loaded loaded = parse_bodies(snapshot_version_1());
  EXPECT_TRUE(loaded.recipe->physics == (nbody::Physics{43007.1, 0.5, 0.01, nbody::Solver::tree, 0.8}));
  EXPECT_EQ(loaded.recipe->arithmetic, nbody::Arithmetic::float64);
  EXPECT_EQ(nbody::encode_bodies(loaded.system, *loaded.recipe, "a.snap"), snapshot_version_1());
  for (const char* name : {"a.snap", "a.CSV", "a.tipsy"}) {
    EXPECT_TRUE(parse_bodies(nbody::encode_bodies(loaded.system, *loaded.recipe, name)).system.bodies ==
                two_bodies())
        << name;
  }
}

TEST(BodyFiles, TextOpensAsPeopleSaveIt) {
  for (const char* text :
       {"1.5 1 2 3 4 5 -6 \n  2 0.25 8 9 10 11 12",
        "# a comment\r1.5\t1\t2\t3\t4\t5\t-6\r\r2\t2.5D-1\t8\t9\t10\t11\t12\r",
        "1,5 1 2 3 4 5 -6\n2 0,25 8 9 10 11 12 # the second\n",
        "1.5, 1, 2, 3, 4, 5, -6\n2, 0.25, 8, 9, 10, 11, 12\n",
        "\xEF\xBB\xBFMy 2 bodies\r\n\r\nName;VX;VY;VZ;X;Y;Z;Mass\r\nA "
        "b;4;5;-6;1;2;3;1,5\r\n;;;;;;;\r\nB;10;11;12;0,25;8;9;2\r\n",
        "name;vx;vy;vz;x;y;z;m\n;4;5;-6;1;2;3;1.5\n;10;11;12;0.25;8;9;2;\n",
        "\"id\",\"pos_x (kpc)\",\"pos_y\",\"pos_z\",\"vel_x\",\"vel_y\",\"vel_z\",\"m\"\n\"a,\n "
        "b\",1,2,3,4,5,-6,\"1.5\"\nc,0.25,8,9,10,11,12,2\n",
        "# x [m] y [m] z [m] vx vy vz mass\n1 2 3 4 5 -6 1.5\n0.25 8 9 10 11 12 2\n",
        "2\n3\n0.0\n1.5 2\n1 2 3\n0.25 8 9\n4 5 -6\n10 11 12\n",
        "name,m,x,y,z,vx,vy,vz\na,1.5,1,2,3,4,5,-6\nb,2,0.25,8,9,10,11,12\nTotal,3.5\n",
        "mass_kg x_au y z vx_km_s vy vz\n\"1\" 1.5 1 2 3 4 5 -6\n\"2\" 2 0.25 8 9 10 11 12\n",
        "2 0.0\n1.5 1 2 3 4 5 -6\n2 0.25 8 9 10 11 12\n"}) {
    EXPECT_TRUE(parse_bodies(text).system.bodies == two_bodies()) << text;
  }
}

TEST(BodyFiles, WhatIsWrongIsNamedWithItsPlace) {
  const std::vector<std::pair<std::string, std::string>> cases{
      {tipsy_file(true).substr(0, 100), "from byte 32, and the file has 100"},
      {tipsy_file(true).substr(0, 120), "cut short"},
      {tipsy_file(false, 2'000'000'000), "cut short"},
      {tipsy_file(false, 1, NAN), "body 1, at byte 32"},
      {gadget_file<float>(false, false, 2'000'000'000), "cut short"},
      {gadget_file<float>(true, false).substr(0, 340), "the ids"},
      {snapshot_version_1().replace(12, 1, "\x02"), "Update hatviz"},
      {"1 1 2 3 4 5 6\n\n1 nan 2 3 4 5 6\n", "line 3 has 'nan'"},
      {"nan nan nan nan nan nan nan\n1 1 2 3 4 5 6\n", "line 1 has 'nan'"},
      {"1 1 2 3 4 5 6\n1 1 2 3", "line 2 has 4 columns"},
      {"-1 1 2 3 4 5 6\n", "line 1 has a negative mass"},
      {"mass,x,y,z,vx,vy\n1,2,3,4,5,6\n", "no column for vz"},
      {"1,5,1,2,3,4,5,6\n", "8 columns"},
      {"16000000\n3\n0\n1\n", "line 1 promises 16000000"},
      {"3 0\n1 1 2 3 4 5 6\n", "promises 3 bodies, and 1 follow"},
      {"1,500;0.5;0;0;0;0;0\n", "thousands"},
      {"m,x,y,z,vx,vy,vz\n1,0,0,0,0,0,0\n#N/A,1,0,0,0,0,0\n", "line 3 has '#N/A'"},
      {"id,m,x,y,z,vx,vy,vz\na,1,0,0,0,0,0,0\n#2,1,1,0,0,0,0,0\n", "a body or a comment"},
      {"m x y z vx vy vz\n9 1 0 0 0 0 0 0\n", "8 columns, not 7"},
      {"", "no rows"}};
  for (const auto& each : cases)
    EXPECT_THAT([&] { parse_bodies(each.first); }, fails_with<InputError>(each.second));
}

TEST(BodyFiles, DamageOpensSoundlyOrIsRefused) {
  std::mt19937 random(12);
  int refused = 0;
  for (const std::string& whole :
       {tipsy_file(true), gadget_file<float>(false, true), snapshot_version_1(),
        std::string("x;y;z;vx;vy;vz;m\n1;2;3;4;5;6;7\n"), std::string("1\n3\n0\n1\n1 2 3\n4 5 6\n")}) {
    for (int i = 0; i < 500; ++i) {
      std::string damaged = i % 2 == 0 ? whole.substr(0, 1 + random() % whole.size()) : whole;
      damaged[random() % damaged.size()] = static_cast<char>(random());
      try {
        nbody::System system = parse_bodies(damaged).system;
        nbody::fit(system, 1);
        ASSERT_TRUE(std::isfinite(system.time_step + system.radius + system.softening) &&
                    system.time_step > 0);
      } catch (const InputError&) {
        ++refused;
      }
    }
  }
  EXPECT_GT(refused, 1000);
}

}  // namespace
}  // namespace hatviz::test
