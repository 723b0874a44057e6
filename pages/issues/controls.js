// Keys and buttons for triage. The cursor moves in the browser, and commands queue up until the server has
// done them, so no key press waits for a redraw and none is lost.
const RESEND_MS = 1500;

export default function ({ data: bytes, parentElement, setTriggerValue }) {
  const data = JSON.parse(new TextDecoder().decode(bytes));
  const state = (window.tracesiftTriage ??= { queue: [], serial: Date.now(), cursor: null, place: 0 });
  const style = parentElement.querySelector("style.ts-cursor") ?? parentElement.appendChild(document.createElement("style"));
  style.className = "ts-cursor";
  const all = (selector) => [...document.querySelectorAll(selector)];
  const rowOf = (id) => `.st-key-board tbody tr:has(input[value="${id}"])`;
  const leaving = () => state.queue.filter(({ verb }) => verb === "close" && data.closing_hides).flatMap(({ ids }) => ids);
  const listed = () => data.listed.filter((id) => !leaving().includes(id));

  const draw = () => {
    if (data.listed.length) {
      if (!listed().includes(state.cursor)) state.cursor = listed()[Math.min(state.place, listed().length - 1)] ?? null;
      state.place = Math.max(0, listed().indexOf(state.cursor));
    }
    style.textContent =
      `${rowOf(state.cursor)} { background: var(--hover); box-shadow: inset 3px 0 var(--accent); }` +
      leaving().map((id) => `${rowOf(id)} { display: none; }`).join("");
  };
  const move = (step) => {
    state.cursor = listed()[Math.max(0, Math.min(state.place + step, listed().length - 1))];
    draw();
    document.querySelector(rowOf(state.cursor))?.scrollIntoView({ block: "nearest" });
  };
  const flush = () => {
    clearTimeout(state.timer);
    if (!state.queue.length) return;
    setTriggerValue("commands", state.queue);
    state.timer = setTimeout(() => state.flush?.(), RESEND_MS);
  };
  const send = (control, value) => {
    const { verb, ids, scope } = control.dataset;
    const ticks = ids ? [] : all(scope ? `.st-key-${scope} input:checked` : ".st-key-board tbody input:checked");
    const fallback = scope ? [] : [data.issue ?? state.cursor].filter(Boolean);
    const chosen = ids ? JSON.parse(ids) : ticks.length ? ticks.map((box) => Number(box.value)) : fallback;
    if (!verb.startsWith("ask")) ticks.forEach((box) => (box.checked = false));
    state.queue.push({ serial: ++state.serial, verb, value, ids: chosen, issue: data.issue, ticked: ticks.length > 0 });
    draw();
    flush();
  };

  const boardKeys = {
    j: () => move(1),
    k: () => move(-1),
    arrowdown: () => move(1),
    arrowup: () => move(-1),
    x: () => document.querySelector(`${rowOf(state.cursor)} input`)?.click(),
    enter: () => document.querySelector(`${rowOf(state.cursor)} .ts-row-link`)?.click(),
  };
  const keydown = (event) => {
    const { target } = event;
    const key = event.key.toLowerCase();
    if (event.isComposing) return;
    if (target.matches("input[data-verb]") && ["enter", "escape"].includes(key)) {
      if (key === "enter" && target.value.trim()) send(target, target.value);
      target.value = "";
      state.tagBox = null;
      return target.blur();
    }
    const typing = target.closest('input:not([type="checkbox"]), textarea, select, [contenteditable]');
    const pressing = key === "enter" && target.closest("a, button, summary");
    const covered = document.querySelector('[role="dialog"]');
    // Until the view that the URL names is drawn, a key would act on the one that was just left.
    const between = data.issue !== (Number(new URLSearchParams(location.search).get("id")) || null);
    if (typing || pressing || covered || between || event.ctrlKey || event.metaKey || event.altKey) return;
    const control = all("[data-key]").find(({ dataset }) => dataset.key === key);
    if (data.listed.length && Object.hasOwn(boardKeys, key)) boardKeys[key]();
    else if (!control || event.repeat) return;
    else if (control.matches("input, select")) control.focus();
    else control.click();
    event.preventDefault();
  };
  const click = ({ target }) => {
    const row = target.closest(".st-key-board tbody tr")?.querySelector("input");
    if (row) (state.cursor = Number(row.value)), draw();
    const button = target.closest("button[data-verb]");
    if (button) send(button, button.value), button.blur();
  };
  const change = ({ target }) => {
    if (!target.matches("select[data-verb]")) return;
    send(target, target.value);
    target.selectedIndex = 0;
    target.blur();
  };

  // A redraw can replace the tag box in the middle of a word, whose other letters would then act as keys.
  const focusin = ({ target }) => (state.tagBox = target.matches("input[data-verb]") ? target : null);
  const focusout = ({ target }) =>
    setTimeout(() => {
      if (state.tagBox === target && document.activeElement !== target) state.tagBox = null;
    });
  const redraws = new MutationObserver(() => {
    const old = state.tagBox;
    if (!old || old.isConnected) return;
    state.tagBox = document.querySelector("input[data-verb]");
    if (state.tagBox) (state.tagBox.value = old.value), state.tagBox.focus();
  });

  state.queue = state.queue.filter(({ serial }) => serial > data.done);
  state.flush = flush;
  state.cursor = data.issue ?? state.cursor;
  parentElement.listeners?.abort();
  const listeners = (parentElement.listeners = new AbortController());
  for (const [type, listener] of Object.entries({ keydown, click, change, focusin, focusout })) {
    document.addEventListener(type, listener, { signal: listeners.signal });
  }
  redraws.observe(document.body, { childList: true, subtree: true });
  listeners.signal.onabort = () => redraws.disconnect();
  draw();
  return () => {
    listeners.abort();
    if (state.flush === flush) state.flush = null;
  };
}
