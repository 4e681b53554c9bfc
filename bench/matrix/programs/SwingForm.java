import java.awt.*;
import java.awt.event.*;
import java.io.*;
import java.net.*;
import java.nio.charset.StandardCharsets;
import java.util.*;
import java.util.List;
import java.util.function.*;
import javax.swing.*;
import javax.swing.Timer;
import javax.swing.event.*;
import javax.swing.text.*;

/** The form in Swing. ../channel.ts describes the arguments and the requests. */
public class SwingForm {
  static final String DECOY = "Memo";
  static final int MAX_LENGTH = 6, BUSY_MS = 400, LATE_FOCUS_MS = 350, SHIFT_INTERVAL_MS = 900;

  record Control(int column, String kind, String way, String label, String initial, List<String> options) {
    static Control parse(String description) {
      String[] part = description.split("\\|", -1);
      return new Control(Integer.parseInt(part[0]), part[1], part[2], part[3], part[4], List.of(part[5].split(",")));
    }
  }

  final List<Control> controls;
  final Map<String, String> values = new LinkedHashMap<>();
  final List<String> events = new ArrayList<>(), rows = new ArrayList<>();
  final Map<String, JComponent> widgets = new HashMap<>();
  final List<Runnable> setters = new ArrayList<>();
  final List<Runnable> rowUpdates = new ArrayList<>();
  final JFrame window = new JFrame("Order form");
  final JLabel banner = new JLabel("News");
  final Timer timer = new Timer(SHIFT_INTERVAL_MS, event -> disturb("shift"));
  JScrollPane scroller;
  JDialog dialog;
  String armed;
  int countdown;
  long shiftedAt;
  boolean resetting;

  SwingForm(List<Control> controls) {
    this.controls = controls;
    JPanel content = new JPanel(new FlowLayout(FlowLayout.LEFT, 24, 12));
    for (int column = 0; column < 3; column++) content.add(new JPanel(new GridBagLayout()));
    for (Control control : controls) {
      JComponent widget = build(control);
      if (widget == null) continue;
      widgets.put(control.label, widget);
      JPanel column = (JPanel) content.getComponent(control.column);
      GridBagConstraints place = new GridBagConstraints();
      place.gridy = controls.indexOf(control);
      place.anchor = GridBagConstraints.NORTHWEST;
      place.insets = new Insets(7, 6, 7, 6);
      place.gridx = 0;
      if (!List.of("checkbox", "radio", "tabs", "button", "rows").contains(control.kind)) {
        JLabel label = new JLabel(control.label);
        label.setLabelFor(widget instanceof JScrollPane pane ? pane.getViewport().getView() : widget);
        label.setBorder(BorderFactory.createEmptyBorder(control.kind.equals("multiline") ? 9 : 4, 0, 0, 0));
        column.add(label, place);
      }
      place.gridx = 1;
      column.add(widget, place);
    }
    window.setContentPane(content);
    reset();
    window.pack();
    window.setVisible(true);
  }

  static String digitsOf(String text) {
    return text.replaceAll("\\D", "");
  }

  void take(Control control, Object value) {
    if (!resetting) values.put(control.label, control.way.equals("mask") ? digitsOf("" + value) : "" + value);
  }

  void log(String event) {
    if (!resetting) events.add(event);
  }

  void onReset(Control control, Consumer<String> show) {
    setters.add(() -> show.accept(control.initial));
  }

  JComponent build(Control control) {
    return switch (control.kind) {
      case "text" -> text(control, new JTextField(16));
      case "password" -> text(control, new JPasswordField(16));
      case "multiline" -> new JScrollPane(text(control, new JTextArea(4, 18)));
      case "spin" -> spin(control);
      case "slider" -> slider(control);
      case "checkbox" -> checkbox(control);
      case "radio" -> radios(control);
      case "dropdown" -> dropdown(control);
      case "list" -> list(control);
      case "tabs" -> tabs(control);
      case "button" -> button(control.label, () -> press(control.label));
      case "menu" -> menu(control);
      case "rows" -> rows(control);
      default -> throw new IllegalArgumentException(control.kind);
    };
  }

