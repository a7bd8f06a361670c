"""file_dialog.py [TOOLKIT]: opens a file and prints it, then saves one, through native dialogs."""
import importlib
import sys
from pathlib import Path


def choose_with_gtk(title: str, version: str) -> Path:
    importlib.import_module("gi").require_version("Gtk", f"{version}.0")
    gtk, glib = (importlib.import_module(f"gi.repository.{name}") for name in ("Gtk", "GLib"))
    action = getattr(gtk.FileChooserAction, title.upper())
    dialog = gtk.FileChooserNative(title=title, action=action)
    loop = glib.MainLoop()
    dialog.connect("response", lambda *_: loop.quit())
    dialog.show()
    loop.run()
    return Path(dialog.get_file().get_path())


def choose_with_qt(title: str, version: str) -> Path:
    widgets = importlib.import_module(f"PyQt{version}.QtWidgets")
    core = importlib.import_module(f"PyQt{version}.QtCore")
    application = widgets.QApplication(["dialog"])
    # Qt 6 asks for the portal's version at its start, and must have heard the answer.
    core.QTimer.singleShot(3000, application.quit)
    application.exec()
    print("icons:", importlib.import_module(f"PyQt{version}.QtGui").QIcon.themeName(), flush=True)
    return Path(getattr(widgets.QFileDialog, f"get{title}FileName")(None, title)[0])


toolkit = sys.argv[1] if len(sys.argv) > 1 else "gtk3"
choose = choose_with_gtk if toolkit.startswith("gtk") else choose_with_qt
print(choose("Open", toolkit[-1]).read_text(), flush=True)
choose("Save", toolkit[-1]).write_text("saved")
