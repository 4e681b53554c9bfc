/**
 * What each test file needs from the system. Add a line to NEEDS when you add a file outside test/unit/.
 * Until then the file gets every package, and test/runner.test.ts fails.
 */
import { NEEDS_BINARY, NEEDS_WINE } from "./support/skip.ts";

/** A unit test takes a few seconds at most, and passes with an empty PATH and no display. */
const UNIT = "unit";

/** Too slow for a unit test, or starts only programs that every Linux has, such as `sh`. */
const NO_PACKAGES: string[] = [];

/** The virtual X11 desktop, and the libraries that the driver loads. Fonts decide where controls lie. */
const DESKTOP = [
  ...["xvfb", "openbox", "dbus", "at-spi2-core", "x11-xkb-utils", "xkb-data"],
  ...["libatspi2.0-0", "libxtst6", "libxext6", "libxi6", "libxres1", "libxdamage1", "libxkbcommon0"],
  ...["fonts-dejavu-core", "fonts-wqy-microhei"],
];
const ICONS = ["adwaita-icon-theme", "librsvg2-common"];
const GTK3 = ["python3-gi", "gir1.2-gtk-3.0", ...ICONS];
const GTK4 = ["python3-gi", "gir1.2-gtk-4.0", ...ICONS];
const QT = ["python3-pyqt5"];
const SWING = ["default-jdk", "libatk-wrapper-java", "libatk-wrapper-java-jni"];
const OFFICE = ["libreoffice-calc", "libreoffice-writer", "libreoffice-gtk3"];
/** Also for `openBlind`. */
const TK = ["python3-tk"];
/** `xprop` and `xwininfo`, and the fixtures that ask the X server, such as the one behind `inputState`. */
const X_TOOLS = ["python3", "x11-utils"];
const CALCULATOR = ["gnome-calculator", ...ICONS];
const EDITOR = ["mousepad", ...ICONS];

/** The widely used programs of the task bench. */
const APPLICATIONS = [
  ...[...OFFICE, ...SWING, ...ICONS, "libreoffice-impress", "chromium", "firefox-esr"],
  ...["gimp", "libgail-common", "libatk-adaptor", "imagemagick", "inkscape", "nautilus"],
  ...["sqlitebrowser", "sqlite3", "homebank", "keepassxc", "kate", "geany", "jedit"],
  ...["abiword", "linguist-qt6", "xarchiver", "zip", "unzip"],
];

/** The tests on Wayland open the same forms, and some of them through XWayland. */
const WAYLAND = [...DESKTOP, ...GTK3, ...TK, "xwayland", "wl-clipboard"];
const MUTTER = [
  ...["mutter", "pipewire", "wireplumber", "libglib2.0-bin"],
  ...["gstreamer1.0-tools", "gstreamer1.0-plugins-base", "gstreamer1.0-pipewire"],
];
const SWAY = ["sway", "grim", "x11-xserver-utils"];

const GCC = ["gcc", "libc6-dev"];
const MINGW = ["gcc-mingw-w64-x86-64-win32"];

/** scripts/setup takes "client-tools" from npm and PyPI. */
const CLIENT_TOOLS = ["client-tools", "git", "python3-venv"];