  static void onLeave(JComponent widget, Runnable callback) {
    widget.addFocusListener(new FocusAdapter() {
      public void focusLost(FocusEvent event) {
        callback.run();
      }
    });
  }

  static void acceptOnly(JTextComponent field, Predicate<String> accepts) {
    ((AbstractDocument) field.getDocument()).setDocumentFilter(new DocumentFilter() {
      public void replace(FilterBypass bypass, int offset, int length, String text, AttributeSet attributes)
          throws BadLocationException {
        String result = new StringBuilder(field.getText()).replace(offset, offset + length, text).toString();
        if (accepts.test(result)) bypass.replace(offset, length, text, attributes);
      }
    });
  }

  JTextComponent text(Control control, JTextComponent field) {
    Runnable take = () -> take(control, field.getText());
    field.setMargin(new Insets(3, 4, 3, 4));
    field.getDocument().addDocumentListener(new DocumentListener() {
      public void insertUpdate(DocumentEvent event) {
        removeUpdate(event);
        if (armed != null && --countdown == 0) disturb(armed);
      }

      public void removeUpdate(DocumentEvent event) {
        if (!List.of("edit", "leave", "enter").contains(control.way)) take.run();
        if (control.way.equals("mask")) SwingUtilities.invokeLater(() -> applyMask(field));
      }

      public void changedUpdate(DocumentEvent event) {}
    });
    switch (control.way) {
      case "edit" -> field.addKeyListener(new KeyAdapter() {
        public void keyReleased(KeyEvent event) {
          take.run();
        }
      });
      case "leave" -> onLeave(field, take);
      case "enter" -> ((JTextField) field).addActionListener(event -> take.run());
      case "validator" -> acceptOnly(field, text -> text.equals(digitsOf(text)));
      case "limit" -> acceptOnly(field, text -> text.length() <= MAX_LENGTH);
    }
    onReset(control, field::setText);
    return field;
  }

  static void applyMask(JTextComponent field) {
    String masked = digitsOf(field.getText()).replaceFirst("^(...)(.)", "$1-$2");
    if (!masked.equals(field.getText())) field.setText(masked);
  }

  JComponent spin(Control control) {
    JSpinner spin = new JSpinner(new SpinnerNumberModel(0, 0, 100, 1));
    JTextField field = ((JSpinner.DefaultEditor) spin.getEditor()).getTextField();
    field.setColumns(8);
    field.setMargin(new Insets(3, 4, 3, 4));
    if (control.way.equals("leave")) onLeave(field, () -> take(control, field.getText()));
    else spin.addChangeListener(event -> take(control, spin.getValue()));
    onReset(control, value -> {
      spin.setValue(Integer.valueOf(value));
      field.setText(value);
    });
    return spin;
  }

  JComponent slider(Control control) {
    JSlider slider = new JSlider(0, 20);
    slider.addChangeListener(event -> take(control, slider.getValue()));
    onReset(control, value -> slider.setValue(Integer.parseInt(value)));
    return slider;
  }

  /** An action event tells of a user's choice, and an item event of every change. */
  static void onChoice(Control control, AbstractButton button, Runnable callback) {
    if (control.way.equals("edit")) button.addActionListener(event -> callback.run());
    else button.addItemListener(event -> callback.run());
  }

  JComponent checkbox(Control control) {
    JCheckBox box = new JCheckBox(control.label);
    onChoice(control, box, () -> take(control, box.isSelected()));
    onReset(control, value -> box.setSelected(value.equals("true")));
    return box;
  }

  JComponent radios(Control control) {
    JPanel panel = new JPanel();
    ButtonGroup group = new ButtonGroup();
    for (String option : control.options) {
      JRadioButton radio = new JRadioButton(option);
      onChoice(control, radio, () -> {
        if (radio.isSelected()) take(control, option);
      });
      onReset(control, value -> radio.setSelected(value.equals(option)));
      group.add(radio);
      panel.add(radio);
    }
    return panel;
  }

