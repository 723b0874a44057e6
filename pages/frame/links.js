// Follows the app's own links without a reload, and scrolls to the turn that a link names.
if (!window.tracesiftLinks) {
  window.tracesiftLinks = true;
  const viewOf = (url) => {
    const query = new URLSearchParams(url.search);
    return [url.pathname, ...["trace", "id", "whole", "page"].map((name) => query.get(name))].join();
  };

  document.addEventListener("click", (event) => {
    const link = event.target.closest?.('a[href^="/"], a[href^="?"]');
    const modified = event.button || event.metaKey || event.ctrlKey || event.shiftKey || event.altKey;
    if (!link || modified || link.target || link.hasAttribute("download")) return;
    if (link.origin !== location.origin || !new URLSearchParams(link.search).has("project")) return;
    event.preventDefault();
    if (viewOf(link) !== viewOf(location)) document.querySelector('[data-testid="stMain"]')?.scrollTo(0, 0);
    if (link.href !== location.href) history.pushState({}, "", link.href);
    dispatchEvent(new PopStateEvent("popstate")); // Streamlit then draws whatever the URL names
  });

  let shown;
  new MutationObserver(() => {
    const turn = document.querySelector(".ts-focus");
    const address = turn?.querySelector(".ts-turn-link").href;
    if (address !== shown) turn?.scrollIntoView({ block: "nearest" });
    shown = address;
  }).observe(document.body, { childList: true, subtree: true });
}