/** Debian packages for each file, by its path below test/ without ".test.ts". */
export const NEEDS: Record<string, string[] | typeof UNIT> = {
  "binary": NEEDS_BINARY ? NO_PACKAGES : DESKTOP,
  "brakes": NO_PACKAGES,
  "chat": ["tmux"],
  "cli": ["procps"],
  "config": UNIT,
  "controls": UNIT,
  "dbus": UNIT,
  "fetch": UNIT,
  "files": NO_PACKAGES,
  "files-model": NO_PACKAGES,
  "files-whole": ["python3"],
  "denials": NO_PACKAGES,
  "masks": NO_PACKAGES,
  "migration": ["git"],
  "search": NO_PACKAGES,
  "gate": UNIT,
  "git-plugin": ["git"],
  "ground": UNIT,
  "guarded": UNIT,
  "image": UNIT,
  "imports": UNIT,
  "init": NO_PACKAGES,
  "jobs": NO_PACKAGES,
  "journal": NO_PACKAGES,
  "keys": UNIT,
  "limits": NO_PACKAGES,
  "manual": ["git"],
  "marketplace": ["openssl"],
  "mcp-client": NO_PACKAGES,
  "mcp-revisions": NO_PACKAGES,
  "model-anthropic": NO_PACKAGES,
  "model-commands": ["tmux"],
  "model-loop": NO_PACKAGES,
  "model-providers": NO_PACKAGES,
  "model-script": NO_PACKAGES,
  "ocr": NO_PACKAGES,
  "packages": NO_PACKAGES,
  "permissions": NO_PACKAGES,
  "plugin-login": NO_PACKAGES,
  "prompt": ["tmux"],
  "repl": ["tmux"],
  "replay": UNIT,
  "resume": NO_PACKAGES,
  "runner": UNIT,
  "sandbox": ["procps"],
  "sandbox-start": NO_PACKAGES,
  "script": NO_PACKAGES,
  "serve": ["python3"],
  "serve-profiles": NO_PACKAGES,
  "sizes": NO_PACKAGES,
  "snapshot": UNIT,
  "system": NO_PACKAGES,
  "tables": NO_PACKAGES,
  "tables-calc": ["libreoffice-calc"],
  "target": UNIT,
  "template": UNIT,
  "testing": ["python3"],
  "testing-hooks": ["python3"],
  "transpile": UNIT,
  "ts-plugin": NO_PACKAGES,
  "types": NO_PACKAGES,
  "ui": NO_PACKAGES,
  "undo": NO_PACKAGES,
  "view": UNIT,
  "windows-host": UNIT,
  // scripts/setup takes this one from conda-forge.
  "workflow": ["actionlint"],

  "clients/deno": [...DESKTOP, ...CALCULATOR],
  "clients/npm": [...DESKTOP, ...CALCULATOR, ...EDITOR, ...TK, ...CLIENT_TOOLS, "tmux"],
  "clients/python": [...DESKTOP, ...CALCULATOR, ...GTK3, ...CLIENT_TOOLS],

  "gui/absence": [...DESKTOP, ...GTK3, ...GTK4, ...QT, ...TK, "chromium", "abiword"],
  "gui/actions": [...DESKTOP, ...QT],
  "gui/api-reference": [...DESKTOP, ...GTK3],
  "gui/brakes": [...DESKTOP, ...GTK3, ...GTK4, ...QT, ...TK, ...X_TOOLS, ...EDITOR],
  "gui/calls": [...DESKTOP, ...GTK3, ...X_TOOLS],
  "gui/commands": [...DESKTOP, ...GTK3, ...QT, ...X_TOOLS, ...CALCULATOR, ...EDITOR, "xdg-utils", "file"],
  "gui/controls": [...DESKTOP, ...GTK3, ...GTK4, ...QT, "chromium"],
  "gui/documents": [...DESKTOP, ...OFFICE],
  "gui/driver": [...DESKTOP, ...GTK3, ...X_TOOLS, "procps"],
  "gui/faults": [...DESKTOP, ...GTK3, ...GTK4, ...QT, "chromium"],
  "gui/focus": [...DESKTOP, ...GTK3, ...GTK4, ...QT, ...TK, "chromium"],
  "gui/idle": [...DESKTOP, ...GTK3, ...QT],
  "gui/jobs": [...DESKTOP, ...GTK3, "chromium"],
  "gui/keyboard": [...DESKTOP, ...GTK3, ...GTK4, ...QT, ...TK, ...X_TOOLS, "chromium", "xclip"],
  "gui/killed": [...DESKTOP, ...QT, ...X_TOOLS],
  "gui/manual": [...DESKTOP, ...GTK3, ...TK, ...CALCULATOR, ...EDITOR, "jq"],
  "gui/matrix": [
    ...[...DESKTOP, ...GTK3, ...GTK4, ...QT, ...TK],
    ...["python3-pyqt6", "python3-wxgtk4.0", ...SWING, "chromium", "firefox-esr"],
  ],
  "gui/model": [...DESKTOP, ...GTK3],
  "gui/model-profile": [...DESKTOP, ...GTK3, ...X_TOOLS, "xdotool", "zenity"],
  "gui/named-session": [...DESKTOP, ...GTK3, ...EDITOR, "tmux"],
  "gui/plugin": [...DESKTOP, ...GTK3],
  "gui/pointer": [...DESKTOP, ...GTK3, ...GTK4, ...QT, "chromium"],
  "gui/pointer-points": [...DESKTOP, ...QT],
  "gui/recipes": [...DESKTOP, ...GTK3, ...TK, ...CALCULATOR, "actionlint"],
  "gui/recorded-tasks": [...DESKTOP, ...APPLICATIONS, "xdotool"],
  "gui/recorder": [...DESKTOP, ...GTK3, ...GTK4, ...QT, ...TK, "xdotool"],
  "gui/replay": [...DESKTOP, ...GTK3, ...TK, "git"],
  "gui/report": [...DESKTOP, ...GTK3, "chromium"],
  "gui/self-test": [...DESKTOP, ...TK, ...CALCULATOR, ...EDITOR, "kate", "kcalc", "locales", "procps"],
  "gui/serve": [...DESKTOP, ...GTK3, ...QT, ...X_TOOLS],
  "gui/dates": [...DESKTOP, "chromium", "firefox-esr"],
  "gui/programs": [...DESKTOP, ...GTK3, ...TK, ...X_TOOLS, "chromium", "xterm", "xfce4-terminal"],
  "gui/sheet": [...DESKTOP, ...OFFICE],
  "gui/sight": [...DESKTOP, ...GTK3, ...TK, "chromium"],
  "gui/snapshot-cache": [...DESKTOP, ...GTK3],
  "gui/snapshot-names": [...DESKTOP, ...APPLICATIONS],
  "gui/tasks": [...DESKTOP, ...GTK3, ...X_TOOLS, ...CALCULATOR, ...EDITOR, ...APPLICATIONS, "git", "thunar"],
  "gui/testing": [...DESKTOP, ...GTK3, ...TK, ...CALCULATOR],
  "gui/tutorial": [...DESKTOP, ...CALCULATOR, ...EDITOR],
  "gui/ui": [...DESKTOP, ...GTK3, ...GTK4, ...TK, ...X_TOOLS, ...CALCULATOR, "chromium", "nautilus"],
  "gui/windows": [...DESKTOP, ...GTK3, ...GTK4, ...TK, ...X_TOOLS],
  "gui/workbench": [...DESKTOP, ...GTK3, ...GTK4, ...QT, ...TK, ...SWING, "python3-pyqt6"],

  "macos/arm64": [...GCC, "qemu-user", "gcc-aarch64-linux-gnu", "libc6-dev-arm64-cross"],
  "macos/contract": GCC,
  "macos/driver": GCC,
  "macos/actions": GCC,
  "macos/system": GCC,

  "system/contracts": [...DESKTOP, "python3-pyqt6"],

  "wayland/mutter": [...WAYLAND, ...MUTTER, ...GTK4, ...QT, "qtwayland5"],
  "wayland/portal": [...WAYLAND, ...MUTTER, "xdg-desktop-portal", "xdg-desktop-portal-gnome"],
  "wayland/sway": [...WAYLAND, ...SWAY, ...GTK4, ...QT, "qtwayland5", "procps"],
  "wayland/wire": UNIT,

  "windows/host": NEEDS_WINE ? NO_PACKAGES : DESKTOP,
  "windows/layouts": MINGW,
  "windows/matrix": NEEDS_WINE ? NO_PACKAGES : [...DESKTOP, ...MINGW],
  "windows/self-test": NEEDS_WINE ? NO_PACKAGES : DESKTOP,
  "windows/uia": NEEDS_WINE ? NO_PACKAGES : [...DESKTOP, ...MINGW],
  "windows/wine": NEEDS_WINE ? NO_PACKAGES : [...DESKTOP, ...MINGW],
};

/** `file` is a path from the root of the checkout, with forward slashes. Undefined for an unlisted file. */
export function needsOf(file: string): string[] | typeof UNIT | undefined {
  if (file.startsWith("test/unit/")) return UNIT;
  return Object.entries(NEEDS).find(([name]) => file === `test/${name}.test.ts`)?.[1];
}

export function isUnitTest(file: string): boolean {
  return needsOf(file) === UNIT;
}

export function packagesFor(files: string[]): string[] {
  const needs = files.flatMap((file) => needsOf(file) ?? Object.values(NEEDS).flat());
  return [...new Set(needs)].filter((need) => need !== UNIT).sort();
}
