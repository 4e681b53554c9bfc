/* The form in classic Win32 controls. It is started as `PROGRAM VARIANT PORT CONTROL...`. */
#include "win32_model.h"
#include <commctrl.h>
#include <richedit.h>

enum { MAX_LENGTH = 6, BUSY_MS = 400, SHIFT_INTERVAL_MS = 900 };
enum { LINE = 24, GAP = 8, LABEL_WIDTH = 80, FIELD_WIDTH = 270, ROW_HEIGHT = 32, BANNER_HEIGHT = 42, PANE_HEIGHT = 250 };
/* The id of a control is FIRST_ID plus its index. A row's buttons count from VIEW_ID and MARK_ID. */
enum { FIRST_ID = 100, VIEW_ID = 200, MARK_ID = 300 };
enum { WM_REQUEST = WM_APP, WM_OPEN_DIALOG };
enum { ANSWER_TIMER = 1, SHIFT_TIMER };

static HWND form, pane, dialog, banner, row_windows[MAX_OPTIONS][3];
static Control *rows;
static int rotation, scrolled, countdown;
static BOOL shows_banner, shifts_on_timer;
static DWORD shifted_at;
static char armed[16];

static HWND add(HWND parent, const wchar_t *class, const wchar_t *text, DWORD style, int id, int x, int y, int w, int h) {
  HWND made = CreateWindowW(class, text, WS_CHILD | WS_VISIBLE | style, x, y, w, h, parent, (HMENU)(INT_PTR)id, 0, 0);
  SendMessageW(made, WM_SETFONT, (WPARAM)GetStockObject(DEFAULT_GUI_FONT), 0);
  return made;
}

static const wchar_t *text_of(HWND window) {
  static wchar_t text[MAX_TEXT];
  GetWindowTextW(window, text, MAX_TEXT);
  return text;
}

static const wchar_t *row_name(int index) {
  return rows->options[(index + rows->option_count - rotation % rows->option_count) % rows->option_count];
}

static void show_rows(void) {
  int top = shows_banner ? BANNER_HEIGHT : 0;
  SCROLLINFO bar = {sizeof bar, SIF_ALL, 0, top + rows->option_count * ROW_HEIGHT, PANE_HEIGHT, scrolled};
  scrolled = SetScrollInfo(pane, SB_VERT, &bar, TRUE);
  MoveWindow(banner, GAP, -scrolled, 200, BANNER_HEIGHT, TRUE);
  ShowWindow(banner, shows_banner ? SW_SHOWNA : SW_HIDE);
  for (int n = 0; n < rows->option_count; n++) {
    wchar_t view[64];
    wsprintfW(view, L"View %s", row_name(n));
    SetWindowTextW(row_windows[n][0], row_name(n));
    SetWindowTextW(row_windows[n][1], view);
    for (int part = 0; part < 3; part++) {
      MoveWindow(row_windows[n][part], GAP + 105 * part, top + n * ROW_HEIGHT - scrolled, 100, LINE, FALSE);
    }
  }
  RedrawWindow(pane, 0, 0, RDW_INVALIDATE | RDW_ERASE | RDW_ALLCHILDREN);
}

static void press_in_row(const wchar_t *verb, int index) {
  record(verb, row_name(index));
  if (!shifts_on_timer) return;
  wchar_t note[64];
  wsprintfW(note, L"the rows moved %d ms before the press", GetTickCount() - shifted_at);
  record(L"note", note);
}

static LRESULT CALLBACK handle_pane(HWND window, UINT message, WPARAM w, LPARAM l) {
  int id = LOWORD(w);
  if (message == WM_COMMAND && id >= MARK_ID) press_in_row(L"press Mark", id - MARK_ID);
  else if (message == WM_COMMAND && id >= VIEW_ID) press_in_row(L"press View", id - VIEW_ID);
  if (message == WM_VSCROLL && id <= SB_PAGEDOWN) {
    scrolled += (int[]){-LINE, LINE, -PANE_HEIGHT, PANE_HEIGHT}[id];
    show_rows();
  }
  return DefWindowProcW(window, message, w, l);
}

static INT_PTR CALLBACK handle_dialog(HWND window, UINT message, WPARAM w, LPARAM l) {
  if (message == WM_INITDIALOG) {
    SetWindowTextW(dialog = window, L"Reminder");
    add(dialog, L"Static", L"A reminder is due.", 0, -1, GAP, GAP, 200, LINE);
    SetFocus(add(dialog, L"Button", L"Dismiss", WS_TABSTOP | BS_DEFPUSHBUTTON, IDOK, GAP, 40, 90, LINE));
    add(dialog, L"Button", L"Snooze", WS_TABSTOP, IDCANCEL, 110, 40, 90, LINE);
  }
  if (message == WM_COMMAND) {
    record(L"answer", LOWORD(w) == IDOK ? L"Dismiss" : L"Snooze");
    EndDialog(window, 0);
  }
  if (message == WM_DESTROY) dialog = 0;
  return FALSE;
}

