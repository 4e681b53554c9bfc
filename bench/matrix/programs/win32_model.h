/* The model of the Win32 form, and its side channel. ../channel.ts describes the arguments and the requests. */
#include <winsock2.h>
#include <windows.h>
#include <stdio.h>

enum { MAX_CONTROLS = 40, MAX_OPTIONS = 20, MAX_TEXT = 8192, MAX_LINE = 1 << 20 };

typedef struct {
  int column, option_count;
  wchar_t *kind, *way, *label, *initial, *options[MAX_OPTIONS];
  /* What the program has taken. */
  wchar_t value[MAX_TEXT];
  /* The control's window. Radio buttons have one for each option. */
  HWND windows[MAX_OPTIONS];
} Control;

static Control controls[MAX_CONTROLS];
static int control_count;
static char events[MAX_LINE];
static BOOL resetting;
static SOCKET channel;

static BOOL is(const wchar_t *text, const wchar_t *wanted) { return !wcscmp(text, wanted); }

/* Cuts the text at the separator. Returns the part before it, and moves the text on. */
static wchar_t *cut(wchar_t **text, wchar_t separator) {
  wchar_t *part = *text, *end = wcschr(part, separator);
  if (end) *end = 0;
  *text = end ? end + 1 : NULL;
  return part;
}

static void parse_control(wchar_t *description) {
  Control *control = &controls[control_count++];
  control->column = _wtoi(cut(&description, L'|'));
  control->kind = cut(&description, L'|');
  control->way = cut(&description, L'|');
  control->label = cut(&description, L'|');
  control->initial = cut(&description, L'|');
  while (description) control->options[control->option_count++] = cut(&description, L',');
}

static Control *control_named(const wchar_t *label) {
  Control *control = controls;
  while (!is(control->label, label)) control++;
  return control;
}

static void append_encoded(char *query, const wchar_t *text) {
  static char bytes[4 * MAX_TEXT];
  WideCharToMultiByte(CP_UTF8, 0, text, -1, bytes, sizeof bytes, 0, 0);
  query += strlen(query);
  for (char *byte = bytes; *byte; byte++) query += sprintf(query, "%%%02X", (unsigned char)*byte);
}

static void append_pair(char *query, const wchar_t *name, const wchar_t *value) {
  strcat(query, "&");
  append_encoded(query, name);
  strcat(query, "=");
  append_encoded(query, value);
}

/* The model has "\n" between lines, and only the digits of a masked text. */
static void take(Control *control, const wchar_t *text) {
  if (resetting) return;
  wchar_t *end = control->value;
  for (; *text; text++) {
    if (*text != L'\r' && !(is(control->way, L"mask") && *text == L'-')) *end++ = *text;
  }
  *end = 0;
}

static void record(const wchar_t *verb, const wchar_t *object) {
  wchar_t event[256];
  wsprintfW(event, L"%s %s", verb, object);
  if (!resetting) append_pair(events, L"event", event);
}

static void press_save(Control *save) {
  record(L"press", save->label);
  save->value[0] = 0;
  int taken = 0;
  for (Control *control = controls; control < controls + control_count; control++) {
    if (!is(control->way, L"leave")) continue;
    if (taken++) wcscat(save->value, L"|");
    wcscat(save->value, control->value);
  }
}

static void clear_model(void) {
  events[0] = 0;
  for (int n = 0; n < control_count; n++) wcscpy(controls[n].value, controls[n].initial);
}

static void connect_channel(int port) {
  WSAStartup(MAKEWORD(2, 2), &(WSADATA){0});
  channel = socket(AF_INET, SOCK_STREAM, 0);
  struct sockaddr_in address = {.sin_family = AF_INET, .sin_port = htons(port), .sin_addr.s_addr = htonl(INADDR_LOOPBACK)};
  if (connect(channel, (struct sockaddr *)&address, sizeof address)) ExitProcess(1);
}

/* Returns false once the runner has closed the channel. */
static BOOL read_request(char *line, int size) {
  for (int n = 0; n < size && recv(channel, line + n, 1, 0) == 1; n++) {
    if (line[n] == '\n') return line[n] = 0, TRUE;
  }
  return FALSE;
}

static void send_report(void) {
  static char line[2 * MAX_LINE];
  line[0] = 0;
  for (int n = 0; n < control_count; n++) append_pair(line, controls[n].label, controls[n].value);
  strcat(strcat(line, events), "\n");
  send(channel, line, strlen(line), 0);
}
