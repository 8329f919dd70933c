#include "tests/kit/virtual_display.hpp"

#include <fmt/core.h>

#include <cstring>

#include "support/stopwatch.hpp"
#include "support/text.hpp"

// Last, since it defines macros such as None and Bool.
#include <X11/Xatom.h>
#include <X11/Xlib.h>
#include <X11/Xutil.h>

namespace hatviz::test {
namespace {

Strings server_command(Strings options) {
  options.insert(options.begin(),
                 {"Xvfb", "-displayfd", "1", "-nolisten", "tcp", "-noreset", "-screen", "0", "1400x900x24"});
  return options;
}

Display* as_display(void* connection) {
  return static_cast<Display*>(connection);
}

}  // namespace

VirtualDisplay::VirtualDisplay(const Strings& options) : server_(server_command(options), {}, ".") {
  eventually([this] { return server_.out().ends_with('\n') || server_.has_ended(); });
  name_ = ":" + std::string(trim(server_.out()));
  if (name_ != ":") connection_ = XOpenDisplay(name_.c_str());
  if (connection_ == nullptr) throw std::runtime_error("Xvfb did not start: " + server_.err());
}

VirtualDisplay::~VirtualDisplay() {
  stop();
}

void VirtualDisplay::stop() {
  if (connection_ == nullptr) return;
  XCloseDisplay(as_display(std::exchange(connection_, nullptr)));
  server_.send(SIGTERM);
}

std::string VirtualDisplay::xdotool(const Strings& arguments) const {
  Strings command{"xdotool"};
  command.insert(command.end(), arguments.begin(), arguments.end());
  return run_to_end(command, {{"DISPLAY", name_}}).out;
}

Image VirtualDisplay::pixels_of(unsigned long window) const {
  XWindowAttributes attributes{};
  XGetWindowAttributes(as_display(connection_), window, &attributes);
  Image image({attributes.width, attributes.height});
  XImage* shot = XGetImage(as_display(connection_), window, 0, 0, attributes.width, attributes.height,
                           AllPlanes, ZPixmap);
  const char* bytes = shot->data;
  for (uint32_t& pixel : image.pixels) {  // BGRX
    std::memcpy(&pixel, bytes, 4);
    pixel = __builtin_bswap32(pixel << 8 | 0xFF);
    bytes += 4;
  }
  XDestroyImage(shot);
  return image;
}

double VirtualDisplay::time_wheel(unsigned long window, const Tile& watched, bool upwards) const {
  Display* display = as_display(connection_);
  const auto look = [&] {
    XImage* shot = XGetImage(display, window, watched.x, watched.y, watched.size.width, watched.size.height,
                             AllPlanes, ZPixmap);
    std::string bytes(shot->data, 4 * watched.size.area());
    XDestroyImage(shot);
    return bytes;
  };
  const std::string before = look();
  const Stopwatch watch;
  XEvent event{.xbutton = {.type = ButtonPress, .window = window, .button = upwards ? 4U : 5U}};
  XSendEvent(display, window, False, ButtonPressMask, &event);
  while (look() == before && watch.elapsed_ms() < 2000) pause_ms(1);
  return watch.elapsed_ms();
}

void VirtualDisplay::drop_file(unsigned long window, const fs::path& path) const {
  Display* display = as_display(connection_);
  const auto atom = [&](const char* name) { return XInternAtom(display, name, False); };
  const Window source = XCreateSimpleWindow(display, DefaultRootWindow(display), 0, 0, 1, 1, 0, 0, 0);
  XSetSelectionOwner(display, atom("XdndSelection"), source, CurrentTime);
  const auto send = [&](const char* type, long flags, long detail) {
    XEvent event{
        .xclient = {.type = ClientMessage, .window = window, .message_type = atom(type), .format = 32}};
    event.xclient.data.l[0] = static_cast<long>(source);
    event.xclient.data.l[1] = flags;
    event.xclient.data.l[2] = detail;
    XSendEvent(display, window, False, NoEventMask, &event);
  };
  constexpr long kVersion5 = 5L << 24;
  send("XdndEnter", kVersion5, static_cast<long>(atom("text/uri-list")));
  send("XdndDrop", 0, CurrentTime);

  XEvent asked;
  if (!eventually([&] { return XCheckTypedEvent(display, SelectionRequest, &asked) == True; })) {
    throw std::runtime_error("the window did not ask for the dropped file");
  }
  std::string uri = "file://";
  for (const unsigned char byte : path.string()) uri += byte == '/' ? "/" : fmt::format("%{:02X}", byte);
  uri += "\r\n";
  const XSelectionRequestEvent& request = asked.xselectionrequest;
  XChangeProperty(display, request.requestor, request.property, request.target, 8, PropModeReplace,
                  reinterpret_cast<const unsigned char*>(uri.data()), static_cast<int>(uri.size()));
  XEvent reply{.xselection = {.type = SelectionNotify,
                              .requestor = request.requestor,
                              .selection = request.selection,
                              .target = request.target,
                              .property = request.property,
                              .time = request.time}};
  XSendEvent(display, request.requestor, False, NoEventMask, &reply);
  XSync(display, False);
}

void VirtualDisplay::set_dpi(int dpi) const {
  Display* display = as_display(connection_);
  const std::string resources = fmt::format("Xft.dpi: {}\n", dpi);
  XChangeProperty(display, DefaultRootWindow(display), XA_RESOURCE_MANAGER, XA_STRING, 8, PropModeReplace,
                  reinterpret_cast<const unsigned char*>(resources.data()),
                  static_cast<int>(resources.size()));
  XSync(display, False);
}

}  // namespace hatviz::test