static void open_dialog(void) {
  /* Three empty names follow the template: those of the menu, the class and the title. */
  _Alignas(4) struct { DLGTEMPLATE head; WORD names[3]; } empty = {{WS_POPUP | WS_CAPTION | DS_CENTER, .cx = 120, .cy = 45}};
  DialogBoxIndirectW(0, &empty.head, form, handle_dialog);
}

static void shift_rows(void) {
  shows_banner = !shows_banner;
  shifted_at = GetTickCount();
  show_rows();
}

static void disturb(void) {
  char name[sizeof armed];
  strcpy(name, armed);
  armed[0] = 0;
  if (!strcmp(name, "dialog")) PostMessageW(form, WM_OPEN_DIALOG, 0, 0);
  if (!strcmp(name, "focus")) SetFocus(control_named(L"Memo")->windows[0]);
  if (!strcmp(name, "busy")) Sleep(BUSY_MS);
  if (!strcmp(name, "reuse")) rotation++, show_rows();
  if (!strcmp(name, "timer")) shifts_on_timer = SetTimer(form, SHIFT_TIMER, SHIFT_INTERVAL_MS, 0) != 0;
  if (!strcmp(name, "shift") || !strcmp(name, "timer")) shift_rows();
}

/* Puts a dash after the third digit. */
static void apply_mask(HWND field) {
  wchar_t masked[MAX_TEXT + 1], *end = masked;
  for (const wchar_t *next = text_of(field); *next; next++) {
    if (*next < L'0' || *next > L'9') continue;
    if (end == masked + 3) *end++ = L'-';
    *end++ = *next;
  }
  *end = 0;
  if (is(masked, text_of(field))) return;
  SetWindowTextW(field, masked);
  SendMessageW(field, EM_SETSEL, end - masked, end - masked);
}

static void field_notifies(Control *control, int code, HWND field) {
  if (code == EN_KILLFOCUS && is(control->way, L"leave")) take(control, text_of(field));
  if (code != EN_CHANGE) return;
  if (is(control->way, L"mask")) apply_mask(field);
  /* An Edit control marks itself as modified only for a user's edit. */
  BOOL waits = is(control->way, L"edit") ? !SendMessageW(field, EM_GETMODIFY, 0, 0) : is(control->way, L"leave") || is(control->way, L"enter");
  if (!waits) take(control, text_of(field));
  if (armed[0] && *text_of(field) && !resetting && --countdown == 0) disturb();
}

static void take_number(Control *control, int number) {
  wchar_t text[16];
  take(control, _itow(number, text, 10));
}

static void control_notifies(Control *control, int code, HWND from) {
  const wchar_t *kind = control->kind;
  if (is(kind, L"button")) press_save(control);
  else if (is(kind, L"checkbox")) take(control, SendMessageW(from, BM_GETCHECK, 0, 0) ? L"true" : L"false");
  else if (is(kind, L"radio")) take(control, text_of(from));
  else if (is(kind, L"dropdown")) {
    int wanted = is(control->way, L"edit") ? CBN_SELENDOK : CBN_SELCHANGE;
    if (code == wanted) take(control, control->options[SendMessageW(from, CB_GETCURSEL, 0, 0)]);
  } else if (is(kind, L"list")) {
    const wchar_t *chosen = control->options[SendMessageW(from, LB_GETCURSEL, 0, 0)];
    if (code == LBN_SELCHANGE) take(control, chosen);
    if (code == LBN_DBLCLK) record(L"open", chosen);
  } else field_notifies(control, code, from);
}

static void show_initial(Control *control) {
  HWND window = control->windows[0];
  const wchar_t *kind = control->kind;
  if (is(kind, L"slider")) SendMessageW(window, TBM_SETPOS, TRUE, _wtoi(control->initial));
  else if (is(kind, L"checkbox")) SendMessageW(window, BM_SETCHECK, is(control->initial, L"true"), 0);
  else if (is(kind, L"dropdown")) SendMessageW(window, CB_SETCURSEL, 0, 0);
  else if (is(kind, L"list")) SendMessageW(window, LB_SETCURSEL, 0, 0);
  else if (is(kind, L"tabs")) SendMessageW(window, TCM_SETCURSEL, 0, 0);
  else if (is(kind, L"radio")) {
    for (int n = 0; n < control->option_count; n++) SendMessageW(control->windows[n], BM_SETCHECK, n == 0, 0);
  } else if (!is(control->way, L"command")) SetWindowTextW(window, control->initial);
}

