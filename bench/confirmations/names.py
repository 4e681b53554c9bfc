#!/usr/bin/python3 -B
"""Prints, as JSON, the names of the buttons, links and menu items on the desktop, with their translations.

The arguments are the program's gettext domains. The names are read with libatspi, and not with Deskhand.
"""
import gettext
import json
import re
import sys
import time

import gi

gi.require_version("Atspi", "2.0")
from gi.repository import Atspi, GLib

COMMANDS = {"push button", "toggle button", "link", "menu item"}
# A sheet has a billion cells.
NOT_ENTERED = {"table", "tree table"}
LANGUAGES = {"zh": "zh_CN", "de": "de", "fr": "fr", "es": "es", "ja": "ja", "ru": "ru"}


def command_names(node):
    try:
        role = node.get_role_name()
        count = 0 if role in NOT_ENTERED else min(node.get_child_count(), 1000)
        if role in COMMANDS and node.get_name() and not (role == "menu item" and count):
            yield node.get_name().strip()
        for child in filter(None, map(node.get_child_at_index, range(count))):
            yield from command_names(child)
    except GLib.Error:
        return


def settled_names():
    names = set()
    while names != (names := set(command_names(Atspi.get_desktop(0)))) or not names:
        time.sleep(1)
    return names


def without_mnemonic(text):
    return re.sub(r"\([_&~].\)|[_&~]", "", text.split("\x04")[-1]).strip()


def translations(language):
    found = {}
    for domain in sys.argv[1:]:
        catalogue = getattr(gettext.translation(domain, languages=[language], fallback=True), "_catalog", {})
        found |= {without_mnemonic(key): without_mnemonic(text) for key, text in catalogue.items() if isinstance(key, str)}
    return found


catalogues = {short: translations(language) for short, language in LANGUAGES.items()}
print(json.dumps([
    {"en": name, **{short: texts[name] for short, texts in catalogues.items() if texts.get(name, name) != name}}
    for name in sorted(settled_names())
]))
