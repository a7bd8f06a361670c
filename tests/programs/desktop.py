#!/usr/bin/python3
"""desktop.py FUNCTION [ARGUMENT...]: what a desktop's libraries see and do."""
import ctypes
import importlib
import os
import sys
import webbrowser
from typing import Any

import gi
from gi.repository import Gio


def load(library: str, version: str) -> Any:
    gi.require_version(library, version)
    return importlib.import_module(f"gi.repository.{library}")


def open_url(url: str) -> None:
    sys.exit(not webbrowser.open(url))


def make_png(path: str, width: str, height: str, rgb: str) -> None:
    image = load("GdkPixbuf", "2.0").Pixbuf.new(0, False, 8, int(width), int(height))
    image.fill(int(rgb + "ff", 16))
    image.savev(path, "png", [], [])


def thumbnail_width(path: str, kind: str) -> None:
    factory = load("GnomeDesktop", "3.0").DesktopThumbnailFactory.new(0)
    print(factory.generate_thumbnail(f"file://{os.path.abspath(path)}", kind, None).get_width())


def enum_setting(schema: str, key: str) -> None:
    print(Gio.Settings.new(schema).get_enum(key))


def has_cursor(theme: str, name: str) -> None:
    load_image = ctypes.CDLL("libXcursor.so.1").XcursorLibraryLoadImage
    print(bool(load_image(name.encode(), theme.encode(), 24)))


def describe_entry(name: str) -> None:
    entry = Gio.DesktopAppInfo.new(name)
    print(entry.get_name(), entry.get_icon().to_string(), entry.get_categories(),
          entry.get_startup_wm_class(), *map(entry.get_action_name, entry.list_actions()))


def name_and_visibility(name: str) -> None:
    entry = Gio.DesktopAppInfo.new(name)
    print(entry.get_name(), entry.should_show())


def launch_action(name: str, action: str) -> None:
    Gio.DesktopAppInfo.new(name).launch_action(action)


def shown_entries() -> None:
    print(*(entry.get_id() for entry in Gio.AppInfo.get_all() if entry.should_show()))


def recommended_entries(kind: str) -> None:
    print(*(entry.get_id() for entry in Gio.AppInfo.get_recommended_for_type(kind)))


def draw_gtk_window() -> None:
    """An application that owns a name on the bus, calls another, and ends at its first frame."""
    gtk = load("Gtk", "3.0")

    def finish(_clock: object) -> None:
        print("drawn", flush=True)
        os._exit(0)

    def activate(application: object) -> None:
        flags = Gio.DBusProxyFlags.DO_NOT_LOAD_PROPERTIES
        flags |= Gio.DBusProxyFlags.DO_NOT_CONNECT_SIGNALS
        Gio.DBusProxy.new_for_bus_sync(Gio.BusType.SESSION, flags, None,
                                       "org.example.Echo", "/", "a.b").Ask()
        window = gtk.ApplicationWindow(application=application)
        window.show_all()
        window.get_frame_clock().connect("after-paint", finish)

    application = gtk.Application(application_id="org.example.App")
    application.connect("activate", activate)
    sys.exit(application.run())


def show_qt6_tray_icon(title: str) -> None:
    widgets = importlib.import_module("PyQt6.QtWidgets")
    application = widgets.QApplication([title])
    picture = application.style().standardIcon(widgets.QStyle.StandardPixmap.SP_DirIcon)
    icon = widgets.QSystemTrayIcon(picture)
    icon.show()
    application.exec()


globals()[sys.argv[1]](*sys.argv[2:])