  JComponent dropdown(Control control) {
    JComboBox<Object> combo = new JComboBox<>(control.options.toArray());
    combo.setPreferredSize(new Dimension(180, 28));
    combo.addItemListener(event -> take(control, combo.getSelectedItem()));
    onReset(control, combo::setSelectedItem);
    return combo;
  }

  JComponent list(Control control) {
    JList<Object> list = new JList<>(control.options.toArray());
    list.setFixedCellWidth(180);
    list.setFixedCellHeight(24);
    list.addListSelectionListener(event -> take(control, list.getSelectedValue()));
    list.addMouseListener(new MouseAdapter() {
      public void mouseClicked(MouseEvent event) {
        if (event.getClickCount() == 2) log("open " + list.getSelectedValue());
      }
    });
    onReset(control, value -> list.setSelectedValue(value, false));
    return list;
  }

  JComponent tabs(Control control) {
    JTabbedPane tabs = new JTabbedPane();
    for (String option : control.options) tabs.add(option, new JLabel("Nothing yet"));
    tabs.setPreferredSize(new Dimension(370, 70));
    tabs.addChangeListener(event -> take(control, control.options.get(tabs.getSelectedIndex())));
    onReset(control, value -> tabs.setSelectedIndex(control.options.indexOf(value)));
    return tabs;
  }

  static JButton button(String label, Runnable callback) {
    JButton button = new JButton(label);
    button.addActionListener(event -> callback.run());
    return button;
  }

  void press(String label) {
    log("press " + label);
    List<String> takenOnLeaving =
        controls.stream().filter(control -> control.way.equals("leave")).map(control -> values.get(control.label)).toList();
    values.put(label, String.join("|", takenOnLeaving));
  }

  JComponent menu(Control control) {
    JMenu menu = new JMenu(control.label);
    for (String option : control.options) menu.add(option).addActionListener(event -> log("menu " + option));
    window.setJMenuBar(new JMenuBar());
    window.getJMenuBar().add(menu);
    return null;
  }

  JComponent rows(Control control) {
    Box content = Box.createVerticalBox();
    banner.setBorder(BorderFactory.createEmptyBorder(10, 0, 10, 0));
    content.add(banner);
    for (String option : control.options) {
      int index = control.options.indexOf(option);
      JLabel label = new JLabel();
      JButton view = button("", () -> pressInRow("View", index));
      label.setPreferredSize(new Dimension(80, 28));
      view.setPreferredSize(new Dimension(150, 28));
      JPanel row = new JPanel();
      for (JComponent part : List.of(label, view, button("Mark", () -> pressInRow("Mark", index)))) row.add(part);
      content.add(row);
      rowUpdates.add(() -> {
        label.setText(rows.get(index));
        view.setText("View " + rows.get(index));
      });
    }
    setters.add(() -> rows.addAll(control.options));
    scroller = new JScrollPane(content);
    scroller.setPreferredSize(new Dimension(370, 250));
    return scroller;
  }

  void pressInRow(String verb, int index) {
    log("press " + verb + " " + rows.get(index));
    if (timer.isRunning()) log("note the rows moved " + (System.nanoTime() - shiftedAt) / 1_000_000 + " ms before the press");
  }

  void openDialog() {
    JDialog opened = dialog = new JDialog(window, "Reminder", true);
    opened.setLayout(new FlowLayout(FlowLayout.CENTER, 16, 16));
    opened.add(new JLabel("A reminder is due."));
    for (String answer : List.of("Dismiss", "Snooze")) {
      JButton button = button(answer, () -> {
        log("answer " + answer);
        opened.dispose();
      });
      opened.add(button);
      if (answer.equals("Dismiss")) opened.getRootPane().setDefaultButton(button);
    }
    opened.pack();
    opened.setLocationRelativeTo(window);
    opened.setVisible(true);
  }

