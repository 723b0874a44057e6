// Draws the table that table.py wrote, and reports which of its rows are ticked.
export default function ({ data: bytes, parentElement, setStateValue }) {
  const data = JSON.parse(new TextDecoder().decode(bytes));
  const root = parentElement.querySelector(".ts-table");
  if (root.drawn !== data.html) {
    root.innerHTML = root.drawn = data.html;
    root.lastTicked = undefined;
    root.querySelectorAll("tbody input").forEach((box) => (box.checked = data.selected.includes(box.value)));
  }
  const boxes = [...root.querySelectorAll("tbody input")];
  const all = root.querySelector("thead input");
  if (!all) return;

  const ticked = () => boxes.filter((box) => box.checked).map((box) => box.value);
  const showAll = () => {
    all.checked = boxes.length > 0 && ticked().length === boxes.length;
    all.indeterminate = ticked().length > 0 && !all.checked;
  };
  showAll();

  root.onclick = ({ target, shiftKey }) => {
    const index = boxes.indexOf(target);
    if (target !== all && index < 0) return;
    const from = shiftKey ? (root.lastTicked ?? index) : index;
    const range = target === all ? boxes : boxes.slice(Math.min(from, index), Math.max(from, index) + 1);
    range.forEach((box) => (box.checked = target.checked));
    root.lastTicked = index < 0 ? undefined : index;
    showAll();
    setStateValue("selected", ticked());
  };
}
