// N moves to the note at once, so that the first letters typed are not taken for verdicts.
// Enter and Escape leave it again, which saves it and frees the keys.
export default function () {
  const keydown = (event) => {
    const note = document.querySelector(".st-key-review-panel input[type='text']");
    if (!note || event.isComposing || event.ctrlKey || event.metaKey || event.altKey) return;
    if (event.target === note) {
      if (["Enter", "Escape"].includes(event.key)) note.blur();
    } else if (event.key.toLowerCase() === "n" && !event.target.closest("input, textarea")) {
      event.preventDefault();
      note.focus();
    }
  };
  document.addEventListener("keydown", keydown);
  return () => document.removeEventListener("keydown", keydown);
}