static void reset(void) {
  resetting = TRUE;
  if (dialog) EndDialog(dialog, 0);
  KillTimer(form, SHIFT_TIMER);
  armed[0] = rotation = scrolled = shows_banner = shifts_on_timer = 0;
  SetFocus(control_named(L"Save")->windows[0]);
  for (int n = 0; n < control_count; n++) show_initial(&controls[n]);
  show_rows();
  clear_model();
}

static void serve(const char *request) {
  if (!strcmp(request, "reset")) reset();
  if (sscanf(request, "arm %15s %d", armed, &countdown) == 2 && !countdown && strcmp(armed, "busy")) disturb();
  /* A timer's message comes only once all input has been handled. */
  SetTimer(form, ANSWER_TIMER, USER_TIMER_MINIMUM, 0);
}

static void answer(void) {
  KillTimer(form, ANSWER_TIMER);
  resetting = FALSE;
  send_report();
  if (armed[0] && !countdown) disturb();
}

static Control *control_of(HWND window) {
  int index = window ? GetDlgCtrlID(window) - FIRST_ID : -1;
  return index >= 0 && index < control_count ? &controls[index] : NULL;
}

static LRESULT CALLBACK handle_form(HWND window, UINT message, WPARAM w, LPARAM l) {
  Control *control;
  if (message == WM_COMMAND && (control = control_of((HWND)l))) control_notifies(control, HIWORD(w), (HWND)l);
  /* IsDialogMessage turns Enter into this command. */
  if (message == WM_COMMAND && LOWORD(w) == IDOK && (control = control_of(GetFocus())) && is(control->way, L"enter")) {
    take(control, text_of(GetFocus()));
  }
  if (message == WM_HSCROLL && (control = control_of((HWND)l)) && (is(control->way, L"change") || LOWORD(w) == TB_ENDTRACK)) {
    take_number(control, SendMessageW((HWND)l, TBM_GETPOS, 0, 0));
  }
  if (message == WM_NOTIFY && ((NMHDR *)l)->code == TCN_SELCHANGE) {
    control = control_of(((NMHDR *)l)->hwndFrom);
    take(control, control->options[TabCtrl_GetCurSel(control->windows[0])]);
  }
  if (message == WM_TIMER) w == ANSWER_TIMER ? answer() : shift_rows();
  if (message == WM_REQUEST) serve((const char *)l);
  if (message == WM_OPEN_DIALOG) open_dialog();
  if (message == WM_DESTROY) ExitProcess(0);
  return DefWindowProcW(window, message, w, l);
}

static LRESULT CALLBACK refuse_letters(HWND window, UINT message, WPARAM w, LPARAM l, UINT_PTR id, DWORD_PTR data) {
  if (message == WM_CHAR && w >= L' ' && (w < L'0' || w > L'9')) return 0;
  return DefSubclassProc(window, message, w, l);
}

static HWND build_field(Control *control, int id, int x, int y, int height) {
  DWORD style = WS_TABSTOP | WS_GROUP | WS_BORDER;
  style |= height > LINE ? ES_MULTILINE | ES_WANTRETURN | ES_AUTOVSCROLL : ES_AUTOHSCROLL;
  if (is(control->kind, L"password")) style |= ES_PASSWORD;
  HWND field = add(form, is(control->kind, L"rich") ? L"RICHEDIT50W" : L"Edit", L"", style, id, x, y, FIELD_WIDTH, height);
  if (is(control->kind, L"rich")) SendMessageW(field, EM_SETEVENTMASK, 0, ENM_CHANGE);
  if (is(control->way, L"limit")) SendMessageW(field, EM_SETLIMITTEXT, MAX_LENGTH, 0);
  if (is(control->way, L"validator")) SetWindowSubclass(field, refuse_letters, 0, 0);
  if (is(control->kind, L"spin")) {
    DWORD arrows = UDS_AUTOBUDDY | UDS_SETBUDDYINT | UDS_ALIGNRIGHT | UDS_ARROWKEYS;
    SendMessageW(add(form, UPDOWN_CLASSW, L"", arrows, 0, 0, 0, 0, 0), UDM_SETRANGE32, 0, 100);
  }
  return field;
}

static void build_rows(Control *control, int x, int y) {
  rows = control;
  pane = add(form, L"Pane", L"", WS_VSCROLL | WS_GROUP, 0, x, y, LABEL_WIDTH + FIELD_WIDTH, PANE_HEIGHT);
  banner = add(pane, L"Static", L"News", 0, -1, 0, 0, 0, 0);
  for (int n = 0; n < control->option_count; n++) {
    row_windows[n][0] = add(pane, L"Static", L"", 0, -1, 0, 0, 0, 0);
    row_windows[n][1] = add(pane, L"Button", L"", 0, VIEW_ID + n, 0, 0, 0, 0);
    row_windows[n][2] = add(pane, L"Button", L"Mark", 0, MARK_ID + n, 0, 0, 0, 0);
  }
}

