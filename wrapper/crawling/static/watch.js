// Runs before a page's own scripts, and tells for how long the page has been at rest.
// Requests are counted here too, since on a busy machine the crawler hears of them late.
(() => {
  const MAX_TIMER_MS = 3000; // a longer timer is a poll or a log-out, and draws nothing that is awaited
  const MAX_SCRIPT_MS = 5000; // some <script> elements never load, and nothing tells which
  const now = performance.now.bind(performance);
  const { setTimeout: set, clearTimeout: clear, setInterval: repeat } = window;
  let changed = now();
  let loaded = now();
  const timers = new Map(); // when each is due
  const intervals = new Set(); // a page with one is given the time of a page that keeps changing
  const loading = new Set();

  const begin = () => {
    const end = () => loading.delete(end) && (loaded = now());
    loading.add(end);
    return end;
  };
  const watchPromises = (owner, name) => {
    const original = owner[name];
    owner[name] = function (...values) {
      return original.apply(this, values).finally(begin());
    };
  };
  watchPromises(window, "fetch");
  for (const name of ["json", "text", "arrayBuffer", "blob"]) watchPromises(Response.prototype, name);
  const { send } = XMLHttpRequest.prototype;
  XMLHttpRequest.prototype.send = function (...values) {
    send.apply(this, values);
    if (this.readyState !== XMLHttpRequest.DONE) this.addEventListener("loadend", begin());
  };
  const watchScript = (node) => {
    if (node.localName !== "script" || !node.src || node.noModule) return;
    if (!/^$|module|javascript/i.test(node.type)) return;
    const end = begin();
    for (const name of ["load", "error"]) node.addEventListener(name, end);
    set(end, MAX_SCRIPT_MS);
  };

  document.addEventListener("readystatechange", begin()); // the page has been parsed, or was stopped
  new MutationObserver((changes) => {
    changed = now();
    for (const change of changes) change.addedNodes.forEach(watchScript);
  }).observe(document, { subtree: true, childList: true, characterData: true });

  window.setTimeout = (action, delay, ...rest) => {
    const id = set(action, delay, ...rest);
    if (delay > 0 && delay <= MAX_TIMER_MS) timers.set(id, now() + Number(delay));
    return id;
  };
  window.setInterval = (action, delay, ...rest) => {
    const id = repeat(action, delay, ...rest);
    if (!(delay > MAX_TIMER_MS)) intervals.add(id);
    return id;
  };
  window.clearTimeout = window.clearInterval = (id) => {
    intervals.delete(id);
    if (timers.get(id) > now()) timers.delete(id);
    clear(id);
  };

  // The seconds since its last change or timer, and since its last request.
  window[Symbol.for("wrapper.quietSeconds")] = () => {
    let last = intervals.size ? now() : changed;
    for (const due of timers.values()) last = Math.max(last, due);
    return [(now() - last) / 1000, loading.size ? 0 : (now() - loaded) / 1000];
  };
})();
