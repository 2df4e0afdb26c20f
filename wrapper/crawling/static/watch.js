// Runs before a page's own scripts, and tells for how long the page has been at rest.
(() => {
  const MAX_TIMER_MS = 3000; // a longer timer is a poll or a log-out, and draws nothing that is awaited
  const now = performance.now.bind(performance);
  let changed = now();
  const timers = new Map(); // when each is due
  new MutationObserver(() => (changed = now())).observe(document, {
    subtree: true,
    childList: true,
    characterData: true,
  });

  const { setTimeout: set, clearTimeout: clear } = window;
  window.setTimeout = (action, delay, ...rest) => {
    const id = set(action, delay, ...rest);
    if (delay > 0 && delay <= MAX_TIMER_MS) timers.set(id, now() + Number(delay));
    return id;
  };
  window.clearTimeout = (id) => {
    if (timers.get(id) > now()) timers.delete(id);
    clear(id);
  };

  window[Symbol.for("wrapper.quietSeconds")] = () => {
    if (document.readyState === "loading") return null;
    let last = changed;
    for (const due of timers.values()) last = Math.max(last, due);
    return (now() - last) / 1000;
  };
})();