  /** Draws the last key, computes for a while, and only then moves the focus, as happens on a loaded machine. */
  void moveFocusLate() {
    window.getRootPane().paintImmediately(window.getRootPane().getVisibleRect());
    window.getToolkit().sync();
    long end = System.currentTimeMillis() + LATE_FOCUS_MS;
    while (System.currentTimeMillis() < end) Thread.onSpinWait();
    widgets.get(DECOY).requestFocusInWindow();
  }

  void disturb(String name) {
    armed = null;
    switch (name) {
      case "dialog" -> SwingUtilities.invokeLater(this::openDialog);
      case "focus" -> SwingUtilities.invokeLater(this::moveFocusLate);
      case "busy" -> {
        try {
          Thread.sleep(BUSY_MS);
        } catch (InterruptedException error) {
          Thread.currentThread().interrupt();
        }
      }
      case "shift" -> {
        banner.setVisible(!banner.isVisible());
        shiftedAt = System.nanoTime();
      }
      case "reuse" -> {
        Collections.rotate(rows, 1);
        rowUpdates.forEach(Runnable::run);
      }
      case "timer" -> {
        disturb("shift");
        timer.restart();
      }
    }
  }

  void reset() {
    resetting = true;
    armed = null;
    timer.stop();
    events.clear();
    rows.clear();
    for (Control control : controls) values.put(control.label, control.initial);
    if (dialog != null) dialog.dispose();
    dialog = null;
    banner.setVisible(false);
    scroller.getVerticalScrollBar().setValue(0);
    widgets.get("Save").requestFocusInWindow();
    setters.forEach(Runnable::run);
    rowUpdates.forEach(Runnable::run);
  }

  void serve(String[] request, PrintStream output) {
    if (request[0].equals("reset")) reset();
    if (request[0].equals("arm")) {
      armed = request[1];
      countdown = Integer.parseInt(request[2]);
      if (countdown == 0 && !armed.equals("busy")) disturb(armed);
    }
    // The round trip to the X server brings in all earlier input.
    Toolkit.getDefaultToolkit().sync();
    answerWhenIdle(output);
  }

  void answerWhenIdle(PrintStream output) {
    if (Toolkit.getDefaultToolkit().getSystemEventQueue().peekEvent() != null) {
      // invokeLater would keep overtaking the paint events, which have a lower priority.
      Timer retry = new Timer(1, event -> answerWhenIdle(output));
      retry.setRepeats(false);
      retry.start();
      return;
    }
    resetting = false;
    StringJoiner query = new StringJoiner("&");
    BiConsumer<String, String> add = (name, value) -> query.add(name + "=" + URLEncoder.encode(value, StandardCharsets.UTF_8));
    values.forEach(add);
    events.forEach(event -> add.accept("event", event));
    output.print(query + "\n");
    if ("busy".equals(armed) && countdown == 0) disturb(armed);
  }

  public static void main(String[] args) throws Exception {
    Font font = new Font("DejaVu Sans", Font.PLAIN, 14);
    for (Object key : Collections.list(UIManager.getDefaults().keys())) {
      if (key.toString().endsWith(".font")) UIManager.put(key, font);
    }
    UIManager.put("TabbedPane.tabInsets", new Insets(5, 20, 5, 20));
    List<Control> controls = Arrays.stream(args).skip(2).map(Control::parse).toList();
    SwingForm[] form = new SwingForm[1];
    SwingUtilities.invokeAndWait(() -> form[0] = new SwingForm(controls));
    try (Socket socket = new Socket("127.0.0.1", Integer.parseInt(args[1]))) {
      PrintStream output = new PrintStream(socket.getOutputStream());
      new BufferedReader(new InputStreamReader(socket.getInputStream())).lines()
          .forEach(line -> SwingUtilities.invokeLater(() -> form[0].serve(line.split(" "), output)));
    } finally {
      System.exit(0);
    }
  }
}
