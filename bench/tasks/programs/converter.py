#!/usr/bin/python3
"""Converts a temperature from Celsius to Fahrenheit."""
from kit import Gtk, button, labelled, log, show


def fahrenheit(celsius):
    return (celsius + 32) * 9 / 5


def convert():
    try:
        result.set_text(f"{fahrenheit(float(entry.get_text())):g} °F")
    except ValueError:
        result.set_text("Enter a number.")
    log("shown", result.get_text())


if __name__ == "__main__":
    entry, result = Gtk.Entry(), Gtk.Label()
    show("Converter", labelled("Celsius", entry), button("Convert", convert), result)
