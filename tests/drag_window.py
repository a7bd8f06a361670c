#!/usr/bin/python3
"""drag_window.py NAME: a window that offers NAME to a drag, and prints what is dropped on it."""
import importlib
import sys
from typing import Any

importlib.import_module("gi").require_version("Gtk", "3.0")
glib: Any = importlib.import_module("gi.repository.GLib")
glib.set_prgname(sys.argv[1])
gtk: Any = importlib.import_module("gi.repository.Gtk")
gdk: Any = importlib.import_module("gi.repository.Gdk")

area = gtk.EventBox()
area.drag_source_set(gdk.ModifierType.BUTTON1_MASK, [], gdk.DragAction.COPY)
area.drag_source_add_text_targets()
area.drag_dest_set(gtk.DestDefaults.ALL, [], gdk.DragAction.COPY)
area.drag_dest_add_text_targets()
area.connect("drag-data-get", lambda *event: event[2].set_text(sys.argv[1], -1))
area.connect("drag-data-received", lambda *event: print(event[4].get_text(), flush=True))
gtk.Window(child=area).show_all()
gtk.main()
