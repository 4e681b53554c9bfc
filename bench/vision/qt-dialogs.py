"""Qt's own file and font dialogs, side by side. With "dark" as its argument, in a dark palette."""
import sys

from PyQt5 import QtCore, QtGui, QtWidgets as Q

app = Q.QApplication(["qt-dialogs", "-style", "fusion"])
if sys.argv[1] == "dark":
    app.setPalette(QtGui.QPalette(QtGui.QColor(53, 53, 53)))
window = Q.QWidget(windowTitle="Qt dialogs")
row = Q.QHBoxLayout(window)
files = Q.QFileDialog(options=Q.QFileDialog.DontUseNativeDialog, acceptMode=Q.QFileDialog.AcceptSave)
for dialog in (files, Q.QFontDialog()):
    dialog.setWindowFlags(QtCore.Qt.Widget)
    row.addWidget(dialog)
window.resize(940, 440)
window.show()
app.exec_()
