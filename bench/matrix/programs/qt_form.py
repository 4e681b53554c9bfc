"""The form in Qt 5 or Qt 6."""
from importlib import import_module

from model import DECOY, MAX_LENGTH, TITLE, Model, controls, variant

QtCore, QtGui, QtWidgets = (import_module(f"PyQt{variant[-1]}.{name}") for name in ("QtCore", "QtGui", "QtWidgets"))


def box(layout, *children):
    widget = QtWidgets.QWidget()
    widget.setLayout(layout)
    layout.setContentsMargins(0, 0, 0, 0)
    for child in children:
        layout.addWidget(child)
    return widget


def button(label, on_click):
    widget = QtWidgets.QPushButton(label)
    widget.clicked.connect(lambda: on_click())
    return widget


class TextArea(QtWidgets.QPlainTextEdit):
    left = QtCore.pyqtSignal()

    def focusOutEvent(self, event):
        super().focusOutEvent(event)
        self.left.emit()


class Form(Model):
    def __init__(self):
        super().__init__()
        self.dialog = None
        self.widgets = {}
        self.window = QtWidgets.QMainWindow(windowTitle=TITLE)
        columns = [QtWidgets.QWidget() for _ in range(3)]
        layouts = [QtWidgets.QFormLayout(column) for column in columns]
        for control in controls:
            widget = self.widgets[control.label] = self.build(control)
            if control.kind in ("checkbox", "radio", "tabs", "button", "rows"):
                layouts[control.column].addRow(widget)
            elif widget is not None:
                layouts[control.column].addRow(control.label, widget)
        self.window.setCentralWidget(box(QtWidgets.QHBoxLayout(), *columns))
        self.window.resize(1100, 640)
        self.window.show()
        self.notifier = QtCore.QSocketNotifier(self.socket.fileno(), QtCore.QSocketNotifier.Type.Read)
        self.notifier.activated.connect(lambda: self.serve(self.requests.readline()))

    def build_text(self, control):
        field = QtWidgets.QLineEdit()
        take = lambda: self.take(control, field.text())
        field.textChanged.connect(lambda text: self.text_changed(control, text))
        if control.kind == "password":
            field.setEchoMode(QtWidgets.QLineEdit.EchoMode.Password)
        if control.way == "edit":
            field.textEdited.connect(take)
        elif control.way == "leave":
            field.editingFinished.connect(take)
        elif control.way == "enter":
            field.returnPressed.connect(take)
        elif control.way == "limit":
            field.setMaxLength(MAX_LENGTH)
        elif control.way == "validator":
            field.setValidator(QtGui.QRegularExpressionValidator(QtCore.QRegularExpression("[0-9]*")))
        elif control.way == "mask":
            field.setInputMask("000-000")
        return field, field.setText

    build_password = build_text

    def build_multiline(self, control):
        area = TextArea(maximumHeight=80)
        area.textChanged.connect(lambda: self.text_changed(control, area.toPlainText()))
        if control.way == "leave":
            area.left.connect(lambda: self.take(control, area.toPlainText()))
        return area, area.setPlainText

    def build_spin(self, control):
        spin = QtWidgets.QSpinBox(maximum=100)
        signal = spin.editingFinished if control.way == "leave" else spin.valueChanged
        signal.connect(lambda: self.take(control, spin.value()))
        return spin, lambda value: spin.setValue(int(value))

    def build_slider(self, control):
        slider = QtWidgets.QSlider(QtCore.Qt.Orientation.Horizontal, maximum=20)
        signal = slider.actionTriggered if control.way == "edit" else slider.valueChanged
        signal.connect(lambda: self.take(control, slider.sliderPosition()))
        return slider, lambda value: slider.setValue(int(value))

    def build_checkbox(self, control):
        check = QtWidgets.QCheckBox(control.label)
        signal = check.clicked if control.way == "edit" else check.toggled
        signal.connect(lambda: self.take(control, str(check.isChecked()).lower()))
        return check, lambda value: check.setChecked(value == "true")

    def build_radio(self, control):
        radios = {option: QtWidgets.QRadioButton(option) for option in control.options}
        for option, radio in radios.items():
            signal = radio.clicked if control.way == "edit" else radio.toggled
            signal.connect(lambda checked, option=option: checked and self.take(control, option))
        return box(QtWidgets.QHBoxLayout(), *radios.values()), lambda value: radios[value].setChecked(True)

    def build_dropdown(self, control):
        combo = QtWidgets.QComboBox()
        combo.addItems(control.options)
        signal = combo.activated if control.way == "edit" else combo.currentIndexChanged
        signal.connect(lambda: self.take(control, combo.currentText()))
        return combo, combo.setCurrentText

    def build_list(self, control):
        widget = QtWidgets.QListWidget(maximumHeight=90)
        widget.addItems(control.options)
        signal = widget.itemClicked if control.way == "edit" else widget.currentItemChanged
        signal.connect(lambda item: self.take(control, item.text()))
        widget.itemDoubleClicked.connect(lambda item: self.record(f"open {item.text()}"))
        return widget, lambda value: widget.setCurrentRow(control.options.index(value))

    def build_tabs(self, control):
        tabs = QtWidgets.QTabWidget(maximumHeight=70)
        for option in control.options:
            tabs.addTab(QtWidgets.QLabel("Nothing yet"), option)
        tabs.currentChanged.connect(lambda index: self.take(control, control.options[index]))
        return tabs, lambda value: tabs.setCurrentIndex(control.options.index(value))

    def build_button(self, control):
        return button(control.label, lambda: self.press(control.label)), None

    def build_menu(self, control):
        menu = self.window.menuBar().addMenu(control.label)
        for option in control.options:
            menu.addAction(option)
        menu.triggered.connect(lambda action: self.record(f"menu {action.text()}"))
        return None, None

    def build_rows(self, control):
        self.row_widgets = [
            (
                QtWidgets.QLabel(),
                button("", lambda index=index: self.press_in_row("View", index)),
                button("Mark", lambda index=index: self.press_in_row("Mark", index)),
            )
            for index in range(len(control.options))
        ]
        self.banner_label = QtWidgets.QLabel("News", minimumHeight=25)
        rows = [box(QtWidgets.QHBoxLayout(), *widgets) for widgets in self.row_widgets]
        self.scroller = QtWidgets.QScrollArea(widgetResizable=True, minimumWidth=360, maximumHeight=250)
        self.scroller.setWidget(box(QtWidgets.QVBoxLayout(), self.banner_label, *rows))
        return self.scroller, None

    def show_rows(self):
        self.banner_label.setVisible(self.banner)
        for name, (label, view, _) in zip(self.rows, self.row_widgets):
            label.setText(name)
            view.setText(f"View {name}")

    def open_dialog(self):
        self.dialog = QtWidgets.QMessageBox(self.window, text="A reminder is due.")
        self.dialog.setWindowTitle("Reminder")
        self.dialog.setDefaultButton(self.dialog.addButton("Dismiss", QtWidgets.QMessageBox.ButtonRole.AcceptRole))
        self.dialog.addButton("Snooze", QtWidgets.QMessageBox.ButtonRole.RejectRole)
        self.dialog.buttonClicked.connect(lambda pressed: self.record(f"answer {pressed.text()}"))
        self.dialog.show()

    def focus_decoy(self):
        self.widgets[DECOY].setFocus()

    def restore(self):
        if self.dialog:
            self.dialog.hide()
            self.dialog.deleteLater()
            self.dialog = None
        self.widgets["Save"].setFocus()
        self.scroller.verticalScrollBar().setValue(0)

    def later(self, ms, callback):
        QtCore.QTimer.singleShot(ms, callback)

    def when_idle(self, callback):
        # Asking for the pointer's position is a round trip to the X server, which brings in all earlier input.
        QtGui.QCursor.pos()
        self.later(0, lambda: self.later(0, callback))


app = QtWidgets.QApplication([f"form-{variant}"])
form = Form()
app.exec()