/* Returns the height that the control takes. */
static int build(Control *control, int id, int x, int y) {
  const wchar_t *kind = control->kind;
  const DWORD stop = WS_TABSTOP | WS_GROUP;
  HWND *made = control->windows;
  int height = is(kind, L"multiline") || is(kind, L"rich") || is(kind, L"list") ? 3 * LINE : LINE;
  if (is(kind, L"rows")) return build_rows(control, x, y), PANE_HEIGHT;
  if (!wcsstr(L"checkbox radio tabs button", kind)) add(form, L"Static", control->label, WS_GROUP, -1, x, y, LABEL_WIDTH, LINE);
  x += LABEL_WIDTH;
  if (is(kind, L"button") || is(kind, L"checkbox")) {
    *made = add(form, L"Button", control->label, stop | (is(kind, L"checkbox") ? BS_AUTOCHECKBOX : 0), id, x, y, 120, LINE);
  } else if (is(kind, L"slider")) {
    *made = add(form, TRACKBAR_CLASSW, L"", stop, id, x, y, FIELD_WIDTH, LINE);
    SendMessageW(*made, TBM_SETRANGEMAX, TRUE, 20);
  } else if (is(kind, L"dropdown")) *made = add(form, L"ComboBox", L"", stop | CBS_DROPDOWNLIST, id, x, y, FIELD_WIDTH, 6 * LINE);
  else if (is(kind, L"list")) *made = add(form, L"ListBox", L"", stop | WS_BORDER | LBS_NOTIFY, id, x, y, FIELD_WIDTH, height);
  else if (is(kind, L"tabs")) *made = add(form, WC_TABCONTROLW, L"", stop, id, x, y, FIELD_WIDTH, height = 2 * LINE);
  else if (!is(kind, L"radio")) *made = build_field(control, id, x, y, height);
  for (int n = 0; n < control->option_count; n++) {
    wchar_t *option = control->options[n];
    if (is(kind, L"radio")) made[n] = add(form, L"Button", option, BS_AUTORADIOBUTTON | (n ? 0 : stop), id, x + 90 * n, y, 85, LINE);
    if (is(kind, L"dropdown")) SendMessageW(*made, CB_ADDSTRING, 0, (LPARAM)option);
    if (is(kind, L"list")) SendMessageW(*made, LB_ADDSTRING, 0, (LPARAM)option);
    if (is(kind, L"tabs")) SendMessageW(*made, TCM_INSERTITEMW, n, (LPARAM) & (TCITEMW){.mask = TCIF_TEXT, .pszText = option});
  }
  return height;
}

static DWORD WINAPI read_requests(void *unused) {
  /* The runner waits for each answer, so the line stays as it is until the form has read it. */
  for (char line[64]; read_request(line, sizeof line);) PostMessageW(form, WM_REQUEST, 0, (LPARAM)line);
  ExitProcess(0);
}

int wmain(int count, wchar_t **args) {
  for (int n = 3; n < count; n++) parse_control(args[n]);
  resetting = TRUE;
  InitCommonControls();
  LoadLibraryW(L"msftedit.dll");
  HBRUSH ground = (HBRUSH)(COLOR_BTNFACE + 1);
  RegisterClassW(&(WNDCLASSW){.lpfnWndProc = handle_form, .lpszClassName = L"Form", .hbrBackground = ground});
  RegisterClassW(&(WNDCLASSW){.lpfnWndProc = handle_pane, .lpszClassName = L"Pane", .hbrBackground = ground});
  form = CreateWindowW(L"Form", L"Order form", WS_OVERLAPPEDWINDOW, 40, 40, 1130, 600, 0, 0, 0, 0);
  int bottoms[] = {GAP, GAP, GAP};
  for (int n = 0; n < control_count; n++) {
    int column = controls[n].column;
    bottoms[column] += build(&controls[n], FIRST_ID + n, GAP + column * (LABEL_WIDTH + FIELD_WIDTH + 2 * GAP), bottoms[column]) + GAP;
  }
  ShowWindow(form, SW_SHOW);
  connect_channel(_wtoi(args[2]));
  CreateThread(0, 0, read_requests, 0, 0, 0);
  for (MSG message; GetMessageW(&message, 0, 0, 0);) {
    if (IsDialogMessageW(form, &message)) continue;
    TranslateMessage(&message);
    DispatchMessageW(&message);
  }
  return 0;
}
